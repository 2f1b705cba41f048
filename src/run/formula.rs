//! A formula, and the loop over whole groups of eight that it is compiled into.

use super::list::{Operands, Values};
use super::operand::{ARRAYS, BLOCKS, Operand, PACKED, PLANAR, Paths};
use super::rounds::{Call, Compiled, Round, tile_groups};
use super::stream::{EVEN_ODD, IN_ORDER, Packing, Pair, Part, UNPACKED};
use crate::simd::{BLOCK, Isa, Lanes, Shuffles, dispatch, lane_starts};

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

/// With this many components, a loop over separate arrays runs out of address registers.
const CROWDED: usize = 12;

/// The paths that a formula is compiled for.
pub(super) const fn paths<F: Formula>() -> Paths {
    let packable = (F::Outputs::SIZES | F::Inputs::SIZES) >> 5 == 0;
    let crowded = F::Outputs::COMPONENTS + F::Inputs::COMPONENTS >= CROWDED;
    let more = BLOCKS | if crowded { ARRAYS } else { 0 } | if packable { PACKED } else { 0 };
    PLANAR | if F::TUNING.each_layout { more } else { 0 }
}

/// A formula with its operands, as the loops take it.
#[inline(always)]
pub(super) fn call<'a, O: Values, I: Values>(
    isa: Isa,
    operands: &'a Operands<'_, O, I>,
    formula: &'a dyn Compiled,
    paths: Paths,
) -> Call<'a> {
    let len = O::LEN + I::LEN;
    // SAFETY: the lists are `repr(C)`, and each item is a transparent operand.
    let operands = unsafe {
        core::slice::from_raw_parts(core::ptr::from_ref(operands).cast::<Operand<'a>>(), len)
    };
    let tile_groups = const { tile_groups(O::LEN + I::LEN, O::COMPONENTS + I::COMPONENTS) };
    Call { isa, operands, outputs: O::LEN, tile_groups, paths, formula }
}

impl<F: Formula> Compiled for F {
    unsafe fn run(&self, isa: Isa, rounds: &[Round], paths: Paths) {
        // SAFETY: the contract is the same.
        dispatch!(isa, L => unsafe { by_path::<F, L>(self, rounds, paths) })
    }
}

/// # Safety
/// As for [`Compiled::run`].
#[inline(always)]
unsafe fn by_path<F: Formula, L: Shuffles>(formula: &F, rounds: &[Round], allowed: Paths) {
    let (formula, path) = (*formula, allowed & paths::<F>());
    // SAFETY: the ports suit each path that is allowed, and packed ones are packed.
    unsafe {
        if const { paths::<F>() & BLOCKS != 0 && L::WIDTH == BLOCK } && path & BLOCKS != 0 {
            over_rounds::<F, L, BLOCKS, UNPACKED>(formula, rounds);
        } else if const { paths::<F>() & ARRAYS != 0 && L::WIDTH == BLOCK } && path & ARRAYS != 0 {
            over_rounds::<F, L, ARRAYS, UNPACKED>(formula, rounds);
        } else if const { paths::<F>() & PACKED == 0 } || path & PLANAR != 0 {
            over_rounds::<F, L, PLANAR, UNPACKED>(formula, rounds);
        } else if const { (F::Outputs::SIZES | F::Inputs::SIZES) & 1 << 3 == 0 } {
            over_rounds::<F, L, PACKED, EVEN_ODD>(formula, rounds);
        } else {
            over_rounds::<F, L, PACKED, IN_ORDER>(formula, rounds);
        }
    }
}

/// # Safety
/// As for [`Compiled::run`], with ports that suit the path and have the packing.
#[inline(always)]
unsafe fn over_rounds<F: Formula, L: Shuffles, const PATH: Paths, const PACKING: Packing>(
    formula: F,
    rounds: &[Round],
) {
    for round in rounds {
        // SAFETY: the contract is the same.
        unsafe { over_groups::<F, L, PATH, PACKING>(formula, round) }
    }
}

/// # Safety
/// As for [`over_rounds`].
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

/// Declares a [`Formula`] and hands it to the loop in the module `$over`.
macro_rules! formula {
    (
        $over:ident, $isa:expr, $([$($tuning:ident),+])? ($($out:ident: $Out:ty),+) =
        ($($in:ident: $In:ty),* $(; $($option:ident: $Option:ty),+)?) $(at $site:ident)? => $value:expr
    ) => {{
        use $crate::run::formula::{Formula, LanesOf, Site, Tuning};
        use $crate::run::list::{And, list};
        use $crate::run::$over::{self as over, Arguments};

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
        fn run<'a>(isa: $crate::simd::Isa, arguments: &Arguments<'_, Declared<'a>>, formula: Declared<'a>) -> $crate::Result<()> {
            over::run(isa, arguments, formula)
        }

        $(let (mut $out, mut view) = ($out, None); let $out = over::output(&mut $out, &mut view).into();)+
        $(let mut view = None; let $in = over::input(&$in, &mut view).into();)*
        run($isa, &And(list!($($out),+), list!($($in),*)), Declared(core::marker::PhantomData $($(, $option)+)?))
    }};
}
pub(crate) use formula;
