//! Elementary functions from polynomials, so that they give the same bits on every target.

pub mod coefficients;
mod exponential;
mod polynomial;
mod scaling;
mod trigonometry;

pub use exponential::{exp, ln, ln_of_ratio};
pub use polynomial::polynomial;
pub use scaling::{Scaled, are_safe, dot, normalize, rate, rescale};
pub use trigonometry::{
    QUARTER_TURN_SQUARED, atan_ratio, atan2, cos_of_square, is_in_polynomial_range, sin_cos, sinc,
    sinc_of_square,
};
