//! The stored form of a rig, which docs/rigs.md describes. Loading copies it into a [`Rig`] through
//! the calls that build one, so a loaded rig has passed the same checks as any other.

use super::character::{List, Rig};
use super::names::Names;
use super::{RigCurve, RigSkin};
use crate::animation::clip::cooked::container::{Container, PREFIX, read_sections};
use crate::animation::clip::cooked::reader::ByteReader;
use crate::animation::skeleton::Skeleton;
use crate::types::{Transform, try_collect, try_extend, try_filled};
use crate::{Error, ErrorKind, Mat3x4, Result};
use alloc::vec::Vec;
use bytemuck::Pod;

const RIG_FILE: Container =
    Container { magic: *b"QKRG", version: 1, other_magic: ErrorKind::NotARig };

/// The tags of the sections. A section is left out if it is empty.
const JOINTS: u32 = 1;
const JOINT_NAMES: u32 = 2;
const SKIN_SIZES: u32 = 3;
const SKIN_ENTRIES: u32 = 4;
const SKIN_NAMES: u32 = 5;
const CURVES: u32 = 6;
const CURVE_NAMES: u32 = 7;
const MARKER_NAMES: u32 = 8;

/// The contents of each section, at the index of its tag.
type Sections<'a> = [&'a [u8]; MARKER_NAMES as usize + 1];

/// The stored parent of a root.
const NO_PARENT: u32 = u32::MAX;

/// The records of the sections that are not names. Each is made of four-byte numbers.
#[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
#[repr(C)]
struct StoredJoint {
    parent: u32,
    rest: Transform,
}

#[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
#[repr(C)]
struct StoredEntry {
    joint: u32,
    inverse_bind: Mat3x4,
}

#[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
#[repr(C)]
struct StoredCurve {
    joint: u32,
    rest: f32,
}

/// Converts a record between this machine's byte order and little-endian, in either direction.
fn little_endian<T: Pod>(mut record: T) -> T {
    let words: &mut [u32] = bytemuck::cast_slice_mut(core::slice::from_mut(&mut record));
    words.iter_mut().for_each(|word| *word = word.to_le());
    record
}

/// Reads a section that may have up to `most` records.
fn records<T: Pod>(section: &[u8], most: usize) -> Result<Vec<T>> {
    let stored = section.chunks_exact(size_of::<T>());
    ErrorKind::Damaged.unless(stored.remainder().is_empty() && stored.len() <= most)?;
    try_collect(stored.map(|bytes| little_endian(bytemuck::pod_read_unaligned(bytes))))
}

struct FileWriter(Vec<u8>);

impl FileWriter {
    fn section(&mut self, tag: u32, contents: &[u8]) -> Result<()> {
        if contents.is_empty() {
            return Ok(());
        }
        let len = u32::try_from(contents.len()).map_err(|_| ErrorKind::TooLarge)?;
        for bytes in [&tag.to_le_bytes(), &len.to_le_bytes(), contents] {
            try_extend(&mut self.0, bytes.iter().copied())?;
        }
        Ok(())
    }

    fn records<T: Pod>(&mut self, tag: u32, records: impl Iterator<Item = T>) -> Result<()> {
        let mut contents = Vec::new();
        for record in records {
            try_extend(&mut contents, bytemuck::bytes_of(&little_endian(record)).iter().copied())?;
        }
        self.section(tag, &contents)
    }
}

impl Rig {
    /// The stored form, which every later version can load. Files of it are named `.qkrig`.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (skeleton, rest) = (self.skeleton(), self.skeleton().rest());
        let joints = (0..skeleton.joint_count()).map(|joint| StoredJoint {
            parent: skeleton.parent(joint).map_or(NO_PARENT, |parent| parent as u32),
            rest: rest.get(joint).unwrap_or_default(),
        });
        let skins = (0..self.skin_count()).filter_map(|index| self.skin(index));
        let entries = skins.clone().flat_map(|skin| skin.joints.iter().zip(skin.inverse_binds));
        let entries = entries.map(|(&joint, &inverse_bind)| StoredEntry { joint, inverse_bind });
        let (rest, joints_of_curves) = self.curve_rest_and_joints();
        let curves = joints_of_curves.iter().zip(rest);

