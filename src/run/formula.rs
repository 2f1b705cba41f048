//! A formula, and the loop over whole groups of eight that it is compiled into.

use super::operand::{ARRAYS, BLOCKS, Operand, PACKED, PLANAR, Paths, Typed};
use super::rounds::{Call, Compiled, Port, Round};
use super::stream::{EVEN_ODD, IN_ORDER, Packing, Pair, Part, Step, Stream, UNPACKED};
use crate::Value;
use crate::simd::{BLOCK, Isa, Lanes, Shuffles, dispatch, lane_starts};
use crate::view::Block;

/// Lanes of inputs to lanes of outputs. [`elements!`](super::elements!) and
/// [`grids!`](super::grids!) declare one.
pub trait Formula: Copy {
    type Outputs: Values;
    type Inputs: Values;
    const TUNING: Tuning = Tuning::PLAIN;

    fn apply<L: Lanes>(
        self,
        site: Site,
        inputs: LanesOf<Self::Inputs, L>,
    ) -> LanesOf<Self::Outputs, L>;
}

pub type LanesOf<V, L> = <V as Values>::Lanes<L>;

/// The element in the first lane.
#[derive(Clone, Copy)]
pub struct Site {
    pub row: usize,
    pub column: usize,
}

/// What is worth more code for one formula.
pub struct Tuning {
    /// Adds a loop for blocks, for separate arrays and for packed values, which pays where the
    /// formula is cheap and common. The lanes may then be in any order, so it cannot use its site.
    pub each_layout: bool,
    /// On AVX2, takes two groups at a time, which pays where the formula waits on its own latency.
    pub in_pairs: bool,
}

impl Tuning {
    pub const PLAIN: Self = Self { each_layout: false, in_pairs: false };
}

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
    type Streams: Copy;
    type Lanes<L: Lanes>;

    /// # Safety
    /// `ports` has one for each value, of its type, and they suit the path.
    unsafe fn streams<const PATH: Paths>(ports: *const Port) -> Self::Streams;
    fn after(streams: Self::Streams, groups: usize) -> Self::Streams;
    /// # Safety
    /// As for [`Step::load`], for each stream.
    unsafe fn load<S: Step>(step: S, streams: Self::Streams) -> Self::Lanes<S::Lanes>;
    /// # Safety
    /// As for [`Step::store`], for each stream.
    unsafe fn store<S: Step>(step: S, streams: Self::Streams, values: Self::Lanes<S::Lanes>);
}

impl Values for () {
    const LEN: usize = 0;
    const COMPONENTS: usize = 0;
    const SIZES: u32 = 0;
    type Operands<'a, const OUT: bool> = ();
    type Streams = ();
    type Lanes<L: Lanes> = ();

    #[inline(always)]
    unsafe fn streams<const PATH: Paths>(_: *const Port) {}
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
    type Streams = And<Stream<T>, Rest::Streams>;
    type Lanes<L: Lanes> = And<T::Lanes<L>, Rest::Lanes<L>>;

    #[inline(always)]
    unsafe fn streams<const PATH: Paths>(ports: *const Port) -> Self::Streams {
        // SAFETY: the first port has a pointer for each component, and the others follow it.
        let (Port { pointers, offset, step }, rest) =
            unsafe { (ports.read(), Rest::streams::<PATH>(ports.add(1))) };
        // SAFETY: the port was made for an operand of this type, which is still there.
        let mut pointers = unsafe { pointers.cast::<T::Array<*mut u8>>().read() };
        // Telling the compiler what the path knows spares it address registers.
        let stream = match PATH {
            PLANAR => Stream { pointers, offset, step },
            ARRAYS => {
                for c in 0..T::COUNT {
                    pointers[c] = pointers[c].wrapping_add(offset);
                }
                Stream { pointers, offset: 0, step: size_of::<Block>() }
            }
            _ => Stream { step, ..Stream::over(pointers[0].wrapping_add(offset).cast()) },
        };
        And(stream, rest)
    }

    #[inline(always)]
    fn after(And(first, rest): Self::Streams, groups: usize) -> Self::Streams {
        And(first.after(groups), Rest::after(rest, groups))
    }

