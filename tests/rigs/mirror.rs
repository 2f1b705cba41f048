//! Mirrored poses and root motion.

use crate::humanoid::*;
use crate::rig::*;
use crate::support::allocations::fail_each;
use quatkern::Frame;

const X: Vec3 = Vec3::new(1.0, 0.0, 0.0);

fn partners() -> Vec<usize> {
    (0..BODY).map(partner).collect()
}

pub fn call(mirror: &Mirror) -> impl Call {
    |kernels: Kernels, out: PosesMut<'_>, poses: Poses<'_>, scratch: &mut [u8]| {
        kernels.mirror_poses(out, mirror, poses, scratch)
    }
}

fn reflection(normal: DVec3) -> DMat3 {
    let column = |axis: DVec3| axis.reflect(normal);
    DMat3::from_cols(column(DVec3::X), column(DVec3::Y), column(DVec3::Z))
}

fn assert_same(found: &[Transform], expected: &[Transform]) {
    for (joint, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let size = wide_vector(expected.translation).length().max(1.0);
        assert_within(matrix_error(matrix(found), matrix(expected), size), 6e-6, joint);
        assert!(wide(found.rotation).dot(wide(expected.rotation)) > 0.0);
    }
}

#[test]
fn each_joint_is_drawn_as_the_image_of_its_partner() {
    for seed in 0..12 {
        let random = &mut Random(seed);
        let facing = random.rotation();
        let (skeleton, rest) = body(random, |joint| facing * stance(joint), seed % 2 == 1);
        let (normal, poses) = (facing * DVec3::X, posed(random, &rest, BODY, 11));
        let mirror =
            Mirror::new(&skeleton, skeleton.rest(), &partners(), narrow_vector(normal * 3.0))
                .unwrap();
        let (flip, reference) = (reflection(normal), model(&skeleton, &rest));
        for kernels in every_backend() {
            let images = result(kernels, &call(&mirror), &poses, [BODY; 2]);
            for (image, pose) in images.chunks(BODY).zip(poses.chunks(BODY)) {
                let (image, pose) = (model(&skeleton, image), model(&skeleton, pose));
                for (joint, other) in partners().into_iter().enumerate() {
                    assert_within(
                        position(image[joint]).distance(flip * position(pose[other])),
                        5e-6,
                        seed,
                    );
                    let truth = flip * change(pose[other], reference[other]) * flip;
                    assert_within(
                        difference(change(image[joint], reference[joint]), truth),
                        8e-6,
                        seed,
                    );
                }
            }
            assert_same(&result(kernels, &call(&mirror), &images, [BODY; 2]), &poses);
        }
        assert_layouts_agree(&call(&mirror), &poses, [BODY; 2]);
    }
}

#[test]
fn a_lopsided_body_keeps_its_bones_and_comes_back() {
    let (random, kernels) = (&mut Random(1), Kernels::fastest());
    let (skeleton, rest) =
        body(random, |joint| stance(joint) * (1.0 + 0.02 * (joint % 3) as f64), true);
    let mirror = Mirror::new(&skeleton, &rest, &partners(), X).unwrap();
    assert_same(&result(kernels, &call(&mirror), &rest, [BODY; 2]), &rest);
    let mut poses = posed(random, &rest, 0, 4);
    for joint in &mut poses {
        joint.scale =
            narrow_vector(wide_vector(joint.scale) * (DVec3::ONE + random.direction() * 0.5));
    }
    let images = result(kernels, &call(&mirror), &poses, [BODY; 2]);
    for (image, rest) in images.iter().zip(rest.iter().cycle()) {
        assert_within(
            wide_vector(image.translation).distance(wide_vector(rest.translation)),
            1e-4,
            (),
        );
    }
    assert_same(&result(kernels, &call(&mirror), &images, [BODY; 2]), &poses);
}

#[test]
fn a_stretch_follows_the_bone_whatever_its_axis() {
    // The left bone points along its x, and the right one along its y.
    let hand = |side: f64, axes| transform(axes, DVec3::X * side, DVec3::ONE);
    let rest = [Transform::IDENTITY, hand(1.0, DQuat::IDENTITY), hand(-1.0, rz(90.0) * ry(90.0))];
    let skeleton = Skeleton::new(&[None, Some(0), Some(0)], &rest).unwrap();
    let mirror = Mirror::new(&skeleton, &rest, &[0u8, 2, 1], X).unwrap();
    let pose = [rest[0], Transform { scale: Vec3::new(2.0, 3.0, 4.0), ..rest[1] }, rest[2]];
    let image = result(Kernels::fastest(), &call(&mirror), &pose, [3; 2]);
    assert_eq!((image[1].scale, image[2].scale), (Vec3::ONE, Vec3::new(4.0, 2.0, 3.0)));
}

