//! A cooked clip knows its skeleton.

use crate::truth::*;

const JOINTS: usize = 12;

/// `body(JOINTS)`, built again after a change to each joint's parent and rest transform.
fn changed(mut change: impl FnMut(usize, &mut Option<usize>, &mut Exact)) -> Skeleton {
    let (plain, mut parents, mut locals) = (body(JOINTS), Vec::new(), Vec::new());
    for joint in 0..JOINTS {
        let (mut parent, mut local) = (plain.parent(joint), rest(&plain, joint));
        change(joint, &mut parent, &mut local);
        parents.push(parent);
        locals.push(local.narrow());
    }
    Skeleton::new(&parents, &locals).unwrap()
}

/// Animates three characters at a low level of detail. Only the last has weight.
fn play(clip: &Clip, skeleton: &Skeleton, mode: LayerMode) -> quatkern::Result<()> {
    let (clips, mut poses, mut out) =
        ([clip], vec![Transform::IDENTITY; 3 * JOINTS], Outputs::default());
    let layer = Layer::new(Playback::new(&clips, 0, 0.1)).with_weights(&[0.0f32, 0.0, 1.0]);
    out.local = Some(PosesMut::new(&mut poses, JOINTS)?);
    let options = AnimateOptions::default().with_joint_counts(5);
    Kernels::fastest().animate(
        &out,
        skeleton,
        &[layer.with_mode(mode)],
        &options,
        &mut scratch(JOINTS, 1),
    )
}

fn stored(source: &Clip) -> Clip {
    Clip::from_bytes(cook(source, &body(JOINTS)).0.bytes().unwrap()).unwrap()
}

fn other_parents() -> Skeleton {
    changed(|joint, parent, _| *parent = if joint == 11 { Some(2) } else { *parent })
}

#[test]
fn other_parents_bones_or_units_are_another_skeleton() {
    let source = Take::plain(JOINTS, 4).clip(&Default::default());
    let (cooked, plain) = (stored(&source), body(JOINTS));
    let mut others = vec![
        other_parents(),
        changed(|joint, _, local| local.scale *= if joint == 0 { 0.01 } else { 1.0 }),
        changed(|joint, _, local| {
            *local = rest(&plain, if joint / 2 == 3 { joint ^ 1 } else { joint })
        }),
    ];
    let longer =
        |bone| changed(|joint, _, own| own.translation *= if joint == bone { 1.003 } else { 1.0 });
    others.extend((1..JOINTS).map(longer));
    for other in &others {
        assert_fails(play(&cooked, other, LayerMode::Blend), ErrorKind::WrongSkeleton, Some(2));
        assert_fails(cooked.check_skeleton(other), ErrorKind::WrongSkeleton, None);
        assert_eq!(play(&source, other, LayerMode::Blend), Ok(()));
    }
    assert_fails(cooked.check_skeleton(&body(3)), ErrorKind::JointCountMismatch, None);
    assert_eq!(cook(&cooked, &others[0]).0.check_skeleton(&others[0]), Ok(()));
}

#[test]
fn rounding_rest_rotations_and_the_roots_position_may_differ() {
    let cooked = stored(&Take::plain(JOINTS, 4).clip(&Default::default()));
    let six_digits = |float: f64| format!("{float:.5e}").parse::<f64>().unwrap();
    let rig =
        quatkern::rig::Rig::new(body(JOINTS), &["joint"; JOINTS]).unwrap().to_bytes().unwrap();
    for same in [
        quatkern::rig::Rig::from_bytes(&rig).unwrap().skeleton().clone(),
        changed(|_, _, _| ()),
        changed(|_, _, local| local.translation = local.translation.map(six_digits)),
        changed(|_, _, local| local.scale *= 1.0 + 2e-6),
        changed(|_, _, local| local.rotation *= rx(45.0)),
        changed(|joint, _, local| local.translation.x += if joint == 0 { 500.0 } else { 0.0 }),
    ] {
        assert_eq!(
            [play(&cooked, &same, LayerMode::Blend), cooked.check_skeleton(&same)],
            [Ok(()); 2]
        );
    }
}

#[test]
fn differences_suit_any_bones_under_the_same_parents() {
    let mut options = ClipOptions::default();
    options.additive = true;
    let cooked = stored(&clip_of(&[Transform::IDENTITY; 2 * JOINTS], JOINTS, 30.0, &options));
    let (taller, added) =
        (changed(|_, _, local| local.translation *= 1.2), LayerMode::Additive(Frame::Body));
    assert_eq!([play(&cooked, &taller, added), cooked.check_skeleton(&taller)], [Ok(()); 2]);
    assert_fails(play(&cooked, &other_parents(), added), ErrorKind::WrongSkeleton, Some(2));
}

#[test]
fn a_clip_of_format_1_plays_on_any_skeleton_of_its_size() {
    let (old, row) = (Clip::from_bytes(crate::storing::SAMPLES[0]).unwrap(), [None; 10]);
    assert_eq!(old.check_skeleton(&Skeleton::new(&row, &Transform::IDENTITY).unwrap()), Ok(()));
}
