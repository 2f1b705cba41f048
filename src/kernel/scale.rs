//! Curves through scales, axis by axis.
//!
//! If both keys of a segment are positive, it is interpolated in logarithms, so that growth is
//! steady and never reaches zero. Otherwise the values themselves are interpolated.
//!
//! Next to a key that is near zero, a Catmull-Rom slope taken from one segment is a poor guide to
//! the other, and would throw the curve far beyond its keys. There the slope is limited so that the
//! curve stays between them.

use super::Vector;
use super::cubic::{Basis, Neighbours, Place, Side};
use crate::math;
use crate::math::rate;
use crate::simd::{Lanes, each};

/// A segment with a key at or below this is not interpolated in logarithms.
const LEAST: f64 = 1e-15;
/// A key is near zero if its neighbour is over this many times as large, or has another sign.
const STEEP_RATIO: f64 = 16.0;
/// The limit on a tangent in logarithms, measured over the longer of a key's two segments. Very
/// unevenly spaced keys would give more, and overflow. At this limit the curve can stray from its
/// keys by a factor of 16.
const STEEPEST_TANGENT: f64 = 11.0;

/// What the velocities of scales measure.
#[derive(Clone, Copy, PartialEq)]
pub enum Rates {
    /// The rate of the logarithm of the size, which is 0 for a scale of 0.
    Relative,
    Plain,
}

/// One axis of a scale, from one key to the next. `step` and the tangents are in the segment's "own
/// units": logarithms where `in_log` is set, and plain values elsewhere.
#[derive(Clone, Copy)]
struct AxisSegment<L: Lanes> {
    keys: [L; 2],
    step: L,
    in_log: L::Mask,
    steep: L::Mask,
}

impl<L: Lanes> AxisSegment<L> {
    #[inline(always)]
    fn new(a: L, b: L) -> Self {
        let (in_log, ratio) = (a.min(b).gt(L::constant(LEAST)), b / a);
        let gentle = L::constant(1.0 / STEEP_RATIO).le(ratio) & ratio.le(L::constant(STEEP_RATIO));
        Self {
            keys: [a, b],
            step: L::select(in_log, math::ln_of_ratio(b, a), b - a),
            in_log,
            steep: !gentle,
        }
    }

    #[inline(always)]
    fn offset(start: L, offset: L, in_log: L::Mask) -> L {
        L::select(in_log, start * math::exp(offset.keep_if(in_log)), start + offset)
    }

    /// Converts a velocity at `value` to the segment's own units.
    #[inline(always)]
    fn own_rate(self, velocity: L, value: L, rates: Rates) -> L {
        match rates {
            Rates::Relative => L::select(self.in_log, velocity, velocity * value),
            Rates::Plain => L::select(self.in_log, velocity / value, velocity),
        }
    }

    /// The inverse of [`Self::own_rate`].
    #[inline(always)]
    fn velocity(self, change: L, value: L, rates: Rates) -> L {
        match rates {
            Rates::Relative => L::select(self.in_log, change, change * rate(value)),
            Rates::Plain => L::select(self.in_log, change * value, change),
        }
    }

    /// Catmull-Rom's tangent at `key`, which it shares with `neighbour`.
    #[inline(always)]
    fn tangent(self, neighbour: Self, key: L, side: Side<L>, monotone: bool) -> L {
        let plain = neighbour.velocity(neighbour.step, key, Rates::Plain);
        let theirs = L::select(
            self.in_log & neighbour.in_log,
            neighbour.step,
            self.own_rate(plain, key, Rates::Plain),
        );
        let limited = side.monotone_tangent(theirs, self.step);
        if monotone {
            return limited;
        }
        let free = side.tangent(theirs, self.step);
        let most = side.share_of_longer() * L::constant(STEEPEST_TANGENT);
        let free = L::select(self.in_log, (-most).max(most.min(free)), free);
        L::select(self.steep | neighbour.steep, limited, free)
    }

    /// (value, velocity), from tangents in the segment's own units.
    #[inline(always)]
    fn cubic(self, [start, end]: [L; 2], place: Place<L>, rates: Rates) -> (L, L) {
        let shape = [self.step, start, end];
        let value = Self::offset(self.keys[0], Basis::value(place.t).number(shape), self.in_log);
        let change = Basis::slope(place.t).number(shape) * rate(place.duration);
        (value, self.velocity(change, value, rates))
    }
}

