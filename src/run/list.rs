//! The outputs or the inputs of a formula, as a list of types.

use super::operand::{ARRAYS, Borrowed, Operand, PLANAR, Paths, Typed};
use super::stream::{GroupStream, Step, UntypedStream};
use crate::Value;
use crate::simd::FloatLanes;
use crate::view::Block;

/// One item of a list, and the rest of it. A list of operands is laid out as an array of them.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct And<First, Rest>(pub First, pub Rest);

/// A list of value types: `And<Quat, And<f32, ()>>`.
pub trait Values {
    const LEN: usize;
    const COMPONENTS: usize;
    /// Bit `n` is set if one of them has `n` components.
    const SIZES: u32;
    type Operands<'a, const OUT: bool>;
    type Views<'a, const OUT: bool>: Copy;
    /// Room for one group of each value.
    type Groups;
    type Streams: Copy;
    type Lanes<L: FloatLanes>;

    fn operands<const OUT: bool>(views: Self::Views<'_, OUT>) -> Self::Operands<'_, OUT>;
    /// Visits each view as an operand. Unlike a loop over a slice, it is unrolled, so the compiler
    /// knows each one's number of components.
    fn for_each<const OUT: bool>(views: Self::Views<'_, OUT>, visit: impl FnMut(Operand<'_>));

    /// # Safety
    /// `streams` points to a stream for each value of the list. Each has a pointer for every
    /// component of its value, and has the layout of `PATH`.
    unsafe fn streams<const PATH: Paths>(streams: *const UntypedStream) -> Self::Streams;
    fn after(streams: Self::Streams, groups: usize) -> Self::Streams;
    /// # Safety
    /// In every stream, the elements of `step` are readable and have its packing.
    unsafe fn load<S: Step>(step: S, streams: Self::Streams) -> Self::Lanes<S::Lanes>;
    /// # Safety
    /// In every stream, the elements of `step` are writable and have its packing.
    unsafe fn store<S: Step>(step: S, streams: Self::Streams, values: Self::Lanes<S::Lanes>);
}

impl Values for () {
    const LEN: usize = 0;
    const COMPONENTS: usize = 0;
    const SIZES: u32 = 0;
    type Operands<'a, const OUT: bool> = ();
    type Views<'a, const OUT: bool> = ();
    type Groups = ();
    type Streams = ();
    type Lanes<L: FloatLanes> = ();

    #[inline(always)]
    fn operands<const OUT: bool>((): Self::Views<'_, OUT>) -> Self::Operands<'_, OUT> {}
    #[inline(always)]
    fn for_each<const OUT: bool>((): (), _: impl FnMut(Operand<'_>)) {}
    #[inline(always)]
    unsafe fn streams<const PATH: Paths>(_: *const UntypedStream) {}
    #[inline(always)]
    fn after((): (), _: usize) {}
    #[inline(always)]
    unsafe fn load<S: Step>(_: S, (): ()) {}
    #[inline(always)]
    unsafe fn store<S: Step>(_: S, (): (), (): ()) {}
}

impl<T: Value, Rest: Values> Values for And<T, Rest> {
    const LEN: usize = 1 + Rest::LEN;
    const COMPONENTS: usize = T::COUNT + Rest::COMPONENTS;
    const SIZES: u32 = 1 << T::COUNT | Rest::SIZES;
    type Operands<'a, const OUT: bool> = And<Typed<'a, T, OUT>, Rest::Operands<'a, OUT>>;
    type Views<'a, const OUT: bool> = And<Borrowed<'a, T, OUT>, Rest::Views<'a, OUT>>;
    type Groups = And<T::Array<Block>, Rest::Groups>;
    type Streams = And<GroupStream<T>, Rest::Streams>;
    type Lanes<L: FloatLanes> = And<T::Lanes<L>, Rest::Lanes<L>>;

    #[inline(always)]
    fn operands<const OUT: bool>(
        And(first, rest): Self::Views<'_, OUT>,
    ) -> Self::Operands<'_, OUT> {
        And(first.operand(), Rest::operands(rest))
    }

    #[inline(always)]
    fn for_each<const OUT: bool>(
        And(first, rest): Self::Views<'_, OUT>,
        mut visit: impl FnMut(Operand<'_>),
    ) {
        visit(first.operand().0);
        Rest::for_each(rest, visit);
    }

    #[inline(always)]
    unsafe fn streams<const PATH: Paths>(streams: *const UntypedStream) -> Self::Streams {
        // SAFETY: the caller guarantees a stream for this value, followed by those of the rest.
        let (UntypedStream { pointers, offset, step }, rest) =
            unsafe { (streams.read(), Rest::streams::<PATH>(streams.add(1))) };
        // SAFETY: the caller guarantees a pointer for each component of this type.
        let mut pointers = unsafe { pointers.cast::<T::Array<*mut u8>>().read() };
        // Telling the compiler what the path knows spares it address registers.
        let stream = match PATH {
            PLANAR => GroupStream { pointers, offset, step },
            ARRAYS => {
                for c in 0..T::COUNT {
                    pointers[c] = pointers[c].wrapping_add(offset);
                }
                GroupStream { pointers, offset: 0, step: size_of::<Block>() }
            }
            _ => GroupStream { step, ..GroupStream::over(pointers[0].wrapping_add(offset).cast()) },
        };
        And(stream, rest)
    }

    #[inline(always)]
    fn after(And(first, rest): Self::Streams, groups: usize) -> Self::Streams {
        And(first.after(groups), Rest::after(rest, groups))
    }

    #[inline(always)]
    unsafe fn load<S: Step>(step: S, And(first, rest): Self::Streams) -> Self::Lanes<S::Lanes> {
        // SAFETY: the caller guarantees the step's elements in this stream and in the rest.
        unsafe { And(step.load(first), Rest::load(step, rest)) }
    }

    #[inline(always)]
    unsafe fn store<S: Step>(step: S, streams: Self::Streams, values: Self::Lanes<S::Lanes>) {
        // SAFETY: the caller guarantees the step's elements in this stream and in the rest.
        unsafe {
            step.store(streams.0, values.0);
            Rest::store(step, streams.1, values.1);
        }
    }
}

/// The operands of a formula: its outputs, then its inputs.
pub type Operands<'a, O, I> =
    And<<O as Values>::Operands<'a, true>, <I as Values>::Operands<'a, false>>;
/// The views that a formula is called with: its outputs, then its inputs.
pub type Views<'a, O, I> = And<<O as Values>::Views<'a, true>, <I as Values>::Views<'a, false>>;

/// `And(a, And(b, ()))` as a value or a pattern, or after `type` as a type.
macro_rules! list {
    (type) => { () };
    (type $first:ty $(, $rest:ty)*) => { $crate::run::list::And<$first, $crate::run::list::list!(type $($rest),*)> };
    () => { () };
    ($first:ident $(, $rest:ident)*) => { $crate::run::list::And($first, $crate::run::list::list!($($rest),*)) };
}
pub(crate) use list;
