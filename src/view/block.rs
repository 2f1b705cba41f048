//! Blocks: the same component of several values, side by side.

use super::Components;
use crate::simd::{BLOCK, FloatLanes};

/// `LANES` values of `COMPONENTS` floats each, stored component by component. The wrapper marks the
/// nested arrays as a block, which would otherwise be taken for a matrix or a run of quaternions.
///
/// ```
/// use quatkern::{Quat, Quats, SoaBlock};
/// let four_identities = [[[0.0f32; 4], [0.0; 4], [0.0; 4], [1.0; 4]]];
/// let blocks: &[SoaBlock<4, 4>] = bytemuck::cast_slice(&four_identities);
/// assert_eq!(Quats::from(blocks).get(3), Some(Quat::IDENTITY));
/// ```
///
/// ```compile_fail,E0277
/// let poses_of_four_joints = [[[0.0f32, 0.0, 0.0, 1.0]; 4]; 2];
/// let _ = quatkern::Quats::from(&poses_of_four_joints);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct SoaBlock<const COMPONENTS: usize, const LANES: usize = 8, F = f32>(
    pub [[F; LANES]; COMPONENTS],
);

/// One component of eight elements, aligned so that a load never straddles a cache line.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub struct Block(pub [f32; BLOCK]);

impl Block {
    pub const ZERO: Self = Self([0.0; BLOCK]);
    pub const ONE: Self = Self([1.0; BLOCK]);

    /// Lanes `lane..lane + L::WIDTH` of the value whose components are the first of `blocks`.
    #[inline(always)]
    pub fn load<T: Components, L: FloatLanes>(blocks: &[Block], lane: usize) -> T::Lanes<L> {
        let (blocks, mut components) = (&blocks[..T::COUNT], T::repeat(L::zero()));
        for c in 0..T::COUNT {
            components[c] = L::load(&blocks[c].0[lane..]);
        }
        T::assemble(components)
    }

    /// The inverse of [`Self::load`].
    #[inline(always)]
    pub fn store<T: Components, L: FloatLanes>(
        blocks: &mut [Block],
        lane: usize,
        value: T::Lanes<L>,
    ) {
        let (blocks, components) = (&mut blocks[..T::COUNT], T::split(value));
        for c in 0..T::COUNT {
            components[c].store(&mut blocks[c].0[lane..]);
        }
    }
}

/// Eight values, with a block for each component.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Group<T: Components>(pub T::Array<Block>);

// SAFETY: a `Group` is a transparent array of `Block`s of floats, for which zero bits are valid.
unsafe impl<T: Components> bytemuck::Zeroable for Group<T> {}
// SAFETY: an array of `Block`s has no padding, and any bits are valid floats.
unsafe impl<T: Components> bytemuck::Pod for Group<T> {}

impl<T: Components> Default for Group<T> {
    #[inline(always)]
    fn default() -> Self {
        Self(T::repeat(Block::ZERO))
    }
}

impl<T: Components> Group<T> {
    #[inline(always)]
    pub fn get<L: FloatLanes>(&self, lane: usize) -> T::Lanes<L> {
        Block::load::<T, L>(self.0.as_ref(), lane)
    }

    #[inline(always)]
    pub fn set<L: FloatLanes>(&mut self, lane: usize, value: T::Lanes<L>) {
        Block::store::<T, L>(self.0.as_mut(), lane, value);
    }
}
