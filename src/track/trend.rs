//! Smoothing keys whose windows are incomplete, or turn too far for a plain average.
//!
//! If part of a window is missing, the remaining keys lie to one side, and on a turning track their
//! average is biased to that side. So the turn is removed first:
//!
//! 1. The rate of turn around the key is estimated from pairs of keys. Adjacent pairs come first,
//!    since those cannot be confused by a full turn. Pairs further apart then refine it, since
//!    noise disturbs them less.
//! 2. Each key of the window is carried along that steady turn to the time of the window's centre.
//! 3. The carried keys are averaged by the chosen method.
//!
//! On a steady turn all the carried keys are equal, so the turn comes out unchanged. Otherwise this
//! is close to fitting a line to the keys that are there.
//!
//! Such keys come in runs, so each lane works on one of a few adjacent results.

use super::precision::Precision;
use super::window::{CHUNK, Reading, TermReader, WindowedTrack};
use crate::kernel::average::{self, Averaged, Fold, Set, Settings, Sums};
use crate::kernel::exponential::{exp, logs_of_products, short_log};
use crate::kernel::{Quaternion, Vector};
use crate::math;
use crate::simd::{BLOCK, Isa, Lanes, dispatch_moves, each, inlined, lane_starts};
use crate::{AverageMethod, AverageOptions};
use core::ops::Range;

/// Each refinement of the rate uses pairs this many times as far apart as the one before.
const LAG_GROWTH: usize = 8;
/// The time from the first result to each of them, in keys.
const OFFSETS: [f64; BLOCK] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];

/// `N` numbers for each of a block of results.
pub type Columns<S, const N: usize> = [[S; BLOCK]; N];

/// Up to a block of adjacent results that are to be smoothed.
pub struct Request<'a, S> {
    pub windowed: &'a WindowedTrack<'a>,
    pub results: Range<usize>,
    pub settings: Settings,
    pub references: Option<Columns<S, 4>>,
}

/// A precision that smoothing is compiled for.
pub trait Smoothing: Precision {
    /// The x, y, z, w and doubt of each result. The rotation may have either sign.
    fn smooth_along_turn(isa: Isa, request: &Request<'_, Self>) -> Columns<Self, 5>;
}

impl Smoothing for f32 {
    #[inline(never)]
    fn smooth_along_turn(isa: Isa, request: &Request<'_, f32>) -> Columns<f32, 5> {
        // Few keys come this way, so it is compiled only for two back ends, which give the same bits.
        dispatch_moves!(isa, L => smooth_in_lanes::<L>(request))
    }
}

#[cfg(feature = "doubles")]
impl Smoothing for f64 {
    #[inline(never)]
    fn smooth_along_turn(isa: Isa, request: &Request<'_, f64>) -> Columns<f64, 5> {
        // On eight lanes, the members and the median's temporaries would not fit a fiber's stack.
        crate::simd::dispatch_double_rows!(isa.within_eight_lanes(), L => smooth_in_lanes::<L>(request))
    }
}

#[inline(always)]
fn smooth_in_lanes<L: Lanes<Scalar: Precision>>(
    request: &Request<'_, L::Scalar>,
) -> Columns<L::Scalar, 5> {
    let &Request { windowed, ref results, settings, ref references } = request;
    let mut columns = [[Lanes::zero(); BLOCK]; 5];
    let mut set = Neighbourhood::<L> {
        reader: TermReader::new(windowed, results.clone()),
        lane: 0,
        rate: Vector::zero(),
        form: Form::CarriedKeys,
        chunks: 0,
        is_loaded: false,
        members: [Quaternion::identity(); CHUNK],
    };
    for lane in lane_starts::<L>(results.end - results.start) {
        set.lane = lane;
        set.find_rate(windowed.reach, settings.method == AverageMethod::Median);
        set.start(Reading::Keys, Form::CarriedKeys);
        #[allow(clippy::manual_map, reason = "a closure might not be inlined")]
        let reference = match references {
            Some(all) => Some(Quaternion::from_array(each!(4, |c| L::load(&all[c][lane..])))),
            None => None,
        };
        let Averaged { rotation, doubt, .. } = set.average(settings, reference);
        let [x, y, z, w] = rotation.normalize().to_array();
        for c in 0..5 {
            [x, y, z, w, doubt][c].store(&mut columns[c][lane..]);
        }
    }
    columns
}

/// What the members of a [`Neighbourhood`] are.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// The keys, carried at the rate to the centre of the window.
    CarriedKeys,
    /// How far the turn between each pair of keys is from the rate, as a half-angle vector per key.
    /// It is in the member's vector part.
    RateErrors,
    /// The rotations of those errors.
    ErrorRotations,
}

/// A set for the result in each lane. Its members are worked out a chunk at a time, as they are needed.
struct Neighbourhood<'a, L: Lanes> {
    reader: TermReader<'a, L::Scalar>,
    /// The result in the first lane, counted from the first of the request.
    lane: usize,
    /// The half-angle vector of the world-frame turn from one key to the next.
    rate: Vector<L>,
    form: Form,
    chunks: usize,
    /// Whether `members` holds the whole set, so that an iteration need not make them again.
    is_loaded: bool,
    members: [Quaternion<L>; CHUNK],
}

