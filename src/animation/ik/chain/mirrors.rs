//! Negative scales within a chain. The rotations stay as the poses store them, so that joint limits
//! apply unchanged. Instead, vectors are reflected as they pass through each joint.

use crate::Vec3;
use crate::animation::kernel::Placement;
use crate::animation::kernel::transform::mirrored;
use crate::kernel::{Quaternion, Vector};
use crate::simd::{BLOCK, FloatLanes, cold_path, each};
use crate::view::Group;

/// For each slot, a bit for each axis that one joint's scale mirrors.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub struct Mirrors([u8; BLOCK]);

impl Mirrors {
    #[inline(always)]
    pub fn set(&mut self, slot: usize, signs: Vector<f32>) {
        let [x, y, z] = each!(3, |c| u8::from(signs.to_array()[c] < 0.0));
        self.0[slot] = x | y << 1 | z << 2;
    }

    /// Takes a vector through the joint's mirrors. A reflection is its own inverse, so this serves
    /// both directions along the chain.
    #[inline(always)]
    pub fn reflect<L: FloatLanes>(self, slot: usize, vector: Vector<L>) -> Vector<L> {
        if u64::from_ne_bytes(self.0) == 0 {
            return vector;
        }
        cold_path();
        vector.scaled_by(self.signs().get::<L>(slot))
    }

    #[inline(never)]
    fn signs(self) -> Group<Vec3> {
        let mut signs = Group::<Vec3>::default();
        for (axis, block) in signs.0.iter_mut().enumerate() {
            block.0 = each!(BLOCK, |slot| if self.0[slot] >> axis & 1 == 1 { -1.0 } else { 1.0 });
        }
        signs
    }
}

/// Forward kinematics along a chain, in its base's frame.
pub struct ChainWalk<L> {
    /// The rotation of the last joint so far.
    pub turn: Quaternion<L>,
    /// Where the last bone so far ends.
    pub end: Vector<L>,
    /// The product of the signs of the scales so far. The caller updates it after each joint.
    pub signs: Vector<L>,
}

impl<L: FloatLanes> ChainWalk<L> {
    #[inline(always)]
    pub fn new() -> Self {
        let Placement { rotation, translation, scale } = Placement::identity();
        Self { turn: rotation, end: translation, signs: scale }
    }

    /// The bone of one more joint, in the base's frame, and that joint's rotation there.
    #[inline(always)]
    pub fn next(&self, rotation: Quaternion<L>, bone: Vector<L>) -> (Vector<L>, Quaternion<L>) {
        let turn = self.turn * mirrored(rotation, self.signs);
        (turn.rotate(bone.scaled_by(self.signs)), turn)
    }

    #[inline(always)]
    pub fn extend(&mut self, rotation: Quaternion<L>, bone: Vector<L>) {
        let (bone, turn) = self.next(rotation, bone);
        (self.end, self.turn) = (self.end + bone, turn);
    }
}
