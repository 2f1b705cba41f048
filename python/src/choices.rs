//! The strings that stand for the library's enumerations. Each function has its keyword's name.

use crate::call::invalid;
use pyo3::PyResult;
use quatkern::model::{BlendSpaceMethod, Projection};
use quatkern::{
    AverageMethod, Ends, EulerOrder, Frame, Gaps, Interpolation, Outside, RepeatedTimes,
    SpeedCorrection, SplineForm, VectorSpace,
};

macro_rules! choices {
    ($($function:ident $keyword:literal: $choice:ident { $($text:literal $variant:ident),+ })*) => {$(
        pub fn $function(text: &str) -> PyResult<$choice> {
            match text {
                $($text => Ok($choice::$variant),)+
                _ => Err(invalid(format!("{} must be one of {:?}, not {text:?}", $keyword, [$($text),+]))),
            }
        }
    )*};
}

choices! {
    frame "frame": Frame { "body" Body, "world" World }
    correction "correction": SpeedCorrection {
        "kapoulkine" Kapoulkine, "blow" Blow, "blow_mirrored" BlowMirrored, "blow_minimax" BlowMinimax
    }
    method "method": AverageMethod {
        "eigenvector" Eigenvector, "nlerp" Nlerp, "nlerp_positive" NlerpPositive, "flerp" Flerp,
        "linear" Linear, "logarithmic" Logarithmic, "slime" Slime, "sasquatch" Sasquatch,
        "circular" Circular, "smoothed_circular" SmoothedCircular, "median" Median
    }
    form "form": SplineForm { "exact" Exact, "holden" Holden, "raw" Raw }
    space "space": VectorSpace { "position" Position, "scale" Scale }
    interpolation "interpolation": Interpolation {
        "monotone" Monotone, "step" Step, "linear" Linear, "catmull_rom" CatmullRom,
        "hermite" Hermite, "squad" Squad, "gltf_cubic" GltfCubic
    }
    ends "ends": Ends { "clamp" Clamp, "loop" Loop }
    repeated_times "repeated_times": RepeatedTimes {
        "error" Error, "keep_first" KeepFirst, "keep_last" KeepLast
    }
    outside "outside": Outside { "clamp" Clamp, "nan" Nan, "error" Error }
    gaps "gaps": Gaps { "straight" Straight, "nan" Nan }
    projection "projection": Projection { "nearest" Nearest, "radial" Radial }
    blend_method "method": BlendSpaceMethod {
        "slime" Slime, "sasquatch" Sasquatch, "clamped_sasquatch" ClampedSasquatch
    }
}

/// scipy's string of at least `fewest` axes: capitals are intrinsic, and small letters extrinsic. One
/// of fewer than three gives an order that starts with them.
pub fn seq(text: &str, fewest: usize) -> PyResult<(EulerOrder, Frame)> {
    use EulerOrder::*;
    let orders = [Xyz, Xzy, Yxz, Yzx, Zxy, Zyx, Xyx, Xzx, Yxy, Yzy, Zxz, Zyz];
    for (letters, frame) in [(b"XYZ", Frame::Body), (b"xyz", Frame::World)] {
        let is_spelled = |order: &EulerOrder| {
            order.axes().map(|axis| letters[axis]).starts_with(text.as_bytes())
        };
        if let Some(order) = orders.into_iter().find(is_spelled).filter(|_| text.len() >= fewest) {
            return Ok((order, frame));
        }
    }
    let count = if fewest == 3 { "three" } else { "up to three" };
    Err(invalid(format!(
        "seq must be {count} of \"XYZ\" (intrinsic) or of \"xyz\" (extrinsic), with no axis twice in a row, not {text:?}"
    )))
}
