//! The fused call.

use crate::fixtures::*;
use crate::support::allocations;
use quatkern::ik::{Limb, TwoBoneGoals};
use quatkern::skin::{DualQuat, DualQuatGridMut};

struct Agent {
    clip: u8,
    time: f64,
    weight: f32,
}

#[test]
fn the_fused_call_equals_its_stages_and_allocates_nothing() {
    for (kernels, (rows, joints)) in
        every_backend().into_iter().zip([(21, 31), (1, 22), (9, 64), (8, 7), (17, 9)])
    {
        let mut random = Random(19);
        let parents: Vec<_> =
            (0..joints).map(|joint: usize| joint.checked_sub(1).map(|j| j / 2)).collect();
        let skeleton = Skeleton::new(&parents, &Transform::IDENTITY).unwrap();
        let clips = [(); 3].map(|()| {
            Box::new(clip_of(
                &random_frames(&mut random, 6, joints, 0.4),
                joints,
                5.0,
                &Ends::Loop.into(),
            ))
        });
        let agents: Vec<_> = (0..rows)
            .map(|i| Agent {
                clip: (i % 3) as u8,
                time: random.uniform(-5.0, 5.0),
                weight: (i % 4) as f32,
            })
            .collect();
        let roots = random_transforms(&mut random, rows);
        let targets: Vec<_> = (0..rows).map(|_| narrow_vector(random.direction())).collect();
        let binds: Vec<_> = random_transforms(&mut random, joints)
            .into_iter()
            .map(|t| Exact::from(t).matrix().to_cols_array())
            .collect();
        let times = quatkern::field!(&agents, Agent, time);
        let playbacks = [
            Playback::new(&clips, Indices::field(&agents, |agent| agent.clip.into()), times),
            Playback::new(&clips, 1, times),
        ];
        let weights = quatkern::field!(&agents, Agent, weight);
        let limbs = [Limb::new([0, 1, 3], TwoBoneGoals::new(&targets))];
        let mut options = AnimateOptions::default();
        options = options.with_limbs(&limbs).with_roots(&roots);
        options.skin = Some(Skin::new(Grid::<Mat4>::shared(&binds)));

        let mut poses = [(); 6].map(|()| vec![Transform::IDENTITY; rows * joints]);
        let mut matrices = [(); 4].map(|()| vec![Mat4::ZERO; rows * joints]);
        let [local, model, staged_local, staged_model, a, b] =
            poses.each_mut().map(|poses| PosesMut::new(poses, joints).unwrap());
        let [matrix, skinning, staged_matrix, staged_skinning] =
            matrices.each_mut().map(|m| GridMut::<Mat4>::new(m, joints).unwrap());
        let mut out = Outputs::matrices(matrix);
        (out.local, out.model, out.skinning) = (Some(local), Some(model), Some(skinning.into()));
        let mut memory = vec![0xff; scratch_size(joints, 2) + rows];
        let scratch = &mut memory[rows..];
        let work = || {
            let layers = [Layer::new(playbacks[0]), Layer::new(playbacks[1]).with_weights(weights)];
            kernels.animate(&out, &skeleton, &layers, &options, scratch)?;
            assert_fails(
                kernels.animate(&out, &skeleton, &layers, &options, &mut scratch[1..]),
                ErrorKind::ScratchTooSmall,
                None,
            );

            kernels.sample(a, None, playbacks[0], scratch)?;
            kernels.sample(b, None, playbacks[1], scratch)?;
            let layers =
                [Layer::new(Poses::from(a)), Layer::new(Poses::from(b)).with_weights(weights)];
            kernels.blend(staged_local, &skeleton, &layers, &options.blend, scratch)?;
            kernels.two_bone_ik(staged_local, &skeleton, &limbs[0], options.kinematics.roots)?;
            kernels.local_to_model(
                staged_model,
                &skeleton,
                staged_local.into(),
                &options.kinematics,
                scratch,
            )?;
            kernels.local_to_matrices(
                staged_matrix,
                &skeleton,
                staged_local.into(),
                &options.kinematics,
                scratch,
            )?;
            kernels.skinning_matrices(
                staged_skinning,
                Grid::from(staged_matrix),
                &options.skin.unwrap(),
                scratch,
            )
        };
        assert_eq!(allocations::during(|| { work }().unwrap()), 0);
        assert_eq!([&poses[0], &poses[1]], [&poses[2], &poses[3]]);
        assert_eq!(matrices[0], matrices[2]);
        for (&fused, staged) in matrices[1].iter().zip(&matrices[3]) {
            assert_matrix(fused, glam::Mat4::from_cols_array_2d(&staged.columns).as_dmat4(), 3e-7);
        }
    }
}

