//! Starting a transition: measures the offset from the new motion to the old, and its rate.

use super::state::{self, OffsetBlocks, StateMut};
use super::{TILE_GROUPS, TILE_JOINTS};
use crate::animation::clip::Velocities;
use crate::animation::kernel::transition::Offset;
use crate::animation::pose::Channel;
use crate::animation::view::{Indices, Poses};
use crate::kernel::exponential::angular_velocity;
use crate::math::rate;
use crate::run::tile;
use crate::simd::{BLOCK, Flat, FloatLanes, Isa, dispatch, each, lane_starts};
#[cfg(quatkern_freestanding)]
use crate::types::float_methods::SquareRoot;
use crate::view::{ANY, Block, agreed_len};
use crate::{ErrorKind, Floats, Frame, Grid, GridMut, Kernels, Quat, Result, Vec3, View};

/// Local poses and their motion. Give the motion either as velocities or as a second set of poses
/// from a nearby time, but not both. A channel with neither is taken to be still.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MovingPoses<'a> {
    /// The local poses at the moment when the transition starts.
    pub poses: Poses<'a>,
    /// In radians per second, in the parent's frame.
    pub angular: Option<Grid<'a, Vec3>>,
    /// The rates of the translations.
    pub linear: Option<Grid<'a, Vec3>>,
    /// The rates of the scales.
    pub scale: Option<Grid<'a, Vec3>>,
    /// The same motion at another time, such as a frame ago. This suits blends, and clips that
    /// play at another speed.
    pub nearby: Option<Poses<'a>>,
    /// For each row, the seconds from `poses` to `nearby`: negative if that is earlier. With 0,
    /// the row is still.
    pub intervals: Floats<'a>,
}

impl<'a> MovingPoses<'a> {
    /// Poses that are still.
    pub fn new(poses: impl Into<Poses<'a>>) -> Self {
        let (poses, intervals) = (poses.into(), View::one(&0.0f32));
        Self { poses, angular: None, linear: None, scale: None, nearby: None, intervals }
    }

    /// These poses with the velocities that [`sample`](Kernels::sample) gave for them.
    #[must_use]
    pub fn with_velocities(self, velocities: &Velocities<'a>) -> Self {
        let [angular, linear, scale] =
            [velocities.angular, velocities.linear, velocities.scale].map(|v| v.map(Grid::from));
        Self { angular, linear, scale, ..self }
    }

    /// These poses with [`nearby`](Self::nearby) ones, and the [`intervals`](Self::intervals).
    #[must_use]
    pub fn with_nearby(
        self,
        poses: impl Into<Poses<'a>>,
        intervals: impl Into<Floats<'a>>,
    ) -> Self {
        Self { nearby: Some(poses.into()), intervals: intervals.into(), ..self }
    }

    fn check(&self, rows: usize, joints: usize) -> Result<()> {
        self.poses.expect_shape(rows, joints)?;
        for velocities in [&self.angular, &self.linear, &self.scale].into_iter().flatten() {
            ErrorKind::InvalidOption.unless(self.nearby.is_none())?;
            velocities.expect_poses(rows, joints)?;
        }
        self.nearby.as_ref().map_or(Ok(()), |nearby| nearby.expect_shape(rows, joints))?;
        self.intervals.expect_len(rows)
    }

    fn interval(&self, row: usize) -> f32 {
        self.intervals.get(row).unwrap_or(0.0)
    }
}

