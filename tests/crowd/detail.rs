//! Level of detail: only the first joints of each character.

use crate::fixtures::*;
use crate::support::allocations;
use quatkern::ik::{Limb, TwoBoneGoals};

const JOINTS: usize = 29;
const COUNTS: [u8; 13] = [8, 0, 1, 29, 7, 7, 200, 9, 16, 17, 3, 24, 28];
const ROWS: usize = COUNTS.len();
const UNTOUCHED: Transform = Transform::new(Quat::new(9.0, 9.0, 9.0, 9.0), Vec3::ZERO);

/// One of each kind. The last has its root motion on a joint that low levels leave out.
fn clips(random: &mut Random, skeleton: &Skeleton) -> Vec<Clip> {
    let frames = random_frames(random, 5, JOINTS, 0.5);
    let by_joint = Poses::new(&frames, JOINTS).unwrap().rotations.transposed().unwrap();
    let times = [0.0f64, 0.2, 0.3, 0.7, 1.0];
    let track = |joint| {
        let keys = Keys::Rotations(by_joint.row(joint).unwrap());
        Track::new(joint, &times, keys, Interpolation::Linear)
    };
    let tracks: Vec<_> = (0..JOINTS).rev().step_by(2).map(track).collect();
    let unscaled: Vec<_> =
        frames.iter().map(|t| Transform::new(t.rotation, t.translation)).collect();
    let mut travelling = ClipOptions::default();
    (travelling.root_motion, travelling.root_joint) = (RootMotion::Full, 13);
    travelling.skeleton = Some(skeleton);
    vec![
        clip_of(&frames, JOINTS, 4.0, &Default::default()),
        clip_of(&unscaled, JOINTS, 4.0, &Default::default()),
        clip_of(&frames, JOINTS, 4.0, &options(Interpolation::CatmullRom, Ends::Loop)),
        Clip::from_tracks(skeleton, &tracks, &Default::default()).unwrap(),
        clip_of(&unscaled, JOINTS, 4.0, &travelling),
    ]
}

#[derive(Clone, PartialEq)]
struct Written {
    poses: [Vec<Transform>; 2],
    matrices: [Vec<Mat4>; 2],
}

