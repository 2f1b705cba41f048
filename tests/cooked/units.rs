//! The tolerance and the skin distance are in the model's units, whatever the joints' scales.

use crate::support::worst;
use crate::truth::*;

/// A body in centimetres under an armature of this scale, with a small idle.
fn idle_under(scale: f64) -> Take {
    let plain = body(12);
    let armature = Exact { scale: DVec3::splat(scale), ..Exact::rigid(rx(90.0), DVec3::ZERO) };
    let local = |joint| if joint == 0 { armature } else { rest(&plain, joint) };
    let locals: Vec<_> = (0..12).map(|joint| local(joint).narrow()).collect();
    let parents: Vec<_> = (0..12).map(|joint| plain.parent(joint)).collect();
    Take::new(Skeleton::new(&parents, &locals).unwrap(), 60, |frame, joint, own| {
        *own = local(joint).towards(*own, if joint == 0 { 0.0 } else { 0.2 });
        own.translation.y += if joint == 1 { (frame as f64 * 0.2).sin() } else { 0.0 };
    })
}

#[test]
fn an_armatures_scale_changes_neither_the_accuracy_nor_the_size() {
    let cook = |scale: f32| {
        let (take, [tolerance, skin]) =
            (idle_under(scale.into()), [TOLERANCE, SKIN].map(|cm| cm * scale));
        let source = take.clip(&Default::default());
        let (cooked, info) =
            source.cook(&take.skeleton, tolerance, skin, &Default::default()).unwrap();
        let most = worst((0..118).flat_map(|half| {
            let got = sample(Kernels::fastest(), &cooked, f64::from(half) / 60.0);
            errors(&take.skeleton, &got, &take.pose(f64::from(half) / 2.0), skin)
        }));
        assert!((0.6..=1.0).contains(&(most / f64::from(tolerance))), "{most} at {scale}");
        info.bytes as f64
    };
    let plain = cook(2.0);
    for scale in [0.01, 100.0] {
        assert_within((cook(scale) / plain - 1.0).abs(), 0.03, scale);
    }
}

#[test]
fn an_additive_idle_uses_its_tolerance_and_is_about_the_size_of_the_poses() {
    let (take, [tolerance, skin]) = (idle_under(0.01), [1e-4, 0.03]);
    let (skeleton, mut frames) = (&take.skeleton, take.frames.clone());
    let (out, poses) =
        (PosesMut::new(&mut frames, 12).unwrap(), Poses::new(&take.frames, 12).unwrap());
    Kernels::fastest()
        .make_additive(out, poses, Poses::shared(skeleton.rest()), Frame::Body)
        .unwrap();
    let cook = |clip: Clip| clip.cook(skeleton, tolerance, skin, &Default::default()).unwrap();
    let whole = cook(take.clip(&Default::default())).1.bytes;
    for is_stated in [true, false] {
        let mut options = ClipOptions::default();
        options.additive = is_stated;
        let (cooked, info) = cook(clip_of(&frames, 12, 30.0, &options));
        assert!(info.bytes < whole + whole / 4, "{info:?} against {whole}");
        let most = worst((0..60).flat_map(|frame| {
            let (clips, time) = ([&cooked], f64::from(frame) / 30.0);
            let layers = [Layer::new(Playback::new(&clips, 0, time))
                .with_mode(LayerMode::Additive(Frame::Body))];
            let got = poses_from(1, 12, |out| {
                Kernels::fastest().blend(
                    out,
                    skeleton,
                    &layers,
                    &Default::default(),
                    &mut scratch(12, 1),
                )
            });
            errors(skeleton, &got, &take.pose(frame.into()), skin)
        }));
        assert!((0.6..=1.0).contains(&(most / f64::from(tolerance))), "{most}");
    }
}

#[test]
fn a_joint_that_is_hidden_at_rest_is_measured_as_the_clip_shows_it() {
    let plain = Take::plain(2, 20);
    for hidden in [0.0, 1e-7] {
        let prop = Exact { scale: DVec3::splat(hidden), ..rest(&plain.skeleton, 1) };
        let locals = [rest(&plain.skeleton, 0), prop].map(Exact::narrow);
        let (cooked, info) = cook(
            &plain.clip(&Default::default()),
            &Skeleton::new(&[None, Some(0)], &locals).unwrap(),
        );
        assert_follows(&plain.skeleton, &plain.clip(&Default::default()), &cooked);
        assert!(info.error > 0.6 * TOLERANCE, "{info:?}");
    }
}
