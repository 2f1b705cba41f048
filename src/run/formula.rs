//! A formula, and how it is declared.

use super::compiled::Position;
use super::list::{Values, Views};
use super::paths::{ANY_LAYOUT, ARRAYS, BLOCKS, PACKED, PACKED_WITH_TRIPLES, Paths};
use crate::simd::FloatLanes;

/// A function from lanes of inputs to lanes of outputs. [`elements!`](super::elements!) and
/// [`grids!`](super::grids!) declare one.
pub trait Formula: Copy {
    type Outputs: Values;
    type Inputs: Values;
    /// What one stage hands to the other. Most formulas have one stage, which gives the outputs.
    type Middle: Values;
    const TUNING: Tuning = Tuning::PLAIN;
    /// A formula that finds data of its own by its position works on at most a block at a time, unless
    /// its tuning says otherwise.
    const TAKES_SIXTEEN_LANES: bool = true;

    fn start<L: FloatLanes>(
        self,
        position: Position,
        inputs: LanesOf<Self::Inputs, L>,
    ) -> LanesOf<Self::Middle, L>;
    fn finish<L: FloatLanes>(middle: LanesOf<Self::Middle, L>) -> LanesOf<Self::Outputs, L>;

    #[inline(always)]
    fn apply<L: FloatLanes>(
        self,
        position: Position,
        inputs: LanesOf<Self::Inputs, L>,
    ) -> LanesOf<Self::Outputs, L> {
        Self::finish::<L>(self.start(position, inputs))
    }

    /// The same formula as a loop for doubles, unless it has only floats.
    #[cfg(feature = "doubles")]
    fn in_doubles(&self) -> Option<&dyn super::compiled::DoubleLoop>;
}

pub type LanesOf<V, L> = <V as Values>::Lanes<L>;

/// The views that a formula is called with.
pub type ViewsOf<'a, F> = Views<'a, <F as Formula>::Outputs, <F as Formula>::Inputs>;

/// Optional ways to make one formula quicker, each at the cost of more code.
pub struct Tuning {
    /// Adds a loop for blocks, for separate arrays and for packed values, which pays where the
    /// formula is cheap and common. The lanes may then be in any order, so it cannot use its position.
    pub each_layout: bool,
    /// On AVX2 and AVX-512, takes two steps at a time, which pays where the formula waits on its own latency.
    pub in_pairs: bool,
    /// On AVX2 and AVX-512, runs the second stage a step behind the first. That hides latency with fewer
    /// registers, if little has to be kept between the stages.
    pub staged: bool,
    /// Says that a formula which uses its position can work on two blocks at a time.
    pub two_blocks: bool,
}

impl Tuning {
    pub const PLAIN: Self =
        Self { each_layout: false, in_pairs: false, staged: false, two_blocks: false };
}

/// The paths that a formula is compiled for.
pub(super) const fn compiled_paths<F: Formula>() -> Paths {
    let sizes = F::Outputs::SIZES | F::Inputs::SIZES;
    let (has_matrices, has_triples) = (sizes >> 5 != 0, sizes & 1 << 3 != 0);
    match (F::TUNING.each_layout, has_matrices, has_triples) {
        (false, ..) => ANY_LAYOUT,
        (_, true, _) => ANY_LAYOUT | BLOCKS,
        (_, _, true) => ANY_LAYOUT | BLOCKS | ARRAYS | PACKED_WITH_TRIPLES,
        _ => ANY_LAYOUT | BLOCKS | ARRAYS | PACKED,
    }
}

