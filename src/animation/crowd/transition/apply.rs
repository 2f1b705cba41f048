//! Adds what is left of a transition's offset to a pose. Each lane is a joint.

use super::running::Running;
use super::{TILE_GROUPS, TILE_JOINTS, Transitions};
use crate::animation::clip::Velocities;
use crate::animation::kernel::transition::FadeWeights;
use crate::animation::pose::{Channel, PoseBlocksMut};
use crate::animation::run::rows::Rows;
use crate::animation::view::PosesMut;
use crate::kernel::Vector;
use crate::run::tile;
use crate::simd::{BLOCK, Flat, FloatLanes, Isa, dispatch, lane_starts};
use crate::view::Block;
use crate::{GridMut, Kernels, Quat, Result, Value, Vec3, View};

impl Kernels {
    /// Applies each character's transition to the local pose of its new motion, in place. If
    /// `velocities` hold the rates of those poses, they get the rates of the results. A character
    /// that is not in transition is not touched.
    ///
    /// Rotations are within 3e-6 rad while their offset stays within a half turn. An error names a
    /// character whose duration is not finite, or whose elapsed time is NaN.
    pub fn apply_transitions(
        self,
        poses: PosesMut<'_>,
        velocities: Option<&Velocities<'_>>,
        transitions: &Transitions<'_>,
    ) -> Result<()> {
        let joints = poses.rotations.columns();
        let characters = poses.checked_rows(joints)?;
        let none = Velocities::default();
        let Velocities { angular, linear, scale } = velocities.unwrap_or(&none);
        for grid in [angular, linear, scale].into_iter().flatten() {
            grid.0.expect_poses(characters, joints)?;
        }
        transitions.check_shape(characters, joints)?;
        transitions.check_times(0..characters)?;

        let scales = poses.scales.as_ref().map_or(Some(Rows::empty()), Rows::of);
        let (rotations, translations) = (Rows::of(&poses.rotations), Rows::of(&poses.translations));
        for character in 0..characters {
            let Some(running) = &transitions.of(character) else { continue };
            let row = Row { isa: self.isa, running, character, joints };
            if let (Some(rotations), Some(translations), Some(scales)) =
                (&rotations, &translations, &scales)
            {
                let vectors = [translations.rows_from(character), scales.rows_from(character)];
                running.add(self.isa, running.value, 0, &(rotations.rows_from(character), vectors));
            } else {
                row.turn(&poses.rotations);
                row.shift(Some(&poses.translations), Channel::Translation, running.value)?;
                row.shift(poses.scales.as_ref(), Channel::Scale, running.value)?;
            }
            if velocities.is_some() {
                let rate = FadeWeights::of_rate(running.elapsed, running.duration);
                row.spin(angular.as_ref(), rate);
                row.shift(linear.as_ref(), Channel::Translation, rate)?;
                row.shift(scale.as_ref(), Channel::Scale, rate)?;
            }
        }
        Ok(())
    }
}

impl Transitions<'_> {
    /// Applies a character's transition within `animate`. `pose` may hold fewer groups than the
    /// skeleton. If it is `unscaled`, its scales are 1 and have not been written. Returns whether
    /// that is still so.
    #[inline(never)]
    pub(crate) fn apply(
        &self,
        isa: Isa,
        character: usize,
        pose: &mut [Block],
        unscaled: bool,
    ) -> bool {
        let Some(running) = self.of(character) else { return unscaled };
        let (pose, rescales) = (PoseBlocksMut::new(pose), running.state.moved(Channel::Scale) > 0);
        if unscaled && rescales {
            pose.scales.fill([Block::ONE; 3]);
        }
        let vectors = [
            Rows::of_blocks(pose.translations.flat_mut()),
            Rows::of_blocks(pose.scales.flat_mut()),
        ];
        running.add(isa, running.value, 0, &(Rows::of_blocks(pose.rotations.flat_mut()), vectors));
        unscaled && !rescales
    }
}

/// Replaces the angular velocities of the new motion, for the groups from `first`, with those of
/// the result.
#[inline(always)]
fn spin<L: FloatLanes>(
    running: &Running<'_>,
    rate: FadeWeights,
    first: usize,
    spins: &mut [[Block; 3]],
) {
    for (group, blocks) in spins.iter_mut().enumerate() {
        for lane in lane_starts::<L>(BLOCK) {
            let offset = running.state.offset::<L>(Channel::Rotation, first + group, lane);
            let new = Block::load::<Vec3, L>(blocks, lane);
            Block::store::<Vec3, L>(
                blocks,
                lane,
                offset.angular_velocity(running.value, rate, new),
            );
        }
    }
}

/// One character's row in grids of any layout, which is updated through tiles on the stack. Only
/// joints that have an offset are read and written.
struct Row<'a> {
    isa: Isa,
    running: &'a Running<'a>,
    character: usize,
    joints: usize,
}

impl Row<'_> {
    /// Calls `change` on the first `joints` of the row, a tile at a time. It gets the index of the
    /// tile's first group, and the tile's blocks.
    #[inline(always)]
    fn update<T: Value>(
        &self,
        grid: &GridMut<'_, T>,
        joints: usize,
        change: impl Fn(usize, &mut [Block]),
    ) {
        let (mut first, tile) = (0, &mut [Block::ZERO; 4 * TILE_GROUPS]);
        while first < joints {
            let (start, count) = ((self.character, first), TILE_JOINTS.min(joints - first));
            let blocks = &mut tile[..count.div_ceil(BLOCK) * T::COUNT];
            tile::load(self.isa, &grid.0, start, count, blocks);
            change(first / BLOCK, blocks);
            tile::store(self.isa, grid, start, count, blocks);
            first += count;
        }
    }

    #[inline(never)]
    fn turn(&self, grid: &GridMut<'_, Quat>) {
        let (isa, running) = (self.isa, self.running);
        self.update(grid, self.joints, |first, blocks| {
            running.add(isa, running.value, first, &(Rows::of_blocks(blocks), [Rows::empty(); 2]));
        });
    }

    #[inline(never)]
    fn shift(
        &self,
        grid: Option<&GridMut<'_, Vec3>>,
        channel: Channel,
        weights: FadeWeights,
    ) -> Result<()> {
        let (isa, running) = (self.isa, self.running);
        let joints = self.joints.min(running.state.moved(channel) * BLOCK);
        let Some(grid) = grid.filter(|_| joints > 0) else { return Ok(()) };
        if grid.0.is_double() {
            let row = grid.row(self.character)?;
            return (0..joints).try_for_each(|joint| {
                let own = Vector::from_array(View::from(row).get_f64(joint).unwrap_or_default());
                row.set_f64(joint, (own + running.vector_of(channel, joint, weights)).to_array())
            });
        }
        self.update(grid, joints, |first, blocks| {
            let mut vectors = [Rows::empty(); 2];
            vectors[usize::from(channel == Channel::Scale)] = Rows::of_blocks(blocks);
            running.add(isa, weights, first, &(Rows::empty(), vectors));
        });
        Ok(())
    }

    #[inline(never)]
    fn spin(&self, grid: Option<&GridMut<'_, Vec3>>, rate: FadeWeights) {
        let (Some(grid), isa, running) = (grid, self.isa, self.running) else { return };
        self.update(grid, self.joints, |first, blocks| {
            let spins = blocks.as_chunks_mut().0;
            dispatch!(isa, L => spin::<L>(running, rate, first, spins));
        });
    }
}