    #[inline(always)]
    unsafe fn load<S: Step>(step: S, And(first, rest): Self::Streams) -> Self::Lanes<S::Lanes> {
        // SAFETY: the caller vouches for every stream.
        unsafe { And(step.load(first), Rest::load(step, rest)) }
    }

    #[inline(always)]
    unsafe fn store<S: Step>(step: S, streams: Self::Streams, values: Self::Lanes<S::Lanes>) {
        // SAFETY: the caller vouches for every stream.
        unsafe {
            step.store(streams.0, values.0);
            Rest::store(step, streams.1, values.1);
        }
    }
}

/// The outputs of a formula, then its inputs.
pub type Operands<'a, F> = And<
    <<F as Formula>::Outputs as Values>::Operands<'a, true>,
    <<F as Formula>::Inputs as Values>::Operands<'a, false>,
>;

/// With this many components, a loop over separate arrays runs out of address registers.
const CROWDED: usize = 12;

/// The paths that a formula is compiled for.
const fn paths<F: Formula>() -> Paths {
    let packable = (F::Outputs::SIZES | F::Inputs::SIZES) >> 5 == 0;
    let crowded = F::Outputs::COMPONENTS + F::Inputs::COMPONENTS >= CROWDED;
    let more = BLOCKS | if crowded { ARRAYS } else { 0 } | if packable { PACKED } else { 0 };
    PLANAR | if F::TUNING.each_layout { more } else { 0 }
}

/// A formula with its operands, as the loops take it.
#[inline(always)]
pub(super) fn call<'a, F: Formula>(
    isa: Isa,
    operands: &'a Operands<'_, F>,
    formula: &'a F,
) -> Call<'a> {
    let len = F::Outputs::LEN + F::Inputs::LEN;
    // SAFETY: the lists are `repr(C)`, and each item is a transparent operand.
    let operands = unsafe {
        core::slice::from_raw_parts(core::ptr::from_ref(operands).cast::<Operand<'a>>(), len)
    };
    let tile_groups = const {
        let components = F::Outputs::COMPONENTS + F::Inputs::COMPONENTS;
        super::rounds::tile_groups(F::Outputs::LEN + F::Inputs::LEN, components)
    };
    Call {
        isa,
        operands,
        outputs: F::Outputs::LEN,
        tile_groups,
        paths: const { paths::<F>() },
        formula,
    }
}

impl<F: Formula> Compiled for F {
    unsafe fn run(&self, isa: Isa, round: &Round) {
        // SAFETY: the contract is the same.
        dispatch!(isa, L => unsafe { by_path::<F, L>(*self, round) })
    }
}

/// # Safety
/// As for [`Compiled::run`].
#[inline(always)]
unsafe fn by_path<F: Formula, L: Shuffles>(formula: F, round: &Round) {
    let path = round.paths & paths::<F>();
    // SAFETY: the ports suit each path that the round allows, and packed ones are packed.
    unsafe {
        if const { paths::<F>() & BLOCKS != 0 && L::WIDTH == BLOCK } && path & BLOCKS != 0 {
            over_groups::<F, L, BLOCKS, UNPACKED>(formula, round);
        } else if const { paths::<F>() & ARRAYS != 0 && L::WIDTH == BLOCK } && path & ARRAYS != 0 {
            over_groups::<F, L, ARRAYS, UNPACKED>(formula, round);
        } else if const { paths::<F>() & PACKED == 0 } || path & PLANAR != 0 {
            over_groups::<F, L, PLANAR, UNPACKED>(formula, round);
        } else if const { (F::Outputs::SIZES | F::Inputs::SIZES) & 1 << 3 == 0 } {
            over_groups::<F, L, PACKED, EVEN_ODD>(formula, round);
        } else {
            over_groups::<F, L, PACKED, IN_ORDER>(formula, round);
        }
    }
}