/// Bits 0 to 3 of `wanted` ask for local poses, model poses, matrices and skinning.
fn animate(
    kernels: Kernels,
    (skeleton, layers): (&Skeleton, &[Layer<'_>]),
    options: &AnimateOptions<'_>,
    wanted: usize,
) -> Written {
    let mut poses = [(); 2].map(|()| vec![UNTOUCHED; ROWS * JOINTS]);
    let mut matrices = [(); 2].map(|()| vec![Mat4::ZERO; ROWS * JOINTS]);
    let [local, model] = poses.each_mut().map(|poses| PosesMut::new(poses, JOINTS).unwrap());
    let [plain, skinning] = matrices.each_mut().map(|m| GridMut::<Mat4>::new(m, JOINTS).unwrap());
    let mut out = Outputs::default();
    out.local = (wanted & 1 != 0).then_some(local);
    out.model = (wanted & 2 != 0).then_some(model);
    out.matrices = (wanted & 4 != 0).then(|| plain.into());
    out.skinning = (wanted & 8 != 0).then(|| skinning.into());
    let scratch = &mut scratch(JOINTS, layers.len());
    let work = || kernels.animate(&out, skeleton, layers, options, scratch).unwrap();
    assert_eq!(allocations::during(work), 0);
    Written { poses, matrices }
}

#[test]
fn later_joints_count_as_at_rest_and_only_the_palette_has_them() {
    let mut random = Random(31);
    let skeleton = random_skeleton(&mut random, JOINTS);
    let clips = clips(&mut random, &skeleton);
    let which = [0, 2].map(|first| (first..first + ROWS).map(|i| i % 5).collect::<Vec<_>>());
    let times: Vec<_> = (0..ROWS).map(|_| random.uniform(0.0, 1.0)).collect();
    let weights: Vec<_> = (0..ROWS).map(|i| (i % 3) as f32 / 2.0).collect();
    let mask: Vec<_> = (0..JOINTS).map(|i| (i % 4) as f32 / 3.0).collect();
    let others = random_transforms(&mut random, ROWS * JOINTS);
    let [a, b] = which.each_ref().map(|which| Layer::new(Playback::new(&clips, which, &times)));
    let (b, posed) = (b.with_weights(&weights), Layer::new(Poses::new(&others, JOINTS).unwrap()));
    let stacks = [
        vec![a, b],
        vec![b.with_mask(&mask), posed.with_mode(LayerMode::Override).with_mask(&mask)],
    ];
    let (roots, binds) = (random_transforms(&mut random, ROWS), [Mat4::IDENTITY; JOINTS]);
    let skin = Skin::new(Grid::<Mat4>::shared(&binds));
    let whole = AnimateOptions::default().with_roots(&roots).with_skin(skin);
    let has = |index: usize| index % JOINTS < usize::from(COUNTS[index / JOINTS]);

    for (kernels, layers) in
        every_backend().into_iter().flat_map(|k| stacks.each_ref().map(|s| (k, s)))
    {
        let [mut local, _] = animate(kernels, (&skeleton, layers), &whole, 1).poses;
        for index in (0..local.len()).filter(|&index| !has(index)) {
            local[index] = skeleton.rest().get(index % JOINTS).unwrap();
        }
        let mut exact = Vec::<DMat4>::new();
        for (index, &own) in local.iter().enumerate() {
            let above = skeleton
                .parent(index % JOINTS)
                .map(|parent| exact[index - index % JOINTS + parent]);
            exact.push(
                above.unwrap_or(Exact::from(roots[index / JOINTS]).matrix())
                    * Exact::from(own).matrix(),
            );
        }
        for wanted in [1, 2, 4, 8, 5, 15] {
            let got =
                animate(kernels, (&skeleton, layers), &whole.with_joint_counts(&COUNTS), wanted);
            for (index, rows) in local.chunks(JOINTS).enumerate().flat_map(|(row, local)| {
                (row * JOINTS..).zip(exact_model(&skeleton, roots[row], local))
            }) {
                let written = |bit: usize| wanted & bit != 0 && has(index);
                assert_eq!(got.poses[0][index], if written(1) { local[index] } else { UNTOUCHED });
                match written(2) {
                    true => assert_close(got.poses[1][index], rows, 2e-5),
                    false => assert_eq!(got.poses[1][index], UNTOUCHED),
                }
                for (matrices, written) in got.matrices.iter().zip([written(4), wanted & 8 != 0]) {
                    match written {
                        true => assert_matrix(matrices[index], exact[index], 2e-5),
                        false => assert_eq!(matrices[index], Mat4::ZERO),
                    }
                }
            }
        }
    }
}

#[test]
fn limbs_and_subtrees_see_the_later_joints_at_rest() {
    let mut random = Random(32);
    let parents: Vec<_> = (0..JOINTS).map(|joint| joint.checked_sub(1).map(|j| j / 2)).collect();
    let rest = Transform::new(Quat::IDENTITY, Vec3::new(0.1, 0.3, 0.0));
    let skeleton = Skeleton::new(&parents, &rest).unwrap();
    let poses = random_transforms(&mut random, ROWS * JOINTS);
    let poses: Vec<_> = poses.iter().map(|t| Transform::new(t.rotation, t.translation)).collect();
    let has = |index: usize| index % JOINTS < usize::from(COUNTS[index / JOINTS]);
    let cut: Vec<_> = (0..poses.len()).map(|i| if has(i) { poses[i] } else { rest }).collect();
    let [given, cut] = [&poses, &cut].map(|poses| [Layer::new(Poses::new(poses, JOINTS).unwrap())]);
    let target = Vec3::new(0.2, 0.4, 0.1);
    let limbs = [Limb::new([1, 4, 9], TwoBoneGoals::new(&target))];
    let mut subtree = AnimateOptions::default();
    subtree.kinematics.subtree = Some(4);
    for options in [AnimateOptions::default().with_limbs(&limbs), subtree] {
        for (kernels, wanted) in every_backend().into_iter().zip([7, 4, 6, 5, 7]) {
            let mut expected = animate(kernels, (&skeleton, &cut), &options, wanted);
            for index in (0..ROWS * JOINTS).filter(|&index| !has(index)) {
                expected.poses.iter_mut().for_each(|poses| poses[index] = UNTOUCHED);
                expected.matrices[0][index] = Mat4::ZERO;
            }
            let options = options.with_joint_counts(&COUNTS);
            assert!(animate(kernels, (&skeleton, &given), &options, wanted) == expected);
        }
    }
}

#[test]
fn there_is_one_count_for_each_character() {
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let mut matrices = [Mat4::ZERO; 3];
    let out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, 1).unwrap());
    let options = AnimateOptions::default().with_joint_counts(&[1u8, 1]);
    let result = Kernels::fastest().animate(&out, &skeleton, &[], &options, &mut scratch(1, 0));
    assert_fails(result, ErrorKind::LengthMismatch, None);
}