#[test]
fn the_stated_scratch_is_enough_for_every_stage_at_once() {
    for (joints, layer_count) in
        (1..=25).flat_map(|joints| [0, 1, 2, 9].map(|layers| (joints, layers)))
    {
        let skeleton = Skeleton::new(&vec![None; joints], &Transform::IDENTITY).unwrap();
        let layers = vec![Layer::new(Poses::shared(skeleton.rest())); layer_count];
        for subtree in [None, Some(0)] {
            let (mut poses, mut matrices) =
                (PoseBuffer::new(1, joints).unwrap(), vec![Mat4::ZERO; joints]);
            let mut out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, joints).unwrap());
            (out.model, out.skinning) =
                (Some(poses.poses_mut()), out.matrices.filter(|_| subtree.is_none()));
            let mut options = AnimateOptions::default();
            (options.skin, options.kinematics.subtree) =
                (Some(Skin::new(Grid::<Mat4>::shared(&Mat4::IDENTITY))), subtree);
            options.blend.average.reference = Some(skeleton.rest().rotations);
            Kernels::fastest()
                .animate(&out, &skeleton, &layers, &options, &mut scratch(joints, layer_count))
                .unwrap();
            assert_matrix(matrices[0], DMat4::IDENTITY, 1e-6);
        }
    }
    assert_eq!(scratch_size(usize::MAX, usize::MAX), usize::MAX);
}

#[test]
fn dual_quaternions_are_the_palettes_of_the_model_transforms() {
    let (random, (rows, joints)) = (&mut Random(21), (3, 19));
    let skeleton = random_skeleton(random, joints);
    let mut local = random_transforms(random, rows * joints);
    local.iter_mut().for_each(|transform| transform.scale = quatkern::Vec3::ONE);
    let doubles: Vec<_> = local.iter().map(|t| wide_vector(t.translation).to_array()).collect();
    let mut truth: Vec<_> = local.iter().map(|&t| Exact::from(t).matrix()).collect();
    for at in 0..truth.len() {
        if let Some(parent) = skeleton.parent(at % joints) {
            truth[at] = truth[at - at % joints + parent] * truth[at];
        }
    }
    let options =
        AnimateOptions::default().with_skin(Skin::new(Grid::<Mat4>::shared(&Mat4::IDENTITY)));
    // Alone, and beside skinning matrices that take the path for doubles.
    for (kernels, in_doubles) in every_backend().into_iter().flat_map(|k| [(k, false), (k, true)]) {
        let (mut palettes, mut matrices) =
            (vec![DualQuat::IDENTITY; rows * joints], vec![[0f64; 16]; rows * joints]);
        let (mut out, mut poses) = (Outputs::default(), Poses::new(&local, joints).unwrap());
        out.dual_quats = Some(DualQuatGridMut::new(&mut palettes, joints).unwrap());
        if in_doubles {
            poses.translations = Grid::new(&doubles, joints).unwrap();
            out.skinning = Some(GridMut::<Mat4>::new(&mut matrices, joints).unwrap().into());
        }
        let (layers, scratch) = ([Layer::new(poses)], &mut scratch(joints, 1));
        let unskinned = kernels.animate(&out, &skeleton, &layers, &Default::default(), scratch);
        assert_fails(unskinned, ErrorKind::NeedsSkin, None);
        kernels.animate(&out, &skeleton, &layers, &options, scratch).unwrap();
        for (at, found) in palettes.iter().enumerate() {
            let shift = (wide(found.dual) * wide(found.real).conjugate()).xyz() * 2.0;
            let rebuilt = DMat4::from_rotation_translation(wide(found.real), shift);
            assert!(rebuilt.abs_diff_eq(truth[at], 1e-5), "{at} on {kernels:?}");
            assert!(
                !in_doubles || DMat4::from_cols_array(&matrices[at]).abs_diff_eq(truth[at], 1e-5)
            );
        }
    }
}

#[test]
fn outputs_must_agree() {
    let skeleton = random_skeleton(&mut Random(20), 4);
    let animate = |out: &Outputs<'_>| {
        Kernels::fastest().animate(out, &skeleton, &[], &Default::default(), &mut scratch(4, 0))
    };
    let (mut matrices, mut poses) = ([Mat4::ZERO; 8], PoseBuffer::new(3, 4).unwrap());
    assert_fails(animate(&Outputs::default()), ErrorKind::Empty, None);
    assert_fails(
        animate(&Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, 2).unwrap())),
        ErrorKind::JointCountMismatch,
        None,
    );
    let mut out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, 4).unwrap());
    out.skinning = out.matrices;
    assert_fails(animate(&out), ErrorKind::NeedsSkin, None);
    let (mut palettes, mut unequal) = ([DualQuat::IDENTITY; 6], out);
    unequal.dual_quats = Some(DualQuatGridMut::new(&mut palettes, 3).unwrap());
    assert_eq!(animate(&unequal).unwrap_err().lengths(), Some((4, 3)));
    out.local = Some(poses.poses_mut());
    assert_fails(animate(&out), ErrorKind::LengthMismatch, None);
    assert_eq!(matrices, [Mat4::ZERO; 8]);
}
