//! The steps of root motion for a batch of characters, with one in each lane.
//!
//! For each character, [`Carriers`] collects the two keys around the start of its step and the two
//! around the end. The lanes then interpolate both carriers and take their difference. A carrier
//! that has no such keys, as in a cooked clip or across a loop point, is worked out alone and
//! stored as two equal keys.

use super::heading;
use super::segment::{CarrierKey, CarrierSegment};
use crate::animation::clip::Clip;
use crate::animation::kernel::Placement;
use crate::animation::kernel::transform::lerp;
use crate::kernel::curve::SharedSlerp;
use crate::kernel::geometry::swing_twist;
use crate::kernel::{Quaternion, Vector};
use crate::run::tile;
use crate::simd::{BLOCK, Isa, Lanes, Mask, Quad, Shuffles, dispatch, each, lane_starts};
use crate::track::{Playhead, Span};
use crate::view::{Block, Group, TransformsMut};
use crate::{Kernels, Quat, Result, Vec3};

/// The most characters in a batch.
pub const BATCH: usize = 16;
pub const BATCH_GROUPS: usize = BATCH / BLOCK;

/// A [`CarrierSegment`] for each character.
#[derive(Clone, Copy)]
struct Segments {
    keys: [[CarrierKey; 2]; BATCH],
    /// A unit axis, and then 1 if the heading is the twist about it.
    twists: [Quad; BATCH],
    t: [f32; BATCH],
    closing: [f32; BATCH],
}

impl Segments {
    const NO_TWIST: Quad = Quad::from_array([1.0, 0.0, 0.0, 0.0]);

    #[inline(always)]
    fn set(
        &mut self,
        character: usize,
        CarrierSegment { keys, t, twist_axis, closing }: CarrierSegment<'_>,
    ) {
        (self.keys[character], self.t[character], self.closing[character]) = (*keys, t, closing);
        self.twists[character] =
            twist_axis.map_or(Self::NO_TWIST, |Vector { x, y, z }| [x, y, z, 1.0].into());
    }

    /// Sets a carrier that is already known, as two equal keys.
    #[inline(always)]
    fn hold(&mut self, character: usize, carrier: Placement<f32>) {
        let keys = &[carrier.into(); 2];
        self.set(character, CarrierSegment { keys, t: 0.0, twist_axis: None, closing: 0.0 });
    }

    #[inline(always)]
    fn carrier<L: Shuffles>(&self, first: usize) -> Placement<L> {
        let [a, b] = each!(2, |key| {
            let [rotation, [x, y, z, _]] = each!(2, |part| L::from_rows(
                #[inline(always)]
                |lane| self.keys[first + lane][key].0[part]
            ));
            Placement::rigid(Quaternion::from_array(rotation), Vector::new(x, y, z))
        });
        let (t, closing) = (L::load(&self.t[first..]), L::load(&self.closing[first..]));
        let mut rotation = SharedSlerp::new(t).between(a.rotation, b.rotation);
        let [x, y, z, twists] = L::from_rows(
            #[inline(always)]
            |lane| self.twists[first + lane],
        );
        let (up, twists, closes) =
            (Vector::new(x, y, z), twists.eq(L::one()), !closing.eq(L::zero()));
        if twists.any() {
            rotation = Quaternion::select(twists, swing_twist(rotation, up).1, rotation);
        }
        if closes.any() {
            rotation = Quaternion::select(closes, heading::about(up, closing) * rotation, rotation);
        }
        Placement::rigid(rotation, lerp(a.translation, b.translation, t))
    }
}

/// Where each character's step starts, and where it ends.
pub struct Carriers([Segments; 2]);

impl Carriers {
    /// A batch in which no character moves.
    #[inline(never)]
    pub fn new() -> Self {
        let still = Segments {
            keys: [[Placement::identity().into(); 2]; BATCH],
            twists: [Segments::NO_TWIST; BATCH],
            t: [0.0; BATCH],
            closing: [0.0; BATCH],
        };
        Self([still; 2])
    }

    /// Gives a character a step that is already known.
    #[inline(always)]
    pub fn hold(&mut self, character: usize, step: Placement<f32>) {
        self.0[0].hold(character, Placement::identity());
        self.0[1].hold(character, step);
    }

