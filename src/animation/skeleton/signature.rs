//! A few numbers that tell one skeleton from another, which a cooked clip stores.
//!
//! A clip holds the length of every bone, so it suits only skeletons with the same parents, the
//! same offsets from those parents and the same scales. It replaces the rest rotations and a root's
//! position, so those may differ.
//!
//! Two programs that read one model round its numbers differently, so a hash of the bones would
//! refuse skeletons that are the same. The signature has sums of the bones with pseudo-random
//! weights instead, which are compared with an allowance.

use crate::animation::pose::PoseBlocks;
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;

/// Each of the offsets and the scales has this many sums.
const SUMS: usize = 4;
/// How far two sums may differ, as a share of the length of all the numbers that went into them.
const ALLOWANCE: f64 = 2e-5;

#[derive(Clone, Copy)]
pub struct Signature {
    /// A hash of the parents.
    parents: u32,
    /// The sums of the offsets, and then those of the scales.
    sums: [f32; 2 * SUMS],
    /// A hash of the other fields, so that the usual check is one comparison.
    digest: u64,
}

/// A skeleton's signature, and how far a clip's may be from it.
#[derive(Clone, Copy)]
pub struct Identity {
    pub signature: Signature,
    /// For the offsets, and for the scales.
    allowances: [f32; 2],
}

/// Stirs the bits of a number. Stored clips depend on this exact formula.
fn mix(n: u32) -> u32 {
    let n = n.wrapping_mul(0x9e37_79b9);
    (n ^ n >> 15).wrapping_mul(0x85eb_ca6b)
}

impl Signature {
    /// The signature that a clip's file holds as these words.
    pub fn from_words(words: [u32; 1 + 2 * SUMS]) -> Self {
        let [parents, sums @ ..] = words;
        let stir = |hash: u64, &word: &u32| {
            (hash.rotate_left(29) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        Self { parents, sums: sums.map(f32::from_bits), digest: words.iter().fold(1, stir) }
    }

    #[cfg(feature = "cook")]
    pub fn words(&self) -> impl Iterator<Item = u32> {
        [self.parents].into_iter().chain(self.sums.map(f32::to_bits))
    }
}

impl Identity {
    /// `parent_slots` has each joint's parent plus one, or 0 for a root.
    pub fn of(parent_slots: &[u16], rest: PoseBlocks<'_>) -> Self {
        let (mut parents, mut sums, mut squares) = (0, [[0.0f64; SUMS]; 2], [0.0f64; 2]);
        for (joint, &slot) in parent_slots.iter().enumerate() {
            parents = mix(parents ^ (u32::from(slot) + 1));
            let local = rest.get(joint);
            let offset = if slot == 0 { [0.0; 3] } else { local.translation.to_array() };
            for (kind, vector) in [offset, local.scale.to_array()].into_iter().enumerate() {
                for (axis, value) in vector.map(f64::from).into_iter().enumerate() {
                    squares[kind] += value * value;
                    for (index, sum) in sums[kind].iter_mut().enumerate() {
                        let weight = mix(((3 * joint + axis) * SUMS + index + 1) as u32) as i32;
                        *sum += value * (f64::from(weight) / -f64::from(i32::MIN));
                    }
                }
            }
        }
        let word = |index: usize| match index.checked_sub(1) {
            None => parents,
            Some(sum) => (sums.as_flattened()[sum] as f32).to_bits(),
        };
        Self {
            signature: Signature::from_words(core::array::from_fn(word)),
            allowances: squares.map(|square| (ALLOWANCE * square.sqrt()) as f32),
        }
    }

    /// Whether a signature is of a skeleton with these parents, and unless `any_bones`, these bones.
    #[inline(always)]
    pub fn matches(&self, other: &Signature, any_bones: impl FnOnce() -> bool) -> bool {
        self.signature.digest == other.digest
            || (self.signature.parents == other.parents && (any_bones() || self.has_bones(other)))
    }

    #[inline(never)]
    fn has_bones(&self, other: &Signature) -> bool {
        let gap = |sum: usize| (self.signature.sums[sum] - other.sums[sum]).abs();
        (0..2 * SUMS).all(|sum| gap(sum) <= self.allowances[sum / SUMS])
    }
}
