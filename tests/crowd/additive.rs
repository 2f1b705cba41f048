//! Clips in additive layers: what they add, and which clips are refused.

use crate::fixtures::*;
use ErrorKind::WrongLayerKind;
use Interpolation::Linear;
use quatkern::Result;

const JOINTS: usize = 10;
const NECK: usize = 8;
const ADDITIVE: LayerMode = LayerMode::Additive(Frame::Body);

/// A column 1.8 high. Its first joint is scaled, and all but the neck may have axes of their own.
fn column(neck: DQuat) -> Skeleton {
    let mut rest = [Exact::rigid(ry(10.0), DVec3::Y * 0.1); JOINTS];
    rest[0] = Exact { scale: DVec3::splat(2.0), ..Exact::rigid(ry(40.0), DVec3::ZERO) };
    rest[NECK].rotation = neck;
    let parents: Vec<_> = (0..JOINTS).map(|joint| joint.checked_sub(1)).collect();
    Skeleton::new(&parents, &rest.map(Exact::narrow)).unwrap()
}

/// One track, which turns the neck by 20° in a second.
fn nod(skeleton: &Skeleton, options: &ClipOptions<'_>) -> Clip {
    let keys = [Quat::IDENTITY, narrow(rx(20.0))];
    let track = Track::new(NECK, &[0.0f32, 1.0], Keys::Rotations((&keys).into()), Linear);
    Clip::from_tracks(skeleton, &[track], options).unwrap()
}

/// The clip, and the clip after it has been cooked, cooked again, stored and loaded.
fn with_cooked(clip: Clip, skeleton: &Skeleton) -> [Clip; 2] {
    let cook = |clip: &Clip| clip.cook(skeleton, 1e-5, 0.1, &Default::default()).unwrap().0;
    let loaded = Clip::from_bytes(cook(&cook(&clip)).bytes().unwrap()).unwrap();
    [clip, loaded]
}

/// The last joint in model space, with the clip at 0.5 s over the rest pose. The second of two
/// characters plays it.
fn head(kernels: Kernels, skeleton: &Skeleton, clip: &Clip, mode: LayerMode) -> Result<DVec3> {
    let (mut rotations, mut places) = ([Quat::IDENTITY; 2 * JOINTS], [[0.0f32; 3]; 2 * JOINTS]);
    let (mut out, clips) = (Outputs::default(), [clip]);
    out.model = Some(PosesMut::new(TransformsMut::new(&mut rotations, &mut places), JOINTS)?);
    let layer = Layer::new(Playback::new(&clips, 0, quatkern::View::one(&0.5f32)));
    let layers = [layer.with_mode(mode).with_weights(&[0.0f32, 1.0])];
    kernels.animate(&out, skeleton, &layers, &Default::default(), &mut scratch(JOINTS, 1))?;
    Ok(wide_vector(places[2 * JOINTS - 1].into()))
}

fn rest_of(skeleton: &Skeleton) -> Vec<Transform> {
    (0..JOINTS).map(|joint| skeleton.rest().get(joint).unwrap()).collect()
}

#[test]
fn a_clip_adds_only_what_it_has_keys_for() {
    let skeleton = column(DQuat::IDENTITY);
    let mut wanted = rest_of(&skeleton);
    wanted[NECK].rotation = narrow(rx(10.0));
    let wanted = exact_model(&skeleton, Transform::IDENTITY, &wanted)[JOINTS - 1].translation;
    let [clip, cooked] = with_cooked(nod(&skeleton, &Default::default()), &skeleton);
    for kernels in every_backend() {
        for mode in [ADDITIVE, LayerMode::Additive(Frame::World), LayerMode::Blend] {
            for (clip, bound) in [(&clip, 1e-6), (&cooked, 2e-5)] {
                let got = head(kernels, &skeleton, clip, mode).unwrap();
                assert_within(got.distance(wanted), bound, (mode, got, wanted));
            }
        }
    }
}