#[test]
fn mirrored_steps_walk_the_mirrored_path() {
    let (random, skeleton) = (&mut Random(2), line(&[Transform::IDENTITY]));
    let normal = random.direction();
    let mirror = Mirror::new(&skeleton, skeleton.rest(), 0, narrow_vector(normal)).unwrap();
    let steps: Vec<_> = (0..11)
        .map(|_| transform(random.rotation(), random.direction(), DVec3::splat(1.1)))
        .collect();
    let flip = DMat4::from_mat3(reflection(normal));
    for kernels in every_backend() {
        let mut images = steps.clone();
        let both = TransformsMut::from(&mut images);
        kernels.mirror_root_motion(both, &mirror, both).unwrap();
        let [path, image] =
            [&steps, &images].map(|all| all.iter().map(|&step| matrix(step)).product::<DMat4>());
        assert_within(matrix_error(image, flip * path * flip, 10.0), 3e-6, kernels);
        let error = kernels.mirror_root_motion(&mut images[1..], &mirror, &steps).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::LengthMismatch);
    }
}

#[test]
fn a_spoilt_joint_spoils_its_partner_alone() {
    let (skeleton, mut pose) = body(&mut Random(3), stance, false);
    let mirror = Mirror::new(&skeleton, &pose, &partners(), X).unwrap();
    pose[6].rotation.x = f32::NAN;
    for kernels in every_backend() {
        let mut both = pose.clone();
        let view = PosesMut::new(&mut both, BODY).unwrap();
        kernels
            .mirror_poses(
                view,
                &mirror,
                view.into(),
                &mut vec![0; quatkern::crowd::scratch_size(BODY, 0)],
            )
            .unwrap();
        let spoilt: Vec<_> = (0..BODY).filter(|&joint| !matrix(both[joint]).is_finite()).collect();
        assert_eq!(spoilt, [partner(6)]);
    }
}

/// A body with a sword of two joints in its left hand, a shield on its right arm, and a scabbard.
fn armed(random: &mut Random) -> (Skeleton, Vec<Transform>, Vec<usize>) {
    let props = [
        (8, [0.9, 1.45, 0.1]),
        (BODY, [0.9, 1.45, 0.9]),
        (11, [-0.7, 1.5, 0.0]),
        (HIPS, [0.3, 0.9, 0.0]),
    ];
    let parents: Vec<_> =
        (0..BODY).map(body_parent).chain(props.map(|prop| Some(prop.0))).collect();
    let places: Vec<_> = (0..BODY).map(stance).chain(props.map(|prop| prop.1.into())).collect();
    let (skeleton, rest) = rigged(random, &parents, &places, true);
    (skeleton, rest, partners().into_iter().chain(BODY..parents.len()).collect())
}

#[test]
fn a_sword_stays_in_its_hand() {
    let random = &mut Random(5);
    let (skeleton, rest, partners) = armed(random);
    let (mirror, joints) = (Mirror::new(&skeleton, &rest, &partners, X).unwrap(), rest.len());
    let pose = posed(random, &rest, joints, 1);
    for kernels in every_backend() {
        let image = result(kernels, &call(&mirror), &pose, [joints; 2]);
        assert_eq!(image[BODY..BODY + 3], pose[BODY..BODY + 3]);
        let (found, given) = (model(&skeleton, &image), model(&skeleton, &pose));
        for joint in 0..BODY {
            let wanted = position(given[partner(joint)]).reflect(DVec3::X);
            assert_within(position(found[joint]).distance(wanted), 5e-6, joint);
        }
        assert_same(&result(kernels, &call(&mirror), &image, [joints; 2]), &pose);
    }
}