    /// Sets a character's step to that of a clip between two playheads. If the clip's translations
    /// are doubles, `precise` also receives the step in doubles.
    #[inline(always)]
    pub fn set(
        &mut self,
        kernels: Kernels,
        character: usize,
        (clip, between): (&Clip, &[Playhead; 2]),
        precise: &mut Option<Placement<f64>>,
    ) -> Result<()> {
        if let Some(travel) = clip.travel.as_ref().filter(|_| between[0].laps == between[1].laps)
            && let [Some(from), Some(to)] = each!(2, |end| travel.segment(between[end]))
        {
            self.0[0].set(character, from);
            self.0[1].set(character, to);
            return Ok(());
        }
        self.sample(kernels, character, (clip, between), precise)
    }

    /// The slow path of [`set`](Self::set), which samples the carrier and so suits any clip and any
    /// times.
    #[inline(never)]
    fn sample(
        &mut self,
        kernels: Kernels,
        character: usize,
        (clip, &between): (&Clip, &[Playhead; 2]),
        precise: &mut Option<Placement<f64>>,
    ) -> Result<()> {
        let carrier = |playhead| match &clip.travel {
            Some(travel) => travel.carrier(kernels, playhead),
            None => Ok(clip.cooked_carrier(kernels.isa, playhead)),
        };
        if let Some(travel) = clip.travel.as_ref().filter(|travel| travel.is_precise()) {
            let carrier = |playhead| travel.precise_carrier(kernels, playhead);
            self.hold(
                character,
                precise.insert(increment(between, &clip.span, &carrier)?).narrowed(),
            );
        } else if between[0].laps != between[1].laps {
            self.hold(character, increment(between, &clip.span, &carrier)?);
        } else {
            for end in 0..2 {
                self.0[end].hold(character, carrier(between[end])?);
            }
        }
        Ok(())
    }

    /// Writes the steps of the first `count` characters.
    pub fn steps(&self, isa: Isa, count: usize, out: &mut RigidGroups) {
        dispatch!(isa, L => self.fill::<L>(count, out));
    }

    #[inline(always)]
    fn fill<L: Shuffles>(&self, count: usize, out: &mut RigidGroups) {
        for first in lane_starts::<L>(count.min(BATCH)) {
            // A loop, so that the formula is compiled once.
            let mut ends = [Placement::identity(); 2];
            for end in 0..2 {
                ends[end] = self.0[end].carrier::<L>(first);
            }
            let step = ends[0].child_giving(ends[1]);
            let (group, lane) = (first / BLOCK, first % BLOCK);
            out.rotations[group].set::<L>(lane, step.rotation.normalize().positive());
            out.translations[group].set::<L>(lane, step.translation);
        }
    }
}

/// A rigid transform for each character of a batch.
#[derive(Default)]
pub struct RigidGroups {
    pub rotations: [Group<Quat>; BATCH_GROUPS],
    pub translations: [Group<Vec3>; BATCH_GROUPS],
}

impl RigidGroups {
    /// Writes the first `count` transforms to `out`, starting at its element `first`. Scales are
    /// set to 1.
    pub fn write(&self, isa: Isa, out: &TransformsMut<'_>, first: usize, count: usize) {
        let place = (0, first);
        tile::store(isa, &out.rotations, place, count, bytemuck::cast_slice(&self.rotations));
        tile::store(isa, &out.translations, place, count, bytemuck::cast_slice(&self.translations));
        if let Some(scales) = &out.scales {
            tile::store(isa, scales, place, count, &[Block::ONE; 3 * BATCH_GROUPS]);
        }
    }
}

/// Where the character is at `to`, seen from where it is at `from`. Across loop points, that is the
/// rest of the first lap, then any whole laps, and then the start of the last lap.
fn increment<L: Lanes>(
    [from, to]: [Playhead; 2],
    span: &Span,
    carrier: &dyn Fn(Playhead) -> Result<Placement<L>>,
) -> Result<Placement<L>> {
    let (start, end) = (carrier(from)?, carrier(to)?);
    let laps = (to.laps - from.laps) as i64;
    let mut step = start.child_giving(end);
    if laps != 0 {
        let (mut entry, mut exit) =
            (carrier(Playhead::within(span.start))?, carrier(Playhead::within(span.end))?);
        if laps < 0 {
            (entry, exit) = (exit, entry);
        }
        let whole_laps = repeated(entry.child_giving(exit), laps.unsigned_abs() - 1);
        step = start.child_giving(exit).compose(whole_laps).compose(entry.child_giving(end));
    }
    Ok(step.normalized().positive())
}

/// `step` composed with itself `times` times, by repeated squaring.
fn repeated<L: Lanes>(mut step: Placement<L>, mut times: u64) -> Placement<L> {
    let mut total = Placement::identity();
    while times > 0 {
        if times % 2 == 1 {
            total = total.compose(step);
        }
        step = step.compose(step).normalized();
        times /= 2;
    }
    total
}
