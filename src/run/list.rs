//! The outputs or the inputs of a formula, as a list of types.

use super::operand::{Borrowed, Typed};
use super::paths::{Paths, paths_for};
use super::stream::{StandIn, Start, Step, Stream};
use crate::Value;
use crate::simd::{FloatLanes, Lanes, Moves, Twice};
use crate::view::Layout;

/// One item of a list, and the rest of it. A list of items of one size is laid out as an array.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct And<First, Rest>(pub First, pub Rest);

/// A list of value types: `And<Quat, And<f32, ()>>`.
pub trait Values {
    const LEN: usize;
    const COMPONENTS: usize;
    /// Bit `n` is set if one of the values has `n` components.
    const SIZES: u32;
    type Operands<'a, const OUT: bool>;
    type Views<'a, const OUT: bool>: Copy;
    type StandIns;
    type Starts: Copy;
    type Streams: Copy;
    type Lanes<L: Lanes>: Copy;

    fn operands<const OUT: bool>(views: Self::Views<'_, OUT>) -> Self::Operands<'_, OUT>;
    /// Visits the layout of each view, with the paths that suit it. Unlike a loop over a slice,
    /// this is unrolled, so the compiler keeps what it knows of each view.
    fn for_each_layout<const OUT: bool>(
        views: Self::Views<'_, OUT>,
        visit: impl FnMut(&Layout, Paths),
    );

    /// # Safety
    /// Every view suits `PATH`, and `stand_ins` is writable for as long as the streams are used.
    unsafe fn open<L: Moves, const PATH: Paths, const OUT: bool>(
        views: Self::Views<'_, OUT>,
        stand_ins: *mut Self::StandIns,
    ) -> Self::Streams;
    /// # Safety
    /// Every view has at least one element.
    unsafe fn starts<const OUT: bool>(views: Self::Views<'_, OUT>, is_packed: bool)
    -> Self::Starts;
    /// # Safety
    /// The starts were made for `PATH` from views that suit it and are still there. `stand_ins` is
    /// writable for as long as the streams are used.
    unsafe fn open_at<L: Moves, const PATH: Paths, const OUT: bool>(
        starts: Self::Starts,
        stand_ins: *mut Self::StandIns,
    ) -> Self::Streams;
    fn are_planar(streams: Self::Streams) -> bool;
    fn after(streams: Self::Streams, groups: usize) -> Self::Streams;
    /// # Safety
    /// The streams were opened for `PATH`, and in each the elements of the step are readable.
    unsafe fn load<L: Moves, const PATH: Paths>(
        streams: Self::Streams,
        step: Step,
    ) -> Self::Lanes<L>;
    /// # Safety
    /// The streams were opened for `PATH`, and in each the elements of the step are writable.
    unsafe fn store<L: Moves, const PATH: Paths>(
        streams: Self::Streams,
        step: Step,
        values: Self::Lanes<L>,
    );

    fn paired<L: FloatLanes>(low: Self::Lanes<L>, high: Self::Lanes<L>) -> Self::Lanes<Twice<L>>;
    fn halves<L: FloatLanes>(pair: Self::Lanes<Twice<L>>) -> (Self::Lanes<L>, Self::Lanes<L>);
}

impl Values for () {
    const LEN: usize = 0;
    const COMPONENTS: usize = 0;
    const SIZES: u32 = 0;
    type Operands<'a, const OUT: bool> = ();
    type Views<'a, const OUT: bool> = ();
    type StandIns = ();
    type Starts = ();
    type Streams = ();
    type Lanes<L: Lanes> = ();

    #[inline(always)]
    fn operands<const OUT: bool>((): Self::Views<'_, OUT>) -> Self::Operands<'_, OUT> {}
    #[inline(always)]
    fn for_each_layout<const OUT: bool>((): (), _: impl FnMut(&Layout, Paths)) {}
    #[inline(always)]
    unsafe fn open<L: Moves, const PATH: Paths, const OUT: bool>((): (), _: *mut ()) {}
    #[inline(always)]
    unsafe fn starts<const OUT: bool>((): (), _: bool) {}
    #[inline(always)]
    unsafe fn open_at<L: Moves, const PATH: Paths, const OUT: bool>((): (), _: *mut ()) {}
    #[inline(always)]
    fn are_planar((): ()) -> bool {
        true
    }
    #[inline(always)]
    fn after((): (), _: usize) {}
    #[inline(always)]
    unsafe fn load<L: Moves, const PATH: Paths>((): (), _: Step) {}
    #[inline(always)]
    unsafe fn store<L: Moves, const PATH: Paths>((): (), _: Step, (): ()) {}
    #[inline(always)]
    fn paired<L: FloatLanes>((): (), (): ()) {}
    #[inline(always)]
    fn halves<L: FloatLanes>((): ()) -> ((), ()) {
        ((), ())
    }
}

impl<T: Value, Rest: Values> Values for And<T, Rest> {
    const LEN: usize = 1 + Rest::LEN;
    const COMPONENTS: usize = T::COUNT + Rest::COMPONENTS;
    const SIZES: u32 = 1 << T::COUNT | Rest::SIZES;
    type Operands<'a, const OUT: bool> = And<Typed<'a, T, OUT>, Rest::Operands<'a, OUT>>;
    type Views<'a, const OUT: bool> = And<Borrowed<'a, T, OUT>, Rest::Views<'a, OUT>>;
    type StandIns = And<StandIn<T>, Rest::StandIns>;
    type Starts = And<Start, Rest::Starts>;
    type Streams = And<Stream<T>, Rest::Streams>;
    type Lanes<L: Lanes> = And<T::Lanes<L>, Rest::Lanes<L>>;

    #[inline(always)]
    fn operands<const OUT: bool>(
        And(first, rest): Self::Views<'_, OUT>,
    ) -> Self::Operands<'_, OUT> {
        And(first.operand(), Rest::operands(rest))
    }

    #[inline(always)]
    fn for_each_layout<const OUT: bool>(
        And(first, rest): Self::Views<'_, OUT>,
        mut visit: impl FnMut(&Layout, Paths),
    ) {
        let layout = &first.raw().layout;
        visit(layout, paths_for::<OUT>(layout, T::COUNT));
        Rest::for_each_layout(rest, visit);
    }

    #[inline(always)]
    unsafe fn open<L: Moves, const PATH: Paths, const OUT: bool>(
        And(first, rest): Self::Views<'_, OUT>,
        stand_ins: *mut Self::StandIns,
    ) -> Self::Streams {
        // SAFETY: a borrowed view is readable, and the caller guarantees the path and the stand-ins.
        unsafe {
            And(
                Stream::open::<L, PATH, OUT>(first.raw(), &raw mut (*stand_ins).0),
                Rest::open::<L, PATH, OUT>(rest, &raw mut (*stand_ins).1),
            )
        }
    }

    #[inline(always)]
    unsafe fn starts<const OUT: bool>(
        And(first, rest): Self::Views<'_, OUT>,
        is_packed: bool,
    ) -> Self::Starts {
        // SAFETY: the caller guarantees an element in this view and in the rest.
        unsafe { And(Start::of::<T, OUT>(first.raw(), is_packed), Rest::starts(rest, is_packed)) }
    }

    #[inline(always)]
    unsafe fn open_at<L: Moves, const PATH: Paths, const OUT: bool>(
        And(first, rest): Self::Starts,
        stand_ins: *mut Self::StandIns,
    ) -> Self::Streams {
        // SAFETY: the caller guarantees the starts and the stand-ins.
        unsafe {
            And(
                Stream::open_at::<L, PATH, OUT>(first, &raw mut (*stand_ins).0),
                Rest::open_at::<L, PATH, OUT>(rest, &raw mut (*stand_ins).1),
            )
        }
    }

    #[inline(always)]
    fn are_planar(And(first, rest): Self::Streams) -> bool {
        first.is_planar() & Rest::are_planar(rest)
    }

    #[inline(always)]
    fn after(And(first, rest): Self::Streams, groups: usize) -> Self::Streams {
        And(first.after(groups), Rest::after(rest, groups))
    }

    #[inline(always)]
    unsafe fn load<L: Moves, const PATH: Paths>(
        And(first, rest): Self::Streams,
        step: Step,
    ) -> Self::Lanes<L> {
        // SAFETY: the caller guarantees the step's elements in this stream and in the rest.
        unsafe { And(first.load::<L, PATH>(step), Rest::load::<L, PATH>(rest, step)) }
    }

    #[inline(always)]
    unsafe fn store<L: Moves, const PATH: Paths>(
        streams: Self::Streams,
        step: Step,
        values: Self::Lanes<L>,
    ) {
        // SAFETY: the caller guarantees the step's elements in this stream and in the rest.
        unsafe {
            streams.0.store::<L, PATH>(step, values.0);
            Rest::store::<L, PATH>(streams.1, step, values.1);
        }
    }

    #[inline(always)]
    fn paired<L: FloatLanes>(low: Self::Lanes<L>, high: Self::Lanes<L>) -> Self::Lanes<Twice<L>> {
        And(T::paired([low.0, high.0]), Rest::paired::<L>(low.1, high.1))
    }

    #[inline(always)]
    fn halves<L: FloatLanes>(pair: Self::Lanes<Twice<L>>) -> (Self::Lanes<L>, Self::Lanes<L>) {
        let ([low, high], (low_rest, high_rest)) =
            (T::halves::<L>(pair.0), Rest::halves::<L>(pair.1));
        (And(low, low_rest), And(high, high_rest))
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
