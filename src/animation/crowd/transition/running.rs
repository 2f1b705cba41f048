//! One character's transition at the current time, and the loop that adds it to a pose.

use super::state::State;
use crate::animation::kernel::transition::FadeWeights;
use crate::animation::pose::Channel;
use crate::animation::run::rows::Rows;
use crate::kernel::Vector;
use crate::simd::{BLOCK, Isa, Shuffles, dispatch};
use crate::view::Components;
use crate::{Quat, Vec3};

/// A transition that is under way.
pub struct Running<'a> {
    pub(super) state: State<'a>,
    pub(super) elapsed: f64,
    pub(super) duration: f64,
    /// The weights that give the offset at the current time.
    pub(super) value: FadeWeights,
}

impl<'a> Running<'a> {
    #[inline(always)]
    pub(super) fn new(state: State<'a>, elapsed: f64, duration: f64) -> Self {
        Self { state, elapsed, duration, value: FadeWeights::of_value(elapsed, duration) }
    }

    /// What the transition adds to a joint's translation, as doubles.
    pub fn displacement(&self, joint: usize) -> Vector<f64> {
        self.vector_of(Channel::Translation, joint, self.value)
    }

    pub(super) fn vector_of(
        &self,
        channel: Channel,
        joint: usize,
        weights: FadeWeights,
    ) -> Vector<f64> {
        if joint / BLOCK >= self.state.moved(channel) {
            return Vector::zero();
        }
        let offset = self.state.offset::<f32>(channel, joint / BLOCK, joint % BLOCK);
        Vec3::from_first(offset.at(weights, self.state.overshoot_limit(channel))).into()
    }

    /// Adds the offsets, times `weights`, to `pose`. Its channels start at the group `first`,
    /// and may have different lengths or be empty.
    #[inline(never)]
    pub(super) fn add(&self, isa: Isa, weights: FadeWeights, first: usize, pose: &Channels<'_>) {
        dispatch!(isa, move L => add::<L>(self.state, weights, first, pose));
    }
}

/// Rotations, then translations and scales.
type Channels<'a> = (Rows<'a, Quat, true>, [Rows<'a, Vec3, true>; 2]);

#[inline(always)]
fn add<L: Shuffles>(state: State<'_>, weights: FadeWeights, first: usize, pose: &Channels<'_>) {
    pose.0.update::<L>(
        usize::MAX,
        #[inline(always)]
        |joint, new| {
            state.offset::<L>(Channel::Rotation, first + joint / BLOCK, joint % BLOCK).turn(weights)
                * new
        },
    );
    for index in 0..2 {
        let channel = Channel::ALL[index + 1];
        let limit = state.overshoot_limit(channel);
        pose.1[index].update::<L>(
            state.moved(channel).saturating_sub(first) * BLOCK,
            #[inline(always)]
            |joint, new| {
                new + state
                    .offset::<L>(channel, first + joint / BLOCK, joint % BLOCK)
                    .at(weights, limit)
            },
        );
    }
}
