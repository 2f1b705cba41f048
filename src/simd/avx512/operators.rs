//! The operators of an AVX-512 register and of its mask.

/// Declares the mask of a register, and implements the operators of both from four intrinsics.
macro_rules! operators {
    ($lanes:ident<$float:ty>, $mask:ident($bits:ty), $add:ident, $sub:ident, $mul:ident, $div:ident) => {
        /// A bit for each lane, as in a mask register.
        #[derive(Clone, Copy)]
        pub struct $mask(pub(super) $bits);

        operators! {
            $lanes: Add, fn add(self, other: Self) = Self(proven!($add(self.0, other.0)));
            $lanes: Sub, fn sub(self, other: Self) = Self(proven!($sub(self.0, other.0)));
            $lanes: Mul, fn mul(self, other: Self) = Self(proven!($mul(self.0, other.0)));
            $lanes: Div, fn div(self, other: Self) = Self(proven!($div(self.0, other.0)));
            $lanes: Add<$float>, fn add(self, other: $float) = self + Self::splat(other);
            $lanes: Sub<$float>, fn sub(self, other: $float) = self - Self::splat(other);
            $lanes: Mul<$float>, fn mul(self, other: $float) = self * Self::splat(other);
            $lanes: Neg, fn neg(self) = self.xor_bits(Self::splat(-0.0));
            $mask: BitAnd, fn bitand(self, other: Self) = Self(self.0 & other.0);
            $mask: BitOr, fn bitor(self, other: Self) = Self(self.0 | other.0);
            $mask: Not, fn not(self) = Self(!self.0);
        }

        impl $crate::simd::Mask for $mask {
            methods! {
                fn any(self) -> bool = self.0 != 0;
                fn all(self) -> bool = self.0 == <$bits>::MAX;
            }
        }
    };
    ($($type:ident: $trait:ident$(<$Other:ty>)?, fn $method:ident($($arguments:tt)*) = $value:expr;)*) => {$(
        impl core::ops::$trait$(<$Other>)? for $type {
            type Output = Self;
            methods!(fn $method($($arguments)*) -> Self = $value;);
        }
    )*};
}
pub(super) use operators;