/// # Safety
/// As for [`Compiled::run`], with ports that suit the path and have the packing.
#[inline(always)]
unsafe fn over_groups<F: Formula, L: Shuffles, const PATH: Paths, const PACKING: Packing>(
    formula: F,
    round: &Round,
) {
    let &Round { ports, groups, site, .. } = round;
    // SAFETY: the ports come in this order, with these types.
    let (mut outputs, mut inputs) = unsafe {
        (F::Outputs::streams::<PATH>(ports), F::Inputs::streams::<PATH>(ports.add(F::Outputs::LEN)))
    };
    let in_pairs =
        const { F::TUNING.in_pairs && L::WIDTH == BLOCK && cfg!(target_arch = "x86_64") };
    let mut group = 0;
    while group < groups {
        let site = Site { column: site.column + group * BLOCK, ..site };
        if const { F::TUNING.in_pairs && L::WIDTH == BLOCK && cfg!(target_arch = "x86_64") } {
            let pair =
                Pair { group: Part::<L, PACKING>::from_lane(0), has_next: group + 1 < groups };
            // SAFETY: both groups are in the round.
            unsafe {
                F::Outputs::store(pair, outputs, formula.apply(site, F::Inputs::load(pair, inputs)))
            };
        } else {
            for lane in lane_starts::<L>(BLOCK) {
                let (part, site) = (
                    Part::<L, PACKING>::from_lane(lane),
                    Site { column: site.column + lane, ..site },
                );
                // SAFETY: the lanes are within a group of the round.
                unsafe {
                    F::Outputs::store(
                        part,
                        outputs,
                        formula.apply(site, F::Inputs::load(part, inputs)),
                    )
                };
            }
        }
        let done = 1 + usize::from(in_pairs);
        (outputs, inputs) = (F::Outputs::after(outputs, done), F::Inputs::after(inputs, done));
        group += done;
    }
}

/// `And(a, And(b, ()))` as a value or a pattern, or after `type` as a type.
macro_rules! list {
    (type) => { () };
    (type $first:ty $(, $rest:ty)*) => { $crate::run::formula::And<$first, $crate::run::formula::list!(type $($rest),*)> };
    () => { () };
    ($first:ident $(, $rest:ident)*) => { $crate::run::formula::And($first, $crate::run::formula::list!($($rest),*)) };
}
pub(crate) use list;

/// Declares a [`Formula`] and hands it to the loop in the module `$over`.
macro_rules! formula {
    (
        $over:ident, $isa:expr, $([$($tuning:ident),+])? ($($out:ident: $Out:ty),+) =
        ($($in:ident: $In:ty),* $(; $($option:ident: $Option:ty),+)?) $(at $site:ident)? => $value:expr
    ) => {{
        use $crate::run::formula::{And, Formula, LanesOf, Operands, Site, Tuning, list};

        #[derive(Clone, Copy)]
        struct Declared<'a>(core::marker::PhantomData<&'a ()> $($(, $Option)+)?);

        #[allow(unused_parens, clippy::needless_update, clippy::double_parens)]
        impl Formula for Declared<'_> {
            type Outputs = list!(type $($Out),+);
            type Inputs = list!(type $($In),*);
            const TUNING: Tuning = Tuning { $($($tuning: true,)+)? ..Tuning::PLAIN };

            #[inline(always)]
            fn apply<L: $crate::simd::Lanes>(self, _site: Site, inputs: LanesOf<Self::Inputs, L>) -> LanesOf<Self::Outputs, L> {
                let (list!($($in),*), Self(_ $($(, $option)+)?)) = (inputs, self);
                $(let $site = _site;)?
                let ($($out),+) = $value;
                list!($($out),+)
            }
        }

        /// Not generic, so that the formula is compiled here and not in each user's crate.
        #[inline(never)]
        fn run<'a>(isa: $crate::simd::Isa, operands: &Operands<'_, Declared<'a>>, formula: Declared<'a>) -> $crate::Result<()> {
            $crate::run::$over::run(isa, operands, formula)
        }

        $(let mut $out = $out; let $out = $crate::run::$over::output(&mut $out); let $out = (&$out).into();)+
        $(let $in = $crate::run::$over::input(&$in); let $in = (&$in).into();)*
        run($isa, &And(list!($($out),+), list!($($in),*)), Declared(core::marker::PhantomData $($(, $option)+)?))
    }};
}
pub(crate) use formula;
