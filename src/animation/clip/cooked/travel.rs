//! Root motion that a cooked clip takes out as it plays, just as the clip that it came from did.
//!
//! Taking a heading out of a rotation does not commute with interpolating it. Frames that were
//! already split would stray from the source between frames, by centimetres in a quick turn. So
//! the file holds the root joint's whole rotation, in one of two forms:
//!
//! - In the streams, if the root joint's parents never move. Translations are then already split,
//!   since that is linear, and only the heading is left to take out.
//! - In kept tracks, for the root joint and all its parents. The whole split is then left to do.

use super::reader::ByteReader;
use super::tracks::KeptTracks;
use crate::animation::clip::root_motion::heading::{BRIDGE_BYTES, Turning, Twist};
use crate::animation::clip::root_motion::split::Split;
use crate::animation::clip::storage::bytes::Bytes;
use crate::animation::clip::storage::keyed::{Keyed, sample_tracks};
use crate::animation::kernel::Placement;
use crate::animation::pose::{Channel, GROUP_BLOCKS, PoseBlocks, PoseBlocksMut};
use crate::kernel::{Quaternion, Vector};
use crate::simd::BLOCK;
use crate::track::{Playhead, Span};
use crate::view::Block;
use crate::{ErrorKind, Kernels, Quat, Result, Vec3};
use bytemuck::{Pod, Zeroable};
use core::ops::Range;

/// The flags of the section.
pub const OVER_GROUND: u32 = 1;
pub const FIXED_HEIGHT: u32 = 2;
pub const TURNS: u32 = 4;
pub const HAS_REFERENCE: u32 = 8;
pub const TURNS_IN_STEPS: u32 = 16;
const ALL_FLAGS: u32 = 31;

/// A joint of the path from a root down to the root joint, with its transform at the start.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PathJoint {
    joint: [u8; 4],
    floats: [[u8; 4]; 10],
}

impl PathJoint {
    fn joint(&self) -> usize {
        u32::from_le_bytes(self.joint) as usize
    }

    fn local(&self) -> Placement<f32> {
        let [x, y, z, w, tx, ty, tz, sx, sy, sz] = self.floats.map(f32::from_le_bytes);
        Placement {
            rotation: Quaternion::from_array([x, y, z, w]),
            translation: Vector::new(tx, ty, tz),
            scale: Vector::new(sx, sy, sz),
        }
    }
}

#[derive(Clone)]
pub struct StoredTravel {
    /// The root joint.
    joint: usize,
    /// Where the file has the path, which ends with the root joint.
    path: Range<usize>,
    split: Split,
    /// If the root joint is in the streams, the turning as its parent sees it.
    local_turning: Option<Turning>,
}

fn finite_floats<const N: usize>(reader: &mut ByteReader<'_>) -> Option<[f32; N]> {
    let floats = reader.bytes(4 * N)?.as_chunks().0.first_chunk()?.map(f32::from_le_bytes);
    floats.iter().all(|float| float.is_finite()).then_some(floats)
}

impl StoredTravel {
    /// Checks and reads the section. `is_streamed` says whether the file has a carrier's stream.
    pub fn read(
        file: &Bytes,
        section: Range<usize>,
        (joints, span): (usize, &Span),
        is_streamed: bool,
    ) -> Result<Self> {
        let mut reader = ByteReader(&file[section.clone()]);
        let flags = reader.u32().ok_or(ErrorKind::Damaged)?;
        ErrorKind::NewerFormat.unless(flags & !ALL_FLAGS == 0)?;
        let mut fields = || {
            let (len, up, reference) =
                (reader.count()?, finite_floats(&mut reader)?, finite_floats(&mut reader)?);
            let rates = [reader.f64()?, reader.f64()?];
            let path = reader.bytes(len.checked_mul(size_of::<PathJoint>())?)?;
            let path: &[PathJoint] = bytemuck::try_cast_slice(path).ok()?;
            let is_valid = path.is_sorted_by(|above, below| above.joint() < below.joint())
                && path.last()?.joint() < joints
                && rates.iter().all(|rate| rate.is_finite())
                && reader.0.len().is_multiple_of(BRIDGE_BYTES);
            is_valid.then_some((up, reference, rates, path))
        };
        let (up, reference, [height, closing_rate], path) = fields().ok_or(ErrorKind::Damaged)?;
        let bridges = section.end - reader.0.len()..section.end;
        let has = |flag: u32| flags & flag != 0;
        let up = has(OVER_GROUND).then_some(Vector::from_array(up));
        let reference = has(HAS_REFERENCE).then_some(Quaternion::from_array(reference));
        let twist = |up| file.part(bridges.clone()).map(|bridges| Twist { up, reference, bridges });
        let turning = match up {
            _ if !has(TURNS) => Turning::Nothing,
            Some(up) => Turning::Twist(twist(up)?),
            None => Turning::Everything { reference },
        };
        let (root, parents) = path.split_last().ok_or(ErrorKind::Damaged)?;
        let local_turning = match &turning {
            _ if !is_streamed => None,
            Turning::Twist(own) => {
                let parent = parents.iter().map(PathJoint::local).reduce(Placement::compose);
                Some(Turning::Twist(twist(own.up)?.seen_from(parent)))
            }
            _ => return Err(ErrorKind::Damaged.into()),
        };
        let split = Split {
            up,
            fixed_height: has(FIXED_HEIGHT).then_some(height),
            turning,
            turns_in_steps: has(TURNS_IN_STEPS),
            closing_rate,
            span: [span.start, span.end],
        };
        let path = bridges.start - size_of_val(path)..bridges.start;
        Ok(Self { joint: root.joint(), path, split, local_turning })
    }

