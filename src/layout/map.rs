//! The loop of every element-wise operation.
//!
//! [`map!`] compiles a formula into a loop over whole groups of eight. [`drive`] runs that loop.

pub use super::drive::{Operand, Port, drive};
pub use super::stream::{PACKED, PLANAR, Packing, Shape, Sink, WOVEN};

/// With this many components, a loop over separate arrays runs out of address registers.
pub const CROWDED: usize = 12;

pub const fn components<T: super::Value>() -> usize {
    T::COUNT
}

/// Runs a formula over every element:
///
/// ```text
/// map!(isa, (out: Quat) = (a: Quat, t: f32; frame: Frame) => formula(a, t, frame))
/// ```
///
/// The outputs (one or two) name variables that are `Output`s, and the inputs name `Input`s. In
/// the formula the inputs are lane values and `L` is their type. Variables after the `;` are
/// `Copy` and passed through. The first output gives the length.
///
/// With `fuse_packed` before the outputs, more loops are compiled: one that transposes
/// packed vectors and quaternions in registers, and one for each [`Shape`].
/// That pays where the formula is cheap and common. `in_pairs` does that too, and on AVX2 takes two
/// groups at a time, for a formula with one output that is bound by its latency.
macro_rules! map {
    ($isa:expr, fuse_packed $($rest:tt)*) => { $crate::layout::map!(@fuse true false, $isa, $($rest)*) };
    ($isa:expr, in_pairs $($rest:tt)*) => { $crate::layout::map!(@fuse true true, $isa, $($rest)*) };
    (@pairs false, $($unused:tt)*) => {};
    (@pairs true, $left:ident, ($out:ident: $Out:ty) = ($($in:ident),+) => $formula:expr) => {
        if const { cfg!(target_arch = "x86_64") && L::WIDTH == $crate::simd::BLOCK } {
            while $left > 0 {
                // A last group on its own is done twice.
                let has_next = $left > 1;
                // SAFETY: both groups are among those that the caller vouches for.
                $(let values = unsafe { $in.load_pair::<L, PACKING>(has_next) }; $in.advance(); $in.advance(); let $in = values;)+
                let values = $formula;
                // SAFETY: as above.
                unsafe { $out.store_pair::<L, PACKING>(has_next, values) };
                $out.advance();
                $out.advance();
                $left = $left.saturating_sub(2);
            }
        }
    };
    (
        @fuse $fuse:literal $pairs:tt, $isa:expr, ($($out:ident: $Out:ty),+) =
        ($($in:ident: $In:ty),+ $(; $($option:ident: $Option:ty),+)?) => $formula:expr
    ) => {{
        use $crate::layout::map::*;

        /// # Safety
        /// There is a port for each operand, in order, with `groups` groups in the stated form.
        #[inline(always)]
        #[allow(unused_parens, unused_assignments, clippy::too_many_arguments, clippy::double_parens)]
        unsafe fn run_groups<L: $crate::simd::Lanes, const PACKING: Packing>(
            ports: &[Port],
            groups: usize,
            $($($option: $Option),+)?
        ) {
            let mut next = 0;
            // SAFETY: the ports come in this order, with these types.
            $(let $out = unsafe { ports[next].stream::<$Out>() }; next += 1;)+
            // SAFETY: as above.
            $(let $in = unsafe { ports[next].stream::<$In>() }; next += 1;)+
            let run = $crate::simd::inlined(#[inline(always)] |shape: Shape| {
                $(let mut $out = $out.assuming(shape);)+
                $(let mut $in = $in.assuming(shape);)+
                #[allow(unused_mut)]
                let mut left = groups;
                $crate::layout::map!(@pairs $pairs, left, ($($out: $Out),+) = ($($in),+) => $formula);
                for _ in 0..left {
                    for part in 0..$crate::simd::BLOCK / L::WIDTH {
                        let lane = part * L::WIDTH;
                        // SAFETY: the lanes are within a group that the caller vouches for.
                        $(let $in = unsafe { $in.load::<L, PACKING>(lane) };)+
                        let values = $formula;
                        // SAFETY: as above.
                        unsafe { Sink::<L>::store::<PACKING>(&($($out),+), lane, values) };
                    }
                    $($out.advance();)+
                    $($in.advance();)+
                }
            });
            let by_shape = $fuse && PACKING == PLANAR && L::WIDTH == $crate::simd::BLOCK;
            let is_crowded = const { 0 $(+ components::<$Out>())+ $(+ components::<$In>())+ >= CROWDED };
            if by_shape $(&& $out.has(Shape::Blocks))+ $(&& $in.has(Shape::Blocks))+ {
                run(Shape::Blocks)
            } else if by_shape && is_crowded $(&& $out.has(Shape::Arrays))+ $(&& $in.has(Shape::Arrays))+ {
                run(Shape::Arrays)
            } else {
                run(Shape::Any)
            }
        }

        #[inline(never)]
        #[allow(clippy::too_many_arguments)]
        fn run(
            isa: $crate::simd::Isa,
            $($out: &$crate::ViewMut<'_, $Out>,)+
            $($in: &$crate::View<'_, $In>,)+
            $($($option: $Option),+)?
        ) -> $crate::Result<()> {
            const WEAVES: bool = true $(&& matches!(components::<$Out>(), 1 | 4))+ $(&& matches!(components::<$In>(), 1 | 4))+;
            const FUSED: Packing = if !$fuse { PLANAR } else if WEAVES { WOVEN } else { PACKED };
            let outputs = [$(stringify!($out)),+].len();
            let operands = [$(Operand::output($out),)+ $(Operand::input($in)),+];
            drive(isa, operands, outputs, $fuse, #[inline(always)] move |ports, groups, packed| {
                if $fuse && packed {
                    // SAFETY: `drive` passes what `run_groups` needs.
                    $crate::simd::dispatch!(isa, L => unsafe { run_groups::<L, FUSED>(ports, groups, $($($option),+)?) })
                } else {
                    // SAFETY: as above.
                    $crate::simd::dispatch!(isa, L => unsafe { run_groups::<L, PLANAR>(ports, groups, $($($option),+)?) })
                }
            })
        }

        $(let mut $out = $out;)+
        run(
            $isa,
            $(&$crate::Output::view_mut(&mut $out),)+
            $(&$crate::Input::view(&$in),)+
            $($($option),+)?
        )
    }};
    ($isa:expr, $($rest:tt)*) => { $crate::layout::map!(@fuse false false, $isa, $($rest)*) };
}
pub(crate) use map;