/// An additive layer at some weight, in doubles.
fn added(
    base: &[Transform],
    differences: &[Transform],
    weight: f64,
    frame: Frame,
) -> Vec<Transform> {
    let joint = |(base, difference): (&Transform, &Transform)| {
        let (own, turn) =
            (wide(base.rotation), DQuat::IDENTITY.slerp(wide(difference.rotation), weight));
        transform(
            if frame == Frame::Body { own * turn } else { turn * own },
            wide_vector(base.translation) + wide_vector(difference.translation) * weight,
            wide_vector(base.scale) * DVec3::ONE.lerp(wide_vector(difference.scale), weight),
        )
    };
    base.iter().zip(differences).map(joint).collect()
}

#[test]
fn mirrored_differences_add_up_to_the_mirrored_pose() {
    for (seed, frame) in (0..6).zip([Frame::Body, Frame::World].into_iter().cycle()) {
        let random = &mut Random(seed);
        let (skeleton, rest, partners) = armed(random);
        let (mirror, joints) =
            (Mirror::new(&skeleton, &rest, &partners, X).unwrap(), [rest.len(); 2]);
        let additive =
            |kernels: Kernels, out: PosesMut<'_>, poses: Poses<'_>, scratch: &mut [u8]| {
                kernels.mirror_additive(out, &mirror, poses, frame, scratch)
            };
        let base = posed(random, &rest, rest.len(), 3);
        let difference = |_| {
            let (turn, scale) =
                (random.near(DQuat::IDENTITY, 2.0), DVec3::ONE + random.direction() * 0.3);
            transform(turn, random.direction(), scale)
        };
        let differences: Vec<_> = (0..base.len()).map(difference).collect();
        for kernels in every_backend() {
            let image = |poses: &[Transform]| result(kernels, &call(&mirror), poses, joints);
            let images = result(kernels, &additive, &differences, joints);
            for weight in [0.4, 1.0] {
                let wanted = image(&added(&base, &differences, weight, frame));
                assert_same(&added(&image(&base), &images, weight, frame), &wanted);
            }
            let nothing = vec![Transform::IDENTITY; rest.len()];
            assert_eq!(result(kernels, &additive, &nothing, joints), nothing);
        }
        assert_layouts_agree(&additive, &differences, joints);
    }
}

#[test]
fn what_cannot_be_mirrored_is_an_error() {
    let (skeleton, rest) = body(&mut Random(4), stance, false);
    let fault = |reference: &[Transform], changes: &[(usize, usize)], normal| {
        let mut partners = partners();
        changes.iter().for_each(|&(joint, other)| partners[joint] = other);
        let error = Mirror::new(&skeleton, reference, &partners, normal).unwrap_err();
        (error.kind(), error.index())
    };
    assert_eq!(fault(&rest, &[(7, BODY)], X), (ErrorKind::IndexOutOfRange, Some(7)));
    assert_eq!(fault(&rest, &[(8, 8)], X), (ErrorKind::NotSymmetric, Some(8)));
    assert_eq!(
        fault(&rest, &[(8, 16), (16, 8), (12, 20), (20, 12)], X),
        (ErrorKind::NotSymmetric, Some(8))
    );
    // The hands were left out, and then everything.
    assert_eq!(fault(&rest, &[(8, 8), (12, 12)], X), (ErrorKind::NotSymmetric, Some(8)));
    let unpaired: Vec<_> = (0..BODY).map(|joint| (joint, joint)).collect();
    assert_eq!(fault(&rest, &unpaired, X), (ErrorKind::NotSymmetric, Some(5)));
    assert_eq!(fault(&rest, &[], Vec3::new(0.0, 0.0, 1.0)), (ErrorKind::NotSymmetric, Some(5)));
    assert_eq!(fault(&rest, &[], Vec3::ZERO), (ErrorKind::InvalidOption, None));
    assert_eq!(fault(&rest[1..], &[], X), (ErrorKind::JointCountMismatch, None));
    let mut flat = rest.clone();
    flat[4].scale.y = 0.0;
    assert_eq!(fault(&flat, &[], X), (ErrorKind::NotPositive, Some(4)));

    let partners = partners();
    let build = || Mirror::new(&skeleton, &rest, &partners, X).map_err(|error| error.kind());
    let (mirror, mut out) = (fail_each(0, ErrorKind::OutOfMemory, build), [Transform::IDENTITY; 3]);
    let result = Kernels::fastest().mirror_poses(
        PosesMut::new(&mut out, 3).unwrap(),
        &mirror,
        Poses::shared(&rest),
        &mut scratch(),
    );
    assert_eq!(result.unwrap_err().kind(), ErrorKind::JointCountMismatch);
}
