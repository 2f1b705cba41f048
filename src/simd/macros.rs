//! Macros that keep each back end to a line per operation.

/// Methods of a back end, each of which is one expression.
macro_rules! methods {
    ($(fn $name:ident $(<const $constant:ident>)? ($($arguments:tt)*) -> $result:ty = $value:expr;)*) => {$(
        #[cfg_attr(not(unoptimized), inline(always))]
        fn $name $(<const $constant: i32>)? ($($arguments)*) -> $result {
            $value
        }
    )*};
}
pub(super) use methods;

/// The operators of a register that serves as its own mask, from its four arithmetic ones.
macro_rules! operators {
    ($lanes:ident<$float:ty>, |$a:ident, $b:ident| $($trait:ident::$method:ident = $value:expr),*) => {
        $(
            operators!(@one $lanes, $trait<Self>::$method, |this, other| {
                let ($a, $b) = (this.0, other.0);
                Self($value)
            });
            operators!(@one $lanes, $trait<$float>::$method, |this, other| this.$method(Self::splat(other)));
        )*
        operators!(@one $lanes, BitAnd<Self>::bitand, |this, other| this.and_bits(other));
        operators!(@one $lanes, BitOr<Self>::bitor, |this, other| this.or_bits(other));
        operators!(@one $lanes, Neg::neg, |this| this.xor_bits(Self::splat(-0.0)));
        operators!(@one $lanes, Not::not, |this| this.xor_bits(Self::splat(<$float>::from_bits(!0))));
    };
    (@one $lanes:ident, $trait:ident $(<$Other:ty>)? :: $method:ident, |$this:ident $(, $other:ident)?| $value:expr) => {
        impl<const FUSED: bool> core::ops::$trait $(<$Other>)? for $lanes<FUSED> {
            type Output = Self;
            #[cfg_attr(not(unoptimized), inline(always))]
            fn $method(self $(, $other: $Other)?) -> Self {
                let $this = self;
                $value
            }
        }
    };
}
pub(super) use operators;
