//! The methods of floats that only Rust's standard library has, for a freestanding build.
//!
//! The roots, roundings and remainders are exact, so they give the bits of any other build. Only fitting
//! uses the others.

/// It is apart from the rest because `Lanes` has a method of this name too.
pub trait SquareRoot {
    fn sqrt(self) -> Self;
}

pub trait FloatMethods {
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    fn round(self) -> Self;
    fn fract(self) -> Self;
    fn rem_euclid(self, divisor: Self) -> Self;
    fn exp(self) -> Self;
    fn hypot(self, other: Self) -> Self;
    fn atan2(self, other: Self) -> Self;
}

macro_rules! through_libm {
    ($($float:ident),*) => {$(
        impl SquareRoot for $float {
            #[inline]
            fn sqrt(self) -> Self {
                libm::Libm::<Self>::sqrt(self)
            }
        }

        impl FloatMethods for $float {
            through_libm!(@same floor(), ceil(), round(), exp(), hypot(other), atan2(other));

            fn fract(self) -> Self {
                self - libm::Libm::<Self>::trunc(self)
            }

            fn rem_euclid(self, divisor: Self) -> Self {
                let remainder = self % divisor;
                if remainder < 0.0 { remainder + divisor.abs() } else { remainder }
            }
        }
    )*};
    (@same $($method:ident($($other:ident)?)),*) => {$(
        #[inline]
        fn $method(self $(, $other: Self)?) -> Self {
            libm::Libm::<Self>::$method(self $(, $other)?)
        }
    )*};
}

through_libm!(f32, f64);