    /// The root joint's ancestors from the top down, and then the root joint itself.
    fn path<'a>(&self, file: &'a [u8]) -> &'a [PathJoint] {
        bytemuck::try_cast_slice(file.get(self.path.clone()).unwrap_or_default())
            .unwrap_or_default()
    }

    #[cfg(feature = "cook")]
    pub fn joint(&self) -> usize {
        self.joint
    }

    fn heading_time(&self, file: &[u8], tracks: KeptTracks<'_>, playhead: Playhead) -> f64 {
        let last_step =
            |own: &PathJoint| tracks.find(own.joint(), Channel::Rotation)?.last_step(playhead);
        self.split.heading_time(playhead, self.path(file).iter().filter_map(last_step))
    }

    /// Takes the root motion out of a decoded pose and its velocities.
    #[inline]
    pub fn remove_from(
        &self,
        (file, tracks): (&[u8], KeptTracks<'_>),
        playhead: Playhead,
        pose: &mut [Block],
        velocities: Option<&mut [Block]>,
    ) {
        let (group, lane) = (self.joint / BLOCK, self.joint % BLOCK);
        let Some(turning) = &self.local_turning else {
            let path = self.path(file);
            let ancestors = path[..path.len().saturating_sub(1)].iter().map(PathJoint::joint);
            let at = (self.heading_time(file, tracks, playhead), playhead.moving);
            return self.split.remove_from((ancestors, self.joint), at, pose, velocities);
        };
        let Some(rotations) = PoseBlocksMut::new(pose).rotations.get_mut(group) else { return };
        let whole = Block::load::<Quat, f32>(rotations, lane);
        let (heading, left) = turning.split(whole, playhead.time);
        Block::store::<Quat, f32>(rotations, lane, left);
        if let Some(velocities) = velocities {
            let spins = &mut PoseBlocksMut::new(velocities).rotations[group];
            let spin = heading.conjugate().rotate(Block::load::<Vec3, f32>(spins, lane));
            let spin = turning.spin_left(spin, left, playhead.time, playhead.moving);
            Block::store::<Vec3, f32>(spins, lane, spin);
        }
    }

    /// The carrier, from what its stream holds: its position, and the root joint's whole rotation.
    pub fn streamed_carrier(&self, stored: Placement<f32>, playhead: Playhead) -> Placement<f32> {
        let turned = Placement::rigid(stored.rotation, Vector::zero());
        Placement { rotation: self.split.carrier_of(turned, playhead.time).rotation, ..stored }
    }

    /// The carrier, from the kept tracks of the path.
    pub fn kept_carrier(
        &self,
        kernels: Kernels,
        (file, tracks): (&[u8], KeptTracks<'_>),
        playhead: Playhead,
    ) -> Placement<f32> {
        let local = |own: &PathJoint| {
            let mut pose = [Block::ZERO; GROUP_BLOCKS];
            PoseBlocksMut::new(&mut pose).store(0, 0, own.local());
            let moving = Channel::ALL.into_iter().filter_map(|c| tracks.find(own.joint(), c));
            // The lengths that the kernels get always agree, so they cannot fail.
            _ = sample_tracks(kernels, moving.map(|track| (0, track)), playhead, &mut pose, None);
            PoseBlocks::new(&pose).load::<f32>(0, 0)
        };
        let root = self.path(file).iter().map(local).reduce(Placement::compose);
        let time = self.heading_time(file, tracks, playhead);
        self.split.carrier_of(root.unwrap_or(Placement::identity()), time)
    }
}
