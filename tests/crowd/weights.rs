//! Layers without weight, and weights of any size.

use crate::fixtures::*;
use quatkern::AverageMethod::{self, *};

const JOINTS: usize = 9;

fn blend(
    kernels: Kernels,
    rows: usize,
    layers: &[Layer<'_>],
    options: &BlendOptions<'_>,
) -> Vec<Transform> {
    let skeleton = Skeleton::new(&[None; JOINTS], &Transform::IDENTITY).unwrap();
    poses_from(rows, JOINTS, |out| {
        kernels.blend(out, &skeleton, layers, options, &mut scratch(JOINTS, layers.len()))
    })
}

fn turned(angle: f64) -> Exact {
    Exact::rigid(DQuat::from_rotation_z(angle), DVec3::X * angle)
}

fn pose(angle: f64) -> Transform {
    Transform::new(narrow(turned(angle).rotation), narrow_vector(turned(angle).translation))
}

#[test]
fn the_clip_and_time_of_a_character_without_weight_are_not_looked_at() {
    let clip =
        |angle, joints| clip_of(&vec![pose(angle); 2 * joints], joints, 1.0, &Default::default());
    let clips = [clip(0.2, JOINTS), clip(0.6, JOINTS), clip(1.0, 3)];
    // The second layer has a NaN time, no clip, and a clip for another skeleton.
    let (which, times) = ([1u8, 1, 9, 2, 1], [0.5, f32::NAN, 0.5, 0.5, 0.5]);
    let weights = [1.0f32, 0.0, -0.0, 0.0, 1.0];
    for mode in [LayerMode::Blend, LayerMode::Override] {
        let second = Layer::new(Playback::new(&clips, &which, &times)).with_mode(mode);
        let layers = [Layer::new(Playback::new(&clips, 0, 0.0f32)), second.with_weights(&weights)];
        let both = if mode == LayerMode::Blend { 0.4 } else { 0.6 };
        for kernels in every_backend() {
            for (index, got) in
                blend(kernels, 5, &layers, &Default::default()).into_iter().enumerate()
            {
                assert_close(got, turned([both, 0.2, 0.2, 0.2, both][index / JOINTS]), 1e-6);
            }
        }
    }
}

const METHODS: [AverageMethod; 6] = [Flerp, Nlerp, Linear, Logarithmic, Eigenvector, Sasquatch];

#[test]
fn a_joint_that_is_masked_out_may_be_nan() {
    let (sound, mut spoiled, mut mask) = (pose(0.2), [pose(0.6); JOINTS], [1.0f32; JOINTS]);
    let nan = Vec3::new(f32::NAN, 0.0, f32::INFINITY);
    (spoiled[8], mask[8]) = (Transform::new(Quat::new(f32::NAN, 0.0, 0.0, 1.0), nan), 0.0);
    let layers =
        [Layer::new(Poses::shared(&spoiled)).with_mask(&mask), Layer::new(Poses::shared(&sound))];
    for (kernels, method) in every_backend().into_iter().flat_map(|k| METHODS.map(|m| (k, m))) {
        let got = blend(kernels, 1, &layers, &method.into());
        assert_close(got[7], turned(0.4), 2e-6);
        assert_close(got[8], turned(0.2), 2e-6);
    }
}

#[test]
fn only_the_ratios_of_weights_and_masks_matter() {
    let poses = [pose(0.2), pose(0.6)];
    for size in [f32::from_bits(1), 1e-38, 1e-31, 1e-19, 1e19, 1e38, 3e38] {
        let layers = poses.each_ref().map(|pose| Layer::new(Poses::shared(pose)));
        for (kernels, method) in every_backend().into_iter().flat_map(|k| METHODS.map(|m| (k, m))) {
            for layers in
                [layers.map(|l| l.with_weights(&size)), layers.map(|l| l.with_mask(&size))]
            {
                assert_close(blend(kernels, 1, &layers, &method.into())[8], turned(0.4), 2e-6);
                assert_close(blend(kernels, 1, &layers[..1], &method.into())[8], turned(0.2), 2e-6);
            }
        }
    }
}

#[test]
fn the_rest_threshold_is_compared_with_weights_of_any_size() {
    let own = pose(0.6);
    for size in [1e-35, 1e38] {
        let mut options = BlendOptions::default();
        options.rest_threshold = 2.0 * size;
        let layers = [Layer::new(Poses::shared(&own)).with_weights(&size)];
        for kernels in every_backend() {
            assert_close(blend(kernels, 1, &layers, &options)[0], turned(0.3), 1e-6);
        }
    }
}

#[test]
fn curves_blend_by_the_ratios_of_weights_too() {
    let skeleton = Skeleton::new(&[None], &Transform::IDENTITY).unwrap();
    let clips = [[2.0f32], [6.0]].map(|value| {
        let mut clip = crate::curves::still_clip(1, 1.0, Ends::Clamp);
        let values = Grid::new(&value, 1).unwrap();
        clip.set_curves(&[CurveTrack::new(0, &[0.0f32], values, Interpolation::Linear)]).unwrap();
        clip
    });
    let equal = [f32::from_bits(1), 1e-31, 1e19, 3e38].map(|size| ([size; 2], 4.0));
    for (weights, wanted) in equal.into_iter().chain([([1e-30, 1e30], 6.0), ([5e17, 1.5e18], 5.0)])
    {
        let layers =
            [0, 1].map(|i| Layer::new(Playback::new(&clips, i, 0.0f32)).with_weights(&weights[i]));
        for kernels in every_backend() {
            let mut got = [0.0f32];
            let out = GridMut::new(&mut got, 1).unwrap();
            kernels.blend_curves(out, &skeleton, &layers, &Default::default()).unwrap();
            assert!((got[0] - wanted).abs() < 1e-6, "{weights:?}: {got:?}");
        }
    }
}
