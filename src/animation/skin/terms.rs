//! The terms of each vertex's weighted sum, with a vertex in each lane. They come in two forms:
//!
//! - *Own joints*: in each slot, every vertex has a joint of its own, so entries are gathered.
//! - *Shared joints*: sixteen vertices have one list of the joints that any of them uses, and a
//!   weight for each, which may be 0. An entry is then broadcast, which is far cheaper.

use crate::animation::kernel::affine::Affine;
use crate::animation::run::influences::{InfluenceTile, MaskedList};
use crate::animation::run::vertices::{Plane, RUN};
use crate::animation::view::influences::MAX_INFLUENCES;
use crate::kernel::Vector;
use crate::simd::{MOST_LANES, Quads, each};

/// The most joints that sixteen vertices can share, since a set of slots is the bits of a `u32`.
pub const MOST_SHARED: usize = u32::BITS as usize;

/// A set of slots, which are visited in ascending order.
#[derive(Clone, Copy)]
struct Slots(u32);

impl Iterator for Slots {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let slot = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(slot)
    }
}

/// The terms of one step of vertices.
pub trait Terms<L: Quads> {
    fn slots(&self) -> impl Iterator<Item = usize>;

    fn weight(&self, slot: usize) -> L;

    fn joint(&self, lane: usize, slot: usize) -> u16;

    /// Four floats of each lane's entry in a slot. The closure must be `#[inline(always)]`.
    fn gather<'a>(&self, slot: usize, floats: impl Fn(u16) -> &'a [f32; 4]) -> [L; 4];
}

/// The terms of a run.
pub trait RunTerms: Copy {
    /// The step from vertex `first`.
    fn step<L: Quads>(&self, first: usize) -> impl Terms<L>;
}

/// One weight for each of sixteen vertices.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Weights(pub [f32; MOST_LANES]);

impl Weights {
    pub const ZERO: Self = Self([0.0; MOST_LANES]);
}

/// A run whose vertices have joints of their own.
#[derive(Clone, Copy)]
pub struct OwnJoints<'a> {
    /// It has been read by slots.
    pub tile: &'a InfluenceTile,
    pub per_vertex: usize,
}

struct OwnStep<'a> {
    joints: &'a [[u16; MAX_INFLUENCES]],
    weights: &'a [Plane; MAX_INFLUENCES],
    first: usize,
    slots: usize,
}

impl RunTerms for OwnJoints<'_> {
    #[inline(always)]
    fn step<L: Quads>(&self, first: usize) -> impl Terms<L> {
        let (first, slots) = (first & (RUN - L::WIDTH), self.per_vertex.min(MAX_INFLUENCES));
        OwnStep {
            joints: &self.tile.joints[first..][..L::WIDTH],
            weights: &self.tile.weights,
            first,
            slots,
        }
    }
}

impl<L: Quads> Terms<L> for OwnStep<'_> {
    #[inline(always)]
    fn slots(&self) -> impl Iterator<Item = usize> {
        0..self.slots
    }

    #[inline(always)]
    fn weight(&self, slot: usize) -> L {
        self.weights[slot % MAX_INFLUENCES].get(self.first)
    }

    #[inline(always)]
    fn joint(&self, lane: usize, slot: usize) -> u16 {
        self.joints[lane][slot % MAX_INFLUENCES]
    }

    #[inline(always)]
    fn gather<'a>(&self, slot: usize, floats: impl Fn(u16) -> &'a [f32; 4]) -> [L; 4] {
        L::from_rows(
            #[inline(always)]
            |lane| (*floats(Terms::<L>::joint(self, lane, slot))).into(),
        )
    }
}

/// The joints that sixteen vertices share.
#[derive(Clone, Copy)]
pub struct JointList {
    /// Where slot 0 is in the mesh's weights.
    pub start: u32,
    /// For each four vertices, the slots in which they have weight. Narrow back ends skip the others.
    pub used: [u32; 4],
    pub joints: [u16; MOST_SHARED],
}

/// A run whose vertices share their joints.
#[derive(Clone, Copy)]
pub struct SharedJoints<'a> {
    pub lists: &'a [JointList],
    /// There are [`MOST_SHARED`] or more from the start of each list.
    pub weights: &'a [Weights],
}

struct SharedStep<'a> {
    joints: &'a [u16; MOST_SHARED],
    weights: &'a [Weights],
    first_lane: usize,
    slots: Slots,
}

impl RunTerms for SharedJoints<'_> {
    #[inline(always)]
    fn step<L: Quads>(&self, first: usize) -> impl Terms<L> {
        let JointList { start, used, joints } = &self.lists[first / MOST_LANES];
        let (first_lane, mut slots) = (first & (MOST_LANES - L::WIDTH), 0);
        for quad in 0..L::QUADS {
            slots |= used[first_lane / 4 + quad];
        }
        SharedStep {
            joints,
            weights: &self.weights[*start as usize..*start as usize + MOST_SHARED],
            first_lane,
            slots: Slots(slots),
        }
    }
}

impl<L: Quads> Terms<L> for SharedStep<'_> {
    #[inline(always)]
    fn slots(&self) -> impl Iterator<Item = usize> {
        self.slots
    }

    #[inline(always)]
    fn weight(&self, slot: usize) -> L {
        L::load(&self.weights[slot % MOST_SHARED].0[self.first_lane..])
    }

    #[inline(always)]
    fn joint(&self, _lane: usize, slot: usize) -> u16 {
        self.joints[slot % MOST_SHARED]
    }

    #[inline(always)]
    fn gather<'a>(&self, slot: usize, floats: impl Fn(u16) -> &'a [f32; 4]) -> [L; 4] {
        let floats = floats(self.joints[slot % MOST_SHARED]);
        each!(4, |i| L::splat(floats[i]))
    }
}

/// Column `c` of each lane's matrix in a slot.
#[inline(always)]
pub fn column<L: Quads>(
    terms: &impl Terms<L>,
    slot: usize,
    matrices: MaskedList<'_, Affine>,
    c: usize,
) -> Vector<L> {
    let [x, y, z, _] = terms.gather(
        slot,
        #[inline(always)]
        |joint| &matrices.get(joint)[c],
    );
    Vector::new(x, y, z)
}

/// The [facts](super::entries::Entries::facts) about each lane's entry in a slot.
#[inline(always)]
pub fn facts<L: Quads>(
    terms: &impl Terms<L>,
    slot: usize,
    facts: MaskedList<'_, [f32; 4]>,
) -> [L; 4] {
    terms.gather(
        slot,
        #[inline(always)]
        |joint| facts.get(joint),
    )
}
