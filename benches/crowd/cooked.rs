//! The frame from cooked clips. Its peers are the cases of `frame`: glam, and our own frames.

use crate::frame::{Ours, matrices_from_rust};
use crate::scene::{Scene, advance};
use crate::support::Bench;
use quatkern::clip::Clip;
use quatkern::{Backend, Kernels, Mat4};
use std::hint::black_box;

/// As a share of the skeleton's reach, which is about 0.01 cm on a person.
const TOLERANCE: f32 = 1e-4;
const SKIN: f32 = 0.03;

fn origin(matrix: &Mat4) -> glam::Vec4 {
    matrix.columns[3].into()
}

/// Cooks clips of the scene's skeleton in place, and gives its reach.
pub fn cook(clips: &mut [Clip], scene: &Scene) -> f32 {
    let (pose, skeleton) = (matrices_from_rust(scene, &scene.characters(1)), scene.skeleton());
    let reach = pose.iter().map(|at| origin(at).distance(origin(&pose[0]))).fold(0.0, f32::max);
    for clip in clips {
        let cooked = clip.cook(&skeleton, TOLERANCE * reach, SKIN * reach, &Default::default());
        *clip = cooked.expect("a tolerance that can be met").0;
    }
    reach
}

/// The scene with its clips cooked, and the skeleton's reach.
pub fn cooked(kernels: Kernels, scene: &Scene) -> (Ours, f32) {
    let mut ours = Ours::new(kernels, scene);
    let reach = cook(&mut ours.clips, scene);
    (ours, reach)
}

pub fn compare(bench: &mut Bench, operation: &str, count: usize, scene: &dyn Fn() -> Scene) {
    for (name, backend) in [("cooked", Backend::Fastest), ("cooked_simd4", Backend::Simd4)] {
        bench.case(operation, name, count, || {
            let scene = scene();
            let mut characters = scene.characters(count);
            let wanted = matrices_from_rust(&scene, &characters);
            let (mut ours, reach) = cooked(Kernels::new(backend), &scene);
            let mut out = vec![Mat4::ZERO; wanted.len()];
            ours.matrices(&characters, &mut out);
            // A blend of two rotations that are nearly opposite magnifies any error.
            let is_near =
                |&(a, b): &(&Mat4, &Mat4)| origin(a).distance(origin(b)) < 10.0 * TOLERANCE * reach;
            assert!(out.iter().zip(&wanted).filter(is_near).count() * 10 >= out.len() * 9);
            move || {
                advance(&mut characters);
                ours.matrices(&characters, black_box(&mut out));
            }
        });
    }
}
