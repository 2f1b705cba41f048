//! A frame that is checked once, and run for a few characters at a time.

use crate::fixtures::*;
use crate::support::allocations;
use quatkern::FloatsMut;
use quatkern::ik::{Limb, TwoBoneGoals};

const JOINTS: usize = 13;
const ROWS: usize = 21;

#[test]
fn ranges_give_the_bits_of_one_call_and_touch_nothing_else() {
    let mut random = Random(41);
    let parents: Vec<_> = (0..JOINTS).map(|joint| joint.checked_sub(1).map(|j| j / 2)).collect();
    let skeleton = Skeleton::new(&parents, &Transform::IDENTITY).unwrap();
    let clips = [(); 2].map(|()| {
        clip_of(&random_frames(&mut random, 6, JOINTS, 0.4), JOINTS, 5.0, &Ends::Loop.into())
    });
    let roots = random_transforms(&mut random, ROWS);
    let targets: Vec<_> = (0..ROWS).map(|_| narrow_vector(random.direction())).collect();
    let (limbs, binds) =
        ([Limb::new([0, 1, 3], TwoBoneGoals::new(&targets))], [Mat4::IDENTITY; JOINTS]);
    let plain = AnimateOptions::default()
        .with_roots(&roots)
        .with_skin(Skin::new(Grid::<Mat4>::shared(&binds)));
    let mut clock = [0.0f32; ROWS];
    let times = FloatsMut::from(&mut clock);
    let layers = [0, 1].map(|clip| Layer::new(Playback::new(&clips, clip, times)));
    let scratch = &mut scratch(JOINTS, 2);

    for (kernels, options) in
        every_backend().into_iter().flat_map(|k| [(k, plain), (k, plain.with_limbs(&limbs))])
    {
        let mut poses = [(); 2].map(|()| vec![Transform::IDENTITY; ROWS * JOINTS]);
        let mut palettes = [(); 2].map(|()| vec![Mat4::ZERO; ROWS * JOINTS]);
        let mut outputs = poses.iter_mut().zip(&mut palettes).map(|(poses, palette)| {
            let mut out = Outputs::default();
            out.local = Some(PosesMut::new(poses, JOINTS).unwrap());
            out.skinning = Some(GridMut::<Mat4>::new(palette, JOINTS).unwrap().into());
            out
        });
        let [whole, in_ranges] = [(); 2].map(|()| outputs.next().unwrap());
        let crowd = Crowd::new(&in_ranges, &skeleton, &layers, &options).unwrap();
        // The times are set after the crowd is made.
        let now: Vec<_> = (0..ROWS).map(|_| random.uniform(-3.0, 3.0) as f32).collect();
        kernels.copy(times, &now).unwrap();
        kernels.animate(&whole, &skeleton, &layers, &options, scratch).unwrap();
        kernels.copy(times.slice(3, 1).unwrap(), f32::NAN).unwrap();
        assert_fails(
            kernels.animate_range(&crowd, 2, 2, scratch),
            ErrorKind::NonFiniteTime,
            Some(3),
        );
        let work = || {
            for (first, count) in [(20, 1), (0, 3), (21, 0), (4, 11), (15, 5)] {
                kernels.animate_range(&crowd, first, count, scratch).unwrap();
            }
        };
        assert_eq!(allocations::during(work), 0);
        for (first, count) in [(21, 1), (22, 0), (1, usize::MAX)] {
            assert_fails(
                kernels.animate_range(&crowd, first, count, scratch),
                ErrorKind::IndexOutOfRange,
                None,
            );
        }
        poses[0][3 * JOINTS..][..JOINTS].fill(Transform::IDENTITY);
        palettes[0][3 * JOINTS..][..JOINTS].fill(Mat4::ZERO);
        assert!(poses[0] == poses[1] && palettes[0] == palettes[1]);
    }
}

#[test]
fn a_crowd_is_checked_when_it_is_made() {
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let mut matrices = [Mat4::ZERO; 3];
    let out = Outputs::matrices(GridMut::<Mat4>::new(&mut matrices, 1).unwrap());
    let layers = [Layer::new(Poses::shared(&Transform::IDENTITY)).with_weights(&[1.0f32; 2])];
    assert_fails(
        Crowd::new(&out, &skeleton, &layers, &Default::default()),
        ErrorKind::LengthMismatch,
        None,
    );
    let options = AnimateOptions::default().with_roots(&[Transform::IDENTITY; 2]);
    assert_fails(Crowd::new(&out, &skeleton, &[], &options), ErrorKind::LengthMismatch, None);
}