#[test]
fn rotations_alone_add_no_bones_in_floats_or_doubles() {
    let bone = Transform::new(Quat::IDENTITY, Vec3::new(0.0, 0.9, 0.0));
    let skeleton = Skeleton::new(&[None, Some(0)], &bone).unwrap();
    let turns = [narrow(rx(20.0)); 2];
    let (turns, options) = (Grid::new(&turns, 2).unwrap(), ClipOptions::default());
    let clips = [Clip::from_rotations(&skeleton, turns, None, 1.0, &options).unwrap()];
    let base = [[5e6f64, 0.001, 0.0]; 2];
    let layers = [
        Layer::new(Poses::new(Transforms::new(&Quat::IDENTITY, &base), 2).unwrap()),
        Layer::new(Playback::new(&clips, 0, 0.0)).with_mode(ADDITIVE),
    ];
    for kernels in every_backend() {
        let blend = |out: PosesMut<'_>| {
            kernels.blend(out, &skeleton, &layers, &Default::default(), &mut scratch(2, 2))
        };
        let (mut rotations, mut places) = ([Quat::IDENTITY; 2], [[0.0f64; 3]; 2]);
        blend(TransformsMut::new(&mut rotations, &mut places).into()).unwrap();
        assert_eq!(places, base);
        assert_close(poses_from(1, 2, blend)[1], Exact::rigid(rx(20.0), base[1].into()), 1e-6);
        assert_eq!(poses_from(1, 2, blend)[1].translation.y, 0.001);
    }
}

#[test]
fn a_clip_of_poses_is_refused_in_an_additive_layer() {
    let skeleton = column(rz(30.0));
    let (rest, options) = (rest_of(&skeleton), ClipOptions::default());
    let all = Transforms::from(&rest);
    let of_joint = |joint| {
        let own = all.slice(joint, 1).unwrap();
        [
            Keys::Rotations(own.rotations),
            Keys::Translations(own.translations),
            Keys::Scales(own.scales),
        ]
        .map(|keys| Track::new(joint, &[0.0f32], keys, Linear))
    };
    let every_track: Vec<_> = (0..JOINTS).flat_map(of_joint).collect();
    let clips = [
        nod(&skeleton, &options),
        clip_of(&rest, JOINTS, 1.0, &options),
        Clip::from_tracks(&skeleton, &every_track, &options).unwrap(),
        Clip::from_rotations(&skeleton, Grid::shared(all.rotations), None, 1.0, &options).unwrap(),
    ];
    for clip in clips.into_iter().flat_map(|clip| with_cooked(clip, &skeleton)) {
        assert_fails(head(Kernels::fastest(), &skeleton, &clip, ADDITIVE), WrongLayerKind, Some(1));
        head(Kernels::fastest(), &skeleton, &clip, LayerMode::Override).unwrap();
    }
}

#[test]
fn frames_from_make_additive_need_no_option() {
    let (skeleton, kernels) = (column(rz(30.0)), Kernels::fastest());
    let pose = random_transforms(&mut Random(1), JOINTS);
    let (given, rest) = (Poses::new(&pose, JOINTS).unwrap(), Poses::shared(skeleton.rest()));
    let frames = poses_from(1, JOINTS, |out| kernels.make_additive(out, given, rest, Frame::Body));
    let wanted = exact_model(&skeleton, Transform::IDENTITY, &pose)[JOINTS - 1].translation;
    for clip in with_cooked(clip_of(&frames, JOINTS, 1.0, &Default::default()), &skeleton) {
        assert_within(head(kernels, &skeleton, &clip, ADDITIVE).unwrap().distance(wanted), 1e-4, 0);
    }
}

#[test]
fn differences_may_be_blended_but_are_not_a_pose() {
    let (skeleton, kernels, mut options) =
        (column(rz(30.0)), Kernels::fastest(), ClipOptions::default());
    options.additive = true;
    for clip in with_cooked(nod(&skeleton, &options), &skeleton) {
        head(kernels, &skeleton, &clip, ADDITIVE).unwrap();
        for mode in [LayerMode::Blend, LayerMode::Override] {
            assert_fails(head(kernels, &skeleton, &clip, mode), WrongLayerKind, Some(1));
        }
        let clips = [clip];
        let layers = [&0.0, &1.0].map(|time| Layer::new(Playback::new(&clips, 0, time)));
        let mean = poses_from(1, JOINTS, |out| {
            kernels.blend(out, &skeleton, &layers, &Default::default(), &mut scratch(JOINTS, 2))
        });
        assert_close(mean[NECK], Exact::rigid(rx(10.0), DVec3::ZERO), 2e-4);
    }
}