impl Kernels {
    /// Starts transitions: `from` is the motion that is on screen, and `to` is the new motion. The
    /// call stores the offset between them, which then decays over the transition. Afterwards, set
    /// each character's duration, and set its elapsed time to 0. To interrupt a transition that is
    /// running, apply it to the poses in `from` first.
    ///
    /// Velocities are continuous across the switch, so a joint may overshoot. The overshoot is
    /// limited to 30° in rotation, the length of the longest bone in translation, and 0.5 in scale.
    ///
    /// `states` has a row of [`transition_size`](super::transition_size) adjacent `f32`s per
    /// character. `characters` says which of those rows each row of the motions is for, and the
    /// others are not touched. Without it, the motions have a row for every character.
    ///
    /// An error names a row of the motions whose character is out of range.
    pub fn start_transitions(
        self,
        states: GridMut<'_, f32>,
        from: &MovingPoses<'_>,
        to: &MovingPoses<'_>,
        characters: Option<Indices<'_>>,
    ) -> Result<()> {
        let (mut rows, mut joints) = (characters.map_or(states.rows(), |all| all.len()), ANY);
        for Poses { rotations, translations, scales } in [&from.poses, &to.poses] {
            for shape in [rotations.shape(), translations.shape(), scales.shape()] {
                (rows, joints) = (agreed_len(rows, shape.0)?, joints.min(shape.1));
            }
        }
        let [rows, joints] = [rows, joints].map(|count| if count == ANY { 1 } else { count });
        from.check(rows, joints)?;
        to.check(rows, joints)?;
        state::check(&states.0, states.rows(), joints)?;
        let character = |row: usize| characters.as_ref().map_or(row, |all| all.get(row));
        if let Some(row) = (0..rows).find(|&row| character(row) >= states.rows()) {
            return Err(ErrorKind::IndexOutOfRange.at(row));
        }

        let tiles: &mut Tiles = &mut bytemuck::Zeroable::zeroed();
        for row in 0..rows {
            let mut state = StateMut::new(self.isa, &states, character(row));
            let mut longest_square = 0.0;
            for first in (0..joints).step_by(TILE_JOINTS) {
                let count = TILE_JOINTS.min(joints - first);
                let range = JointRange { isa: self.isa, row, first, count };
                for channel in Channel::ALL {
                    match channel {
                        Channel::Rotation => range.rotation_offsets([from, to], tiles),
                        _ => range.vector_offsets(channel, [from, to], tiles),
                    }
                    state.set(channel, first / BLOCK, &tiles.offsets[..range.groups()]);
                }
                let bones = &to.poses.translations;
                longest_square = range.longest_square(longest_square, bones, &mut tiles.vectors[0]);
            }
            state.finish(longest_square.sqrt());
        }
        Ok(())
    }
}

type Rotations = [[Block; 4]; TILE_GROUPS];
type Vectors = [[Block; 3]; TILE_GROUPS];

/// Working memory for one [`JointRange`]. In each pair, the old motion comes first and the new one
/// second.
#[derive(bytemuck::Zeroable)]
struct Tiles {
    rotations: [Rotations; 2],
    velocities: [Vectors; 2],
    nearby: Rotations,
    vectors: [Vectors; 2],
    offsets: [OffsetBlocks; TILE_GROUPS],
}

/// Consecutive joints of one row, few enough to fit a tile.
#[derive(Clone, Copy)]
struct JointRange {
    isa: Isa,
    row: usize,
    first: usize,
    count: usize,
}

impl JointRange {
    #[inline(always)]
    fn groups(self) -> usize {
        self.count.div_ceil(BLOCK).min(TILE_GROUPS)
    }

    fn rotations(self, grid: &Grid<'_, Quat>, out: &mut Rotations) {
        tile::load(self.isa, grid, (self.row, self.first), self.count, out.flat_mut());
    }

    /// Loads these joints' vectors, or zeros if there is no grid.
    fn vectors(self, grid: Option<&Grid<'_, Vec3>>, out: &mut Vectors) {
        match grid {
            Some(grid) => {
                tile::load(self.isa, grid, (self.row, self.first), self.count, out.flat_mut());
            }
            None => out[..self.groups()].fill([Block::ZERO; 3]),
        }
    }

