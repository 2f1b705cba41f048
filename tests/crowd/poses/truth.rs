//! The table's formulas in `f64`, and distances from them.

use super::arguments::Element;
use crate::fixtures::*;
use crate::support::worst;

pub fn model_of(skeleton: &Skeleton, root: &Element, local: &[Element]) -> Vec<Exact> {
    accumulate(skeleton, root.exact(), |joint| local[joint].exact(), Exact::compose)
}

/// What `parent` composes with to give `child`.
pub fn relative_to(parent: Exact, child: Exact) -> Exact {
    let back = parent.rotation.inverse();
    let translation = back * (child.translation - parent.translation) / parent.scale;
    Exact { rotation: back * child.rotation, translation, scale: child.scale / parent.scale }
}

pub fn turned(rotation: DQuat, turn: DQuat, on_the_left: bool) -> DQuat {
    if on_the_left { turn * rotation } else { rotation * turn }
}

/// F-lerp with the weights 1 and `weight`.
pub fn mixed(a: Exact, b: Exact, weight: f64) -> Exact {
    let rotation = a.rotation + align(b.rotation, a.rotation) * weight;
    Exact { rotation, ..a.towards(b, weight / (1.0 + weight)) }
}

pub fn pose_error(found: &[Element], truth: impl Fn(usize) -> Exact) -> f64 {
    worst((0..found.len()).map(|joint| transform_error(found[joint].transform(), truth(joint))))
}

/// The 3x4 matrices must be exactly the top rows of the 4x4 ones.
pub fn matrices_error(tops: &[Element], whole: &[Element], truth: impl Fn(usize) -> DMat4) -> f64 {
    worst((0..whole.len()).flat_map(|j| {
        let agree = tops[j].0.chunks(3).eq(whole[j].0.chunks(4).map(|column| &column[..3]));
        [matrix_error(whole[j].mat4(), truth(j)), exactly(agree)]
    }))
}

pub fn exactly(holds: bool) -> f64 {
    if holds { 0.0 } else { f64::INFINITY }
}