/// Applies `axis` to the x, y and z components in turn, and gathers its (value, velocity) results.
#[inline(always)]
fn by_axis<L: Lanes, const N: usize>(
    vectors: [Vector<L>; N],
    axis: impl Fn([L; N]) -> (L, L),
) -> (Vector<L>, Vector<L>) {
    let (mut values, mut velocities) = ([L::zero(); 3], [L::zero(); 3]);
    for i in 0..3 {
        let mut numbers = [L::zero(); N];
        for n in 0..N {
            numbers[n] = vectors[n].to_array()[i];
        }
        (values[i], velocities[i]) = axis(numbers);
    }
    (Vector::from_array(values), Vector::from_array(velocities))
}

/// (value, relative velocity) at a steady rate between two keys.
#[inline(always)]
pub fn linear<L: Lanes>(keys: [Vector<L>; 2], place: Place<L>) -> (Vector<L>, Vector<L>) {
    by_axis(
        keys,
        #[inline(always)]
        move |[a, b]| {
            let own = AxisSegment::new(a, b);
            let value = AxisSegment::offset(a, own.step * place.t, own.in_log);
            (value, own.velocity(own.step * rate(place.duration), value, Rates::Relative))
        },
    )
}

/// (value, velocity) between two keys with the given velocities.
#[inline(always)]
pub fn hermite<L: Lanes>(
    [a, b]: [Vector<L>; 2],
    [start, end]: [Vector<L>; 2],
    place: Place<L>,
    rates: Rates,
) -> (Vector<L>, Vector<L>) {
    by_axis(
        [a, b, start, end],
        #[inline(always)]
        move |[a, b, start, end]| {
            let own = AxisSegment::new(a, b);
            let tangents =
                each!(2, |i| own.own_rate([start, end][i], own.keys[i], rates) * place.duration);
            own.cubic(tangents, place, rates)
        },
    )
}

/// (value, relative velocity) between the middle two of four keys. If `monotone`, the curve always
/// stays between those two keys.
#[inline(always)]
pub fn catmull_rom<L: Lanes>(
    keys: [Vector<L>; 4],
    neighbours: Neighbours<L>,
    place: Place<L>,
    monotone: bool,
) -> (Vector<L>, Vector<L>) {
    by_axis(
        keys,
        #[inline(always)]
        move |[p0, p1, p2, p3]| {
            let own = AxisSegment::new(p1, p2);
            let start = own.tangent(AxisSegment::new(p0, p1), p1, neighbours.start, monotone);
            let end = own.tangent(AxisSegment::new(p2, p3), p2, neighbours.end, monotone);
            own.cubic([start, end], place, Rates::Relative)
        },
    )
}

/// The plain velocity that [`catmull_rom`] has at the middle one of three keys, where a segment
/// of `duration` starts.
#[inline(always)]
pub fn key_velocity<L: Lanes>(keys: [Vector<L>; 3], side: Side<L>, duration: L) -> Vector<L> {
    let [before, key, after] = each!(3, |i| keys[i].to_array());
    Vector::from_array(each!(3, |i| {
        let own = AxisSegment::new(key[i], after[i]);
        let tangent = own.tangent(AxisSegment::new(before[i], key[i]), key[i], side, false);
        own.velocity(tangent * rate(duration), key[i], Rates::Plain)
    }))
}

/// Given keys `[from, to, start]`, applies to `start` the change from `from` to `to`: as a ratio if
/// all three are positive, and otherwise as a difference.
#[inline(always)]
pub fn continued<L: Lanes>(keys: [Vector<L>; 3]) -> Vector<L> {
    let [from, to, start] = each!(3, |i| keys[i].to_array());
    Vector::from_array(each!(3, |i| {
        let own = AxisSegment::new(from[i], to[i]);
        let in_log = own.in_log & start[i].gt(L::constant(LEAST));
        AxisSegment::offset(start[i], L::select(in_log, own.step, to[i] - from[i]), in_log)
    }))
}
