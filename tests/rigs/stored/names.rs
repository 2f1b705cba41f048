//! What a rig works out from its names: joints, masks and partners.

use super::{assert_fails, figure};
use crate::rig::*;
use quatkern::rig::Rig;

fn rig_of(joints: &[(&str, Option<usize>)]) -> Rig {
    let (names, parents): (Vec<_>, Vec<_>) = joints.iter().copied().unzip();
    Rig::new(Skeleton::new(&parents, &Transform::IDENTITY).unwrap(), &names).unwrap()
}

#[test]
fn a_missing_or_repeated_name_is_an_error() {
    let rig = rig_of(&[("Hips", None), ("Head", Some(0)), ("Neck", Some(0)), ("Head", Some(2))]);
    assert_fails(rig.find_joint("Head"), ErrorKind::AmbiguousName, Some(1));
    for name in ["", "hips", "Hip", "Hips\0", "Toe"] {
        assert_fails(rig.find_joint(name), ErrorKind::NameNotFound, None);
    }
}

#[test]
fn a_mask_covers_a_subtree_whose_joints_are_not_adjacent() {
    let rig = figure().unwrap();
    let mut mask = rig.mask("Spine").unwrap();
    rig.fill_mask(&mut mask, "LeftUpLeg", 0.5).unwrap();
    rig.fill_mask(&mut mask, "LeftFoot", 0.0).unwrap();
    assert_fails(rig.fill_mask(&mut mask, "Tail", 1.0), ErrorKind::NameNotFound, None);
    assert_fails(rig.fill_mask(&mut mask, "Hips", f32::NAN), ErrorKind::NonFinite, None);
    assert_fails(rig.fill_mask(&mut mask[1..], "Hips", 1.0), ErrorKind::JointCountMismatch, None);
    assert_eq!(mask, [0.0, 0.0, 0.5, 0.0, 1.0, 0.5, 0.0, 1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn partners_suit_a_mirror() {
    let rig = figure().unwrap();
    let (skeleton, partners) = (rig.skeleton(), rig.partners().unwrap());
    assert_eq!(partners, [0, 1, 3, 2, 4, 6, 5, 7, 9, 8, 10]);
    Mirror::new(skeleton, skeleton.rest(), &partners, Vec3::new(1.0, 0.0, 0.0)).unwrap();
}

#[test]
fn the_usual_ways_of_naming_sides_are_known() {
    for [left, right] in [
        ["mixamorig:LeftHandRing1", "mixamorig:RightHandRing1"],
        ["leftLowerArm", "rightLowerArm"],
        ["LEFT_ARM", "RIGHT_ARM"],
        ["lower_leg.L", "lower_leg.R"],
        ["DEF-thigh.L.001", "DEF-thigh.R.001"],
        ["ring_01_l", "ring_01_r"],
        ["lShldr", "rShldr"],
        ["lradius", "rradius"],
        ["LHipJoint", "RHipJoint"],
        ["LowerLegL", "LowerLegR"],
        ["Bip01 L Hand", "Bip01 R Hand"],
        ["J_Bip_L_LowerLeg", "J_Bip_R_LowerLeg"],
        ["b_LeftLeg01_015", "b_RightLeg01_019"],
        ["L_Ring_left", "R_Ring_right"],
        ["左腕", "右腕"],
    ] {
        let rig =
            rig_of(&[("Root", None), (right, Some(0)), ("LowerBack", Some(0)), (left, Some(0))]);
        assert_eq!(rig.partners().unwrap(), [0, 3, 2, 1], "{left}");
    }
}

#[test]
fn partners_follow_the_hierarchy() {
    let rig = rig_of(&[
        ("Root", None),
        ("Hand.L", Some(0)),
        ("Finger_L_1", Some(1)),
        ("Finger_L_2", Some(1)),
        ("tip", Some(2)),
        ("Sword.L", Some(1)),
        ("Hand.R", Some(0)),
        ("Finger_R_1", Some(6)),
        ("tip", Some(7)),
        ("Sword.R", Some(0)),
    ]);
    assert_eq!(rig.partners().unwrap(), [0, 6, 7, 3, 8, 5, 1, 2, 4, 9]);
}