impl<L: Lanes<Scalar: Precision>> Neighbourhood<'_, L> {
    #[inline(always)]
    fn start(&mut self, reading: Reading, form: Form) {
        (self.chunks, self.form, self.is_loaded) = (self.reader.start(reading), form, false);
    }

    /// Estimates the rate, for a window that reaches `reach` keys to each side.
    #[inline(always)]
    fn find_rate(&mut self, reach: usize, by_median: bool) {
        let (mut lag, longest_lag) = (1, (reach / 2).max(1));
        self.rate = Vector::zero();
        self.refine_rate(lag, reach, by_median);
        loop {
            lag = longest_lag.min(lag * LAG_GROWTH);
            self.refine_rate(lag, reach, by_median);
            if lag == longest_lag {
                return;
            }
        }
    }

    /// Corrects the rate by the average of its errors over pairs of keys that are `lag` apart. A lane
    /// that has no such pair keeps its rate.
    #[inline(always)]
    fn refine_rate(&mut self, lag: usize, reach: usize, by_median: bool) {
        L::out_of_line(
            #[inline(always)]
            move || {
                let error = if by_median {
                    // A median needs more keys than half a window has, so that good pairs outvote a spike's.
                    self.start(Reading::Turns { lag, reach: 2 * reach }, Form::ErrorRotations);
                    let settings = AverageOptions::from(AverageMethod::Median).unchecked_settings();
                    let median = self.average(settings, None).rotation;
                    short_log(median).keep_if(median.w.eq(median.w))
                } else {
                    self.start(Reading::Turns { lag, reach }, Form::RateErrors);
                    let Sums { terms, weight } = self.sum(
                        #[inline(always)]
                        |sums, error: Quaternion<L>, weight| {
                            error.v.mul_add(weight, Vector::from_array(sums)).to_array()
                        },
                    );
                    Vector::from_array(terms) * math::rate(weight)
                };
                self.rate = self.rate + error;
            },
        );
    }

    /// It is out of line, so that the rate and the result share one copy of all the methods.
    #[inline(always)]
    fn average(&mut self, settings: Settings, reference: Option<Quaternion<L>>) -> Averaged<L> {
        L::out_of_line(
            #[inline(always)]
            move || average::average(self, settings, reference),
        )
    }

    /// Reads a chunk, and makes its members.
    #[inline(always)]
    fn load(&mut self, chunk: usize) {
        L::out_of_line(
            #[inline(always)]
            move || {
                self.reader.read(chunk);
                self.is_loaded = self.chunks == 1;
                if self.form == Form::CarriedKeys { self.carry_keys() } else { self.find_errors() }
            },
        );
    }

    #[inline(always)]
    fn carry_keys(&mut self) {
        let offsets: [L::Scalar; BLOCK] = each!(BLOCK, |result| Lanes::constant(OFFSETS[result]));
        let (terms, offsets) = (self.reader.terms(), L::load(&offsets[self.lane..]));
        for place in 0..terms.len() {
            let term = &terms[place];
            self.members[place] =
                exp(self.rate * (offsets + term.steps)) * in_every_lane(term.rotation);
        }
    }

    #[inline(always)]
    fn find_errors(&mut self) {
        // Nearly all pairs are equally far apart, and so are expected to make the same turn.
        let (mut steps, mut per_step, mut expected) =
            (Lanes::zero(), L::zero(), Quaternion::identity());
        let terms = self.reader.terms();
        for place in 0..terms.len() {
            let term = &terms[place];
            if !term.steps.eq(steps) {
                steps = term.steps;
                (per_step, expected) = (L::splat(steps.recip()), exp(self.rate * L::splat(steps)));
            }
            let [excess] =
                logs_of_products([in_every_lane(term.rotation).mul_conjugate(expected)], 1.0);
            let error = excess * per_step;
            self.members[place] = match self.form {
                Form::ErrorRotations => exp(error),
                _ => Quaternion::new(error, L::zero()),
            };
        }
    }

    /// Adds up `sum_of(self, total of the earlier chunks)` over all chunks.
    #[inline(always)]
    fn in_chunks<const K: usize>(
        &mut self,
        sum_of: impl Fn(&Self, [L; K]) -> Sums<L, K>,
    ) -> Sums<L, K> {
        let (mut totals, mut excess) = (Sums::zero(), Sums::zero());
        for chunk in 0..self.chunks {
            if !self.is_loaded {
                self.load(chunk);
            }
            totals.add_compensated(&mut excess, sum_of(self, totals.terms));
        }
        totals
    }

    #[inline(always)]
    fn fold_chunk<const K: usize>(&self, fold: &impl Fold<L, Quaternion<L>, K>) -> Sums<L, K> {
        let terms = self.reader.terms();
        fold.over(
            terms.len(),
            #[inline(always)]
            |place| (self.members[place], L::load(&terms[place].weights[self.lane..])),
        )
    }
}

#[inline(always)]
fn in_every_lane<L: Lanes<Scalar: Precision>>(rotation: Quaternion<L::Scalar>) -> Quaternion<L> {
    Quaternion::from_array(each!(4, |c| L::splat(rotation.to_array()[c])))
}

impl<L: Lanes<Scalar: Precision>> Set<L, Quaternion<L>> for Neighbourhood<'_, L> {
    #[inline(always)]
    fn fold<const K: usize>(&mut self, fold: impl Fold<L, Quaternion<L>, K>) -> Sums<L, K> {
        self.in_chunks(
            #[inline(always)]
            |set, _| set.fold_chunk(&fold),
        )
    }

    #[inline(always)]
    fn sum_in_order<const K: usize>(
        &mut self,
        add: impl Fn([L; K], [L; K], Quaternion<L>, L) -> [L; K],
    ) -> Sums<L, K> {
        self.in_chunks(
            #[inline(always)]
            |set, earlier: [L; K]| {
                set.fold_chunk(&inlined(
                    #[inline(always)]
                    |sums: [L; K], member: Quaternion<L>, weight: L| {
                        add(sums, each!(K, |k| earlier[k] + sums[k]), member, weight)
                    },
                ))
            },
        )
    }
}
