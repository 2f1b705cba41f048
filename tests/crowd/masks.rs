//! A mask per character, from a table.

use crate::fixtures::*;
use quatkern::View;

const ROWS: usize = 11;
const JOINTS: usize = 19;
const MODES: [LayerMode; 3] =
    [LayerMode::Blend, LayerMode::Override, LayerMode::Additive(Frame::Body)];

/// Three masks, with whole joints left out, and each character's index.
fn table(random: &mut Random) -> (Vec<f32>, Vec<u16>) {
    let masks = (0..3 * JOINTS).map(|_| random.uniform(-0.5, 1.5).clamp(0.0, 1.0) as f32).collect();
    (masks, (0..ROWS).map(|_| random.below(3) as u16).collect())
}

#[test]
fn each_character_is_overridden_by_its_own_mask() {
    let mut random = Random(1);
    let (skeleton, (masks, which)) = (random_skeleton(&mut random, JOINTS), table(&mut random));
    let [base, mut top] = [(); 2].map(|()| random_transforms(&mut random, ROWS * JOINTS));
    let share = |i: usize| f64::from(masks[usize::from(which[i / JOINTS]) * JOINTS + i % JOINTS]);
    let wanted: Vec<_> = (0..base.len())
        .map(|i| Exact::from(base[i]).towards(top[i].into(), 0.5 * share(i)))
        .collect();
    (0..base.len()).filter(|&i| share(i) == 0.0).for_each(|i| top[i].rotation.x = f32::NAN);
    let [base, top] = [&base, &top].map(|poses| Layer::new(Poses::new(poses, JOINTS).unwrap()));
    let top = top.with_mode(LayerMode::Override).with_weights(&0.5f32);
    let layers = [base, top.with_masks(Grid::new(&masks, JOINTS).unwrap(), &which)];
    for kernels in every_backend() {
        let got = poses_from(ROWS, JOINTS, |out| {
            kernels.blend(out, &skeleton, &layers, &Default::default(), &mut scratch(JOINTS, 2))
        });
        got.into_iter().zip(&wanted).for_each(|(got, &wanted)| assert_close(got, wanted, 1e-6));
    }
}

/// In every mode: for poses with translations in doubles, at a level of detail, and for curves.
#[test]
fn a_character_gets_the_bits_of_its_mask_alone() {
    let mut random = Random(2);
    let (skeleton, (masks, which)) = (random_skeleton(&mut random, JOINTS), table(&mut random));
    let frames = random_frames(&mut random, 3, JOINTS, 0.5);
    let far: Vec<_> =
        frames.iter().map(|key| (wide_vector(key.translation) + 5e6).to_array()).collect();
    let frames = Transforms { translations: (&far).into(), ..(&frames).into() };
    let mut clip =
        Clip::from_frames(Poses::new(frames, JOINTS).unwrap(), 2.0, &Default::default()).unwrap();
    let values = Grid::new(&[0.0f32, 1.0, 2.0, 5.0], 2).unwrap();
    clip.set_curves(&[CurveTrack::new(0, &[0.0f32, 1.0], values, Interpolation::Linear)]).unwrap();
    let (clips, times) = ([clip], (0..ROWS).map(|row| row as f32 / 12.0).collect::<Vec<_>>());
    let (base, top) =
        (Playback::new(&clips, 0, View::one(&0.95f32)), Playback::new(&clips, 0, &times));
    let run = |kernels: Kernels, top: Layer<'_>| {
        let layers = [Layer::new(base), top];
        let (mut rotations, mut places) =
            ([Quat::IDENTITY; ROWS * JOINTS], [[0.0f64; 3]; ROWS * JOINTS]);
        let mut out = Outputs::default();
        out.local = PosesMut::new(TransformsMut::new(&mut rotations, &mut places), JOINTS).ok();
        let options = AnimateOptions::default().with_joint_counts(12);
        let crowd = Crowd::new(&out, &skeleton, &layers, &options).unwrap();
        for (first, count) in [(4, ROWS - 4), (0, 4)] {
            kernels.animate_range(&crowd, first, count, &mut scratch(JOINTS, 2)).unwrap();
        }
        let (mut curves, mut options) = ([0.0f32; 2 * ROWS], CurveOptions::default());
        options.joints = Some((&[3u8, 17]).into());
        kernels
            .blend_curves(GridMut::new(&mut curves, 2).unwrap(), &skeleton, &layers, &options)
            .unwrap();
        move |row: usize| {
            let own = row * JOINTS..(row + 1) * JOINTS;
            (bits(&rotations[own.clone()]), places[own].to_vec(), bits(&curves[2 * row..][..2]))
        }
    };
    for (kernels, mode) in every_backend().into_iter().zip(MODES.into_iter().cycle()) {
        let top = Layer::new(top).with_mode(mode).with_weights(&0.7f32);
        let got = run(kernels, top.with_masks(Grid::new(&masks, JOINTS).unwrap(), &which));
        let wanted: Vec<_> =
            masks.chunks(JOINTS).map(|mask| run(kernels, top.with_mask(mask))).collect();
        (0..ROWS).for_each(|row| assert_eq!(got(row), wanted[usize::from(which[row])](row)));
        let one_index = run(kernels, top.with_masks(Grid::new(&masks, JOINTS).unwrap(), 1));
        (0..ROWS).for_each(|row| assert_eq!(one_index(row), wanted[1](row)));
    }
}

#[test]
fn an_index_matters_only_with_weight() {
    let mut random = Random(3);
    let (skeleton, (masks, mut which)) = (random_skeleton(&mut random, JOINTS), table(&mut random));
    let (mut out, mut weights) = ([Transform::IDENTITY; ROWS * JOINTS], [1.0f32; ROWS]);
    (which[6], weights[6]) = (3, 0.0);
    let mut blend = |layer| {
        let (poses, memory) = (PosesMut::new(&mut out, JOINTS).unwrap(), &mut scratch(JOINTS, 1));
        let result =
            Kernels::fastest().blend(poses, &skeleton, &[layer], &Default::default(), memory);
        assert_eq!(result.is_err(), out == [Transform::IDENTITY; ROWS * JOINTS]);
        result
    };
    let (plain, table) =
        (Layer::new(Poses::shared(skeleton.rest())), Grid::new(&masks, JOINTS).unwrap());
    let layer = plain.with_masks(table, &which);
    assert_fails(blend(layer), ErrorKind::IndexOutOfRange, Some(6));
    assert_fails(blend(plain.with_masks(table, 200)), ErrorKind::IndexOutOfRange, Some(0));
    assert_fails(blend(plain.with_masks(table, &which[1..])), ErrorKind::LengthMismatch, None);
    let narrower = table.slice_columns(0, 8).unwrap();
    assert_fails(blend(plain.with_masks(narrower, 0)), ErrorKind::JointCountMismatch, None);
    blend(layer.with_weights(&weights)).unwrap();
    // One mask replaces the table, together with its index that is out of range.
    blend(layer.with_mask(&1.0f32)).unwrap();
}