    /// Computes (a − b)·factor. The subtraction is in `f64` if either grid holds doubles.
    fn difference(
        self,
        [a, b]: [&Grid<'_, Vec3>; 2],
        factor: f32,
        out: &mut Vectors,
        spare: &mut Vectors,
    ) {
        if a.is_double() || b.is_double() {
            for lane in 0..self.groups() * BLOCK {
                let joint = self.first + lane.min(self.count - 1);
                let [a, b] = [a, b].map(|grid| {
                    grid.row(self.row).ok().and_then(|row| row.get_f64(joint)).unwrap_or_default()
                });
                for c in 0..3 {
                    out[lane / BLOCK][c].0[lane % BLOCK] = (a[c] - b[c]) as f32 * factor;
                }
            }
            return;
        }
        self.vectors(Some(a), out);
        self.vectors(Some(b), spare);
        for group in 0..self.groups() {
            out[group] = scaled_difference(&out[group], &spare[group], factor);
        }
    }

    /// The greatest of `so_far` and the squared lengths of these joints' bones. Joint 0 is skipped,
    /// because its translation is a position and not a bone. NaNs are skipped too.
    fn longest_square(self, so_far: f32, bones: &Grid<'_, Vec3>, tile: &mut Vectors) -> f32 {
        self.vectors(Some(bones), tile);
        let longer = |a: f32, b: f32| if b > a { b } else { a };
        let mut longest = [so_far; BLOCK];
        for (group, [x, y, z]) in tile[..self.groups()].iter().enumerate() {
            for (lane, longest) in longest.iter_mut().enumerate() {
                let (own, [x, y, z]) = (group * BLOCK + lane, [x.0[lane], y.0[lane], z.0[lane]]);
                let is_bone = (own < self.count) & (self.first + own > 0);
                *longest = longer(*longest, if is_bone { x * x + y * y + z * z } else { 0.0 });
            }
        }
        longest.into_iter().fold(so_far, longer)
    }

    fn rotation_offsets(self, motions: [&MovingPoses<'_>; 2], tiles: &mut Tiles) {
        for (side, motion) in motions.into_iter().enumerate() {
            self.rotations(&motion.poses.rotations, &mut tiles.rotations[side]);
            let Some(nearby) = &motion.nearby else {
                self.vectors(motion.angular.as_ref(), &mut tiles.velocities[side]);
                continue;
            };
            self.rotations(&nearby.rotations, &mut tiles.nearby);
            let interval = motion.interval(self.row);
            dispatch!(self.isa, L => tiles.find_velocities::<L>(side, interval, self.groups()));
        }
        dispatch!(self.isa, L => tiles.find_offsets::<L>(self.groups()));
    }

    fn vector_offsets(self, channel: Channel, motions: [&MovingPoses<'_>; 2], tiles: &mut Tiles) {
        fn of<'p, 'a>(poses: &'p Poses<'a>, channel: Channel) -> &'p Grid<'a, Vec3> {
            if channel == Channel::Scale { &poses.scales } else { &poses.translations }
        }
        let ([starts, spare], velocities) = (&mut tiles.vectors, &mut tiles.velocities);
        for (motion, out) in motions.into_iter().zip(velocities.iter_mut()) {
            if let Some(nearby) = &motion.nearby {
                let ends = [of(nearby, channel), of(&motion.poses, channel)];
                self.difference(ends, rate(motion.interval(self.row)), out, spare);
            } else {
                let given = if channel == Channel::Scale { &motion.scale } else { &motion.linear };
                self.vectors(given.as_ref(), out);
            }
        }
        self.difference(motions.map(|motion| of(&motion.poses, channel)), 1.0, starts, spare);
        for group in 0..self.groups() {
            let rates = scaled_difference(&velocities[0][group], &velocities[1][group], 1.0);
            tiles.offsets[group] = bytemuck::cast([starts[group], rates]);
        }
    }
}

#[inline(always)]
fn scaled_difference(a: &[Block; 3], b: &[Block; 3], factor: f32) -> [Block; 3] {
    let mut out = [Block::ZERO; 3];
    for c in 0..3 {
        for lane in 0..BLOCK {
            out[c].0[lane] = (a[c].0[lane] - b[c].0[lane]) * factor;
        }
    }
    out
}

impl Tiles {
    /// Finds the angular velocities of one motion from its `nearby` rotations.
    #[inline(always)]
    fn find_velocities<L: FloatLanes>(&mut self, side: usize, interval: f32, groups: usize) {
        for group in 0..groups {
            for lane in lane_starts::<L>(BLOCK) {
                let own = Block::load::<Quat, L>(&self.rotations[side][group], lane);
                let nearby = Block::load::<Quat, L>(&self.nearby[group], lane);
                let velocity = angular_velocity(own, nearby, L::splat(interval), Frame::World);
                Block::store::<Vec3, L>(&mut self.velocities[side][group], lane, velocity);
            }
        }
    }

    #[inline(always)]
    fn find_offsets<L: FloatLanes>(&mut self, groups: usize) {
        let (rotations, velocities) = (&self.rotations, &self.velocities);
        for group in 0..groups {
            for lane in lane_starts::<L>(BLOCK) {
                let [old, new] = each!(2, |side| (
                    Block::load::<Quat, L>(&rotations[side][group], lane),
                    Block::load::<Vec3, L>(&velocities[side][group], lane),
                ));
                let Offset { start, rate } = Offset::of_rotations(old, new);
                Block::store::<Vec3, L>(&mut self.offsets[group], lane, start);
                Block::store::<Vec3, L>(&mut self.offsets[group][3..], lane, rate);
            }
        }
    }
}
