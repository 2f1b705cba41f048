//! One row for each element-wise operation: how to call it, where its inputs come from, and how
//! far a result is from the truth, as a share of the documented bound. Bounds are stated for floats,
//! and [`Precision::bound`] gives those of doubles.

#[cfg(feature = "animation")]
mod complete;
mod domains;
mod element;
#[cfg(feature = "animation")]
mod limbs;
mod rotations;
mod splines;

pub use domains::Domain;
pub use element::{Element, PRECISIONS, Precision};

use crate::buffers::Buffer;
use crate::support::exact::{Quaternion, angle};

pub type Call = Box<dyn Fn(u32, usize, &[&Buffer]) -> i32>;
pub type Judge = Box<dyn Fn(&[Element], &[Element]) -> f64>;

pub struct Operation {
    pub name: String,
    /// The components of each output.
    pub outputs: Vec<usize>,
    pub inputs: Vec<Domain>,
    /// Through C, with the outputs and then the inputs.
    pub call: Call,
    /// From the inputs and the outputs; at most 1 if the bound holds.
    pub judge: Judge,
}

impl Operation {
    /// The name without its options.
    pub fn export(&self) -> &str {
        self.name.split('[').next().unwrap_or_default()
    }
}

/// `row!(export(outputs; inputs; options) |inputs, outputs| error / bound)`
macro_rules! row {
    ($export:ident($($output:literal),+; $($input:expr),+ $(; $($option:expr),+)?) |$in:pat_param, $out:pat_param| $judge:expr) => {
        Operation {
            name: format!("{}{:?}", stringify!($export), [$($(format!("{:?}", $option)),+)?] as [String; _]),
            outputs: vec![$($output),+],
            inputs: vec![$($input),+],
            call: Box::new(move |backend, count, buffers| {
                let mut buffers = buffers.iter().copied();
                let mut next = |_: &str| buffers.next().expect("a buffer for each argument");
                // SAFETY: the harness passes buffers of `count` elements of the row's types.
                unsafe {
                    $export(backend, count, $(next(stringify!($output)).into(),)+ $(next(stringify!($input)).into(),)+ $($($option),+)?)
                }
            }),
            judge: Box::new(move |inputs, outputs| {
                let (&$in, &$out) = (inputs, outputs) else { panic!("the row names every argument") };
                $judge
            }),
        }
    };
}
use row;

pub fn operations() -> Vec<Operation> {
    let mut rows = rotations::rows();
    rows.extend(splines::rows());
    #[cfg(feature = "animation")]
    rows.extend(limbs::rows());
    rows
}

/// The angle from the truth as a share of `bound`, which is stated for floats, and the length from 1 as
/// a share of 2.5e-6.
fn rotation_error(found: Element, truth: Quaternion, bound: f64) -> f64 {
    rotation_error_within(found, truth, found.bound(bound))
}

/// [`rotation_error`] for a bound that suits the precision already.
fn rotation_error_within(found: Element, truth: Quaternion, bound: f64) -> f64 {
    crate::support::worst([
        angle(found.q(), truth).rounded() / bound,
        found.off_unit() / found.bound(2.5e-6),
    ])
}

fn exactly(holds: bool) -> f64 {
    if holds { 0.0 } else { f64::INFINITY }
}

/// An error over a size, where both may be 0.
fn relative(error: f64, size: f64) -> f64 {
    if error == 0.0 { 0.0 } else { error / size }
}

/// The error with `b` on the side of `a`; on either side where they are a half turn apart.
fn either_arc(a: Element, b: Element, error: impl Fn(Quaternion) -> f64) -> f64 {
    let (dot, b) = (a.q().dot(b.q()).rounded(), b.q());
    if dot.abs() < 2.5e-7 * a.precision.fineness() {
        error(b).min(error(-b))
    } else {
        error(b * dot.signum())
    }
}
