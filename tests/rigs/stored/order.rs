//! Ordering joints for level of detail.

use super::assert_fails;
use crate::rig::*;

/// A humanoid in Mixamo's order and proportions, with the legs after the fingers.
#[derive(Default)]
struct Humanoid {
    names: Vec<String>,
    parents: Vec<Option<usize>>,
    rest: Vec<Transform>,
}

impl Humanoid {
    /// Adds joints one below another, with these distances from their parents, and gives the last.
    fn chain(&mut self, mut parent: Option<usize>, name: &str, bones: &[f64]) -> Option<usize> {
        for (index, &length) in bones.iter().enumerate() {
            self.names.push(format!("{name}{index}"));
            self.parents.push(parent.replace(self.rest.len()));
            self.rest.push(bone(length));
        }
        parent
    }

    fn new(end_markers: bool, face_joints: usize) -> Self {
        let mut all = Self::default();
        let ends = |length: f64| Vec::from_iter(end_markers.then_some(length));
        let hips = all.chain(None, "hips", &[0.0, 104.0]);
        all.rest[0].scale = Vec3::from([0.01; 3]);
        all.chain(Some(0), "mesh", &[0.0]);
        let chest = all.chain(hips, "spine", &[10.0, 10.0, 9.0]);
        let head = all.chain(chest, "neck", &[17.0, 7.0]);
        all.chain(head, "end", &ends(20.0));
        (0..face_joints).for_each(|_| _ = all.chain(head, "face", &[11.0]));
        for _ in 0..2 {
            let hand = all.chain(chest, "arm", &[12.0, 11.0, 28.0, 28.0]);
            for _ in 0..5 {
                let tip = all.chain(hand, "finger", &[9.0, 4.0, 3.5]);
                all.chain(tip, "end", &ends(3.5));
            }
        }
        for _ in 0..2 {
            let toes = all.chain(hips, "leg", &[11.0, 44.0, 44.0, 14.0]);
            all.chain(toes, "end", &ends(9.0));
        }
        all
    }

    /// The indices that the joints with any of these names get.
    fn places(&self, order: &JointOrder, names: &[&str]) -> Vec<usize> {
        let is_named = |&old: &usize| names.iter().any(|name| self.names[old].starts_with(name));
        (0..self.names.len()).filter(is_named).map(|old| order.new_of_old[old]).collect()
    }
}

#[test]
fn the_body_comes_before_the_fingers_and_the_face() {
    for (end_markers, face_joints) in [(true, 0), (false, 0), (true, 30), (false, 30)] {
        let rig = Humanoid::new(end_markers, face_joints);
        let order = JointOrder::by_importance(&rig.parents, &rig.rest, None).unwrap();
        let body = rig.places(&order, &["hips", "spine", "neck", "arm", "leg"]);
        let details = rig.places(&order, &["finger", "face", "mesh"]);
        assert!(body.iter().max() < details.iter().min(), "{body:?} {details:?}");
    }
}

#[test]
fn with_a_mesh_the_joints_that_move_no_skin_come_last() {
    let rig = Humanoid::new(true, 4);
    let reach = |name: &String| match &name[..3] {
        "end" | "mes" => 0.0,
        "fin" | "fac" => 0.03,
        _ => 0.12,
    };
    let reach: Vec<f32> = rig.names.iter().map(reach).collect();
    let order = JointOrder::by_importance(&rig.parents, &rig.rest, Some(&reach)).unwrap();
    let [body, details, unused] =
        [&["hips", "spine", "neck", "arm", "leg"][..], &["finger", "face"], &["end", "mesh"]]
            .map(|names| rig.places(&order, names));
    assert_eq!(body.iter().max(), Some(&22));
    assert!(details.iter().max() < unused.iter().min());
}

#[test]
fn any_forest_comes_out_with_its_parents_first() {
    let random = &mut Random(3);
    for case in 0..200 {
        let joints = 1 + random.below(40);
        // Parents come after their children.
        let mut parent =
            |joint| Some(joint + 1 + random.below(4)).filter(|&parent| parent < joints);
        let parents: Vec<_> = (0..joints).map(&mut parent).collect();
        let mut size = || [0.0, -0.0, 1.0, -1.0, 1e-6, 1e6, 0.3][random.below(7)];
        let rest: Vec<_> = (0..joints)
            .map(|_| transform(DQuat::IDENTITY, DVec3::X * size(), DVec3::splat(size())))
            .collect();
        let reach: Vec<_> = (0..joints).map(|_| size() as f32).collect();
        let order =
            JointOrder::by_importance(&parents, &rest, (case % 2 == 0).then_some(&reach)).unwrap();
        for (new, &old) in order.old_of_new.iter().enumerate() {
            assert_eq!(order.new_of_old[old], new);
            assert_eq!(order.parents[new].map(|parent| order.old_of_new[parent]), parents[old]);
            assert!(order.parents[new] < Some(new));
        }
    }
}

#[test]
fn an_error_names_the_joint_as_it_was_given() {
    let (parents, rest) = ([Some(1), None], [bone(1.0); 2]);
    let order =
        |parents: &[_], rest: &[Transform], reach| JointOrder::by_importance(parents, rest, reach);
    assert_fails(
        order(&parents, &[bone(f64::NAN), bone(1.0)], None),
        ErrorKind::NonFinite,
        Some(0),
    );
    assert_fails(order(&parents, &rest, Some(&[0.0, f32::NAN])), ErrorKind::NonFinite, Some(1));
    assert_fails(order(&parents, &rest, Some(&[0.0])), ErrorKind::JointCountMismatch, None);
    assert_fails(order(&[Some(1), Some(0)], &rest, None), ErrorKind::ParentCycle, Some(0));
}