/// Declares a [`Formula`] and hands it to the loop in the module `$over`.
macro_rules! formula {
    (@listed $value:expr, ($($name:ident),+) $($unused:tt)?) => {{
        let ($($name),+) = $value;
        list!($($name),+)
    }};
    (@because_of $position:ident, $tuning:expr) => {{
        assert!(!$tuning.each_layout, "the loops for each layout keep no position");
        $tuning.two_blocks
    }};
    (@double_loop floats $formula:ident) => { None };
    (@double_loop both $formula:ident) => { Some($formula) };
    (@only_for floats $item:item) => {};
    (@only_for both $item:item) => { $item };
    (@second_stage $middle:expr, ($($out:ident),+)) => { $middle };
    (@second_stage $middle:expr, ($($out:ident),+) ($($kept:ident),+) => $last:expr) => {{
        let list!($($kept),+) = $middle;
        $crate::run::formula::formula!(@listed $last, ($($out),+))
    }};
    (@finish ($($out:ident: $Out:ty),+)) => {
        $crate::run::formula::formula!(@finish ($($out: $Out),+) ($($out: $Out),+) => ($($out),+));
    };
    (@finish ($($out:ident: $Out:ty),+) ($($kept:ident: $Kept:ty),+) => $last:expr) => {
        type Middle = list!(type $($Kept),+);

        #[inline(always)]
        fn finish<L: $crate::simd::FloatLanes>(list!($($kept),+): LanesOf<Self::Middle, L>) -> LanesOf<Self::Outputs, L> {
            $crate::run::formula::formula!(@listed $last, ($($out),+))
        }
    };
    (
        $over:ident, $precisions:ident, $isa:expr, $([$($tuning:ident),+])? ($($out:ident: $Out:ty),+) =
        ($($in:ident: $In:ty),* $(; $($option:ident: $Option:ty),+)?) $(at $position:ident)? => $value:expr
        $(; then ($($kept:ident: $Kept:ty),+) => $last:expr)?
    ) => {{
        use $crate::run::compiled::Position;
        use $crate::run::formula::{Formula, LanesOf, Tuning};
        use $crate::run::list::{And, list};
        use $crate::run::short_call::ShortCall;
        use $crate::run::$over::{self as over, Arguments};

        #[derive(Clone, Copy)]
        struct Declared<'a>(core::marker::PhantomData<&'a ()> $($(, $Option)+)?);

        #[allow(unused_parens, clippy::needless_update, clippy::double_parens)]
        impl Formula for Declared<'_> {
            type Outputs = list!(type $($Out),+);
            type Inputs = list!(type $($In),*);
            $crate::run::formula::formula!(@finish ($($out: $Out),+) $(($($kept: $Kept),+) => $last)?);
            const TUNING: Tuning = Tuning { $($($tuning: true,)+)? ..Tuning::PLAIN };
            $(const TAKES_SIXTEEN_LANES: bool = $crate::run::formula::formula!(@because_of $position, Self::TUNING);)?

            #[inline(always)]
            fn start<L: $crate::simd::FloatLanes>(self, _position: Position, inputs: LanesOf<Self::Inputs, L>) -> LanesOf<Self::Middle, L> {
                let (list!($($in),*), Self(_ $($(, $option)+)?)) = (inputs, self);
                $(let $position = _position;)?
                $crate::run::formula::formula!(@listed $value, $(($($kept),+))? ($($out),+))
            }

            #[cfg(feature = "doubles")]
            fn in_doubles(&self) -> Option<&dyn $crate::run::compiled::DoubleLoop> {
                $crate::run::formula::formula!(@double_loop $precisions self)
            }
        }

        $crate::run::formula::formula! {
            @only_for $precisions
            #[cfg(feature = "doubles")]
            #[allow(unused_parens, clippy::double_parens)]
            impl $crate::run::in_doubles::DoubleFormula for Declared<'_> {
                #[inline(always)]
                fn apply_to_doubles<L: $crate::simd::DoubleRows>(self, _position: Position, inputs: LanesOf<Self::Inputs, L>) -> LanesOf<Self::Outputs, L> {
                    let (list!($($in),*), Self(_ $($(, $option)+)?)) = (inputs, self);
                    $(let $position = _position;)?
                    let middle = $crate::run::formula::formula!(@listed $value, $(($($kept),+))? ($($out),+));
                    $crate::run::formula::formula!(@second_stage middle, ($($out),+) $(($($kept),+) => $last)?)
                }
            }
        }

        /// Not generic, so that the formula is compiled here and not in each user's crate.
        #[inline(never)]
        fn run<'a>(isa: $crate::simd::Isa, arguments: Arguments<'_, Declared<'a>>, formula: &Declared<'a>) -> $crate::Result<()> {
            over::run(isa, arguments, formula)
        }

        #[inline(never)]
        fn run_short<'a>(isa: $crate::simd::Isa, call: &ShortCall<'_, Declared<'a>>) {
            call.run(isa)
        }

        $(
            // Moving a view would copy it, so only what is not one yet is made mutable.
            let (mut given, mut view);
            let $out = match over::as_output(&$out) {
                Some(ready) => ready,
                None => {
                    (given, view) = ($out, None);
                    over::output(&mut given, &mut view)
                }
            }
            .into();
        )+
        $(let mut view = None; let $in = over::input(&$in, &mut view).into();)*
        let views = And(list!($($out),+), list!($($in),*));
        let (isa, formula) = ($isa, Declared(core::marker::PhantomData $($(, $option)+)?));
        match over::check::<Declared<'_>>(&views) {
            Ok(arguments) => match over::as_short_call(&arguments, formula) {
                Some(call) => {
                    run_short(isa, &call);
                    Ok(())
                }
                None => run(isa, arguments, &formula),
            },
            Err(error) => Err(error),
        }
    }};
}
pub(crate) use formula;