        let mut file = FileWriter(try_filled(0, PREFIX)?);
        file.records(JOINTS, joints)?;
        file.section(JOINT_NAMES, self.names(List::Joints).stored())?;
        file.records(SKIN_SIZES, skins.map(|skin| skin.joints.len() as u32))?;
        file.records(SKIN_ENTRIES, entries)?;
        file.section(SKIN_NAMES, self.names(List::Skins).stored())?;
        file.records(CURVES, curves.map(|(&joint, &rest)| StoredCurve { joint, rest }))?;
        file.section(CURVE_NAMES, self.names(List::Curves).stored())?;
        file.section(MARKER_NAMES, self.names(List::Markers).stored())?;
        RIG_FILE.write_prefix(&mut file.0).map(|()| file.0)
    }

    /// Loads a copy of what [`to_bytes`](Self::to_bytes) gave, from any alignment.
    ///
    /// The error says whether the bytes are not a rig, truncated, damaged or of a newer format.
    /// Whatever the bytes hold, loading never crashes, hangs or reads outside them, and it takes
    /// memory in proportion to their size.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        RIG_FILE.check_prefix(bytes)?;
        let mut sections = Sections::default();
        read_sections(ByteReader(&bytes[PREFIX..]), &mut |tag, contents, _| {
            sections.get_mut(tag as usize).map(|known| *known = contents).is_some()
        })?;
        // No rig that was built can fail the checks, so contents that do have been tampered with.
        read(&sections).map_err(|error| match error.kind() {
            ErrorKind::OutOfMemory => error,
            _ => Error::from(ErrorKind::Damaged),
        })
    }
}

fn read(sections: &Sections<'_>) -> Result<Rig> {
    let section = |tag: u32| sections[tag as usize];
    let names = |tag: u32| Names::from_stored(section(tag), Rig::MAX_ITEMS);
    let mut rig = Rig::with_names(read_skeleton(section(JOINTS))?, names(JOINT_NAMES)?)?;
    read_skins(&mut rig, section(SKIN_SIZES), section(SKIN_ENTRIES), &names(SKIN_NAMES)?)?;
    read_curves(&mut rig, section(CURVES), &names(CURVE_NAMES)?)?;
    rig.marker_names = names(MARKER_NAMES)?;
    Ok(rig)
}

fn read_skeleton(section: &[u8]) -> Result<Skeleton> {
    let joints = records::<StoredJoint>(section, Skeleton::MAX_JOINTS)?;
    let parent_of = |joint: &StoredJoint| (joint.parent != NO_PARENT).then_some(joint.parent as _);
    let rest = try_collect(joints.iter().map(|joint| joint.rest))?;
    Skeleton::new(&try_collect(joints.iter().map(parent_of))?, &rest)
}

fn read_skins(rig: &mut Rig, sizes: &[u8], entries: &[u8], names: &Names) -> Result<()> {
    let sizes = records::<u32>(sizes, Rig::MAX_ITEMS)?;
    let entries = records::<StoredEntry>(entries, Rig::MAX_ITEMS)?;
    let total: u64 = sizes.iter().map(|&size| u64::from(size)).sum();
    ErrorKind::Damaged.unless(sizes.len() == names.len() && total == entries.len() as u64)?;
    let joints = try_collect(entries.iter().map(|entry| entry.joint))?;
    let inverse_binds = try_collect(entries.iter().map(|entry| entry.inverse_bind))?;
    let mut own = 0..0;
    rig.set_skins(&try_collect(sizes.iter().enumerate().map(|(index, &size)| {
        own = own.end..own.end + size as usize;
        RigSkin::new(names.at(index), &joints[own.clone()], &inverse_binds[own.clone()])
    }))?)
}

fn read_curves(rig: &mut Rig, curves: &[u8], names: &Names) -> Result<()> {
    let curves = records::<StoredCurve>(curves, Rig::MAX_ITEMS)?;
    ErrorKind::Damaged.unless(curves.len() == names.len())?;
    rig.set_curves(&try_collect(
        curves
            .iter()
            .enumerate()
            .map(|(index, curve)| RigCurve::new(names.at(index), curve.rest, curve.joint as usize)),
    )?)
}
