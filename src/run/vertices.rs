//! Moves runs of vertices between the caller's memory and lanes.
//!
//! Vectors in structs are used where they lie, since a tile would cost as much as the skinning.

use super::strided::read_row;
use super::tile;
use crate::kernel::Vector;
use crate::simd::{BLOCK, Isa, Mask, Quad, Shuffles, cold_path, each, lane_starts};
use crate::view::influences::{Influences, JointIndex, JointWeight, MAX_INFLUENCES, Number};
use crate::view::{Block, FLOAT, Form, Raw};
use crate::{Vec3, Vec3s, Vec3sMut, View};
use core::marker::PhantomData;
use core::ops::Range;

/// The most vertices in a run. Each stage covers a run before the next starts, which keeps the
/// chains of dependent instructions short.
pub const RUN: usize = 64;
pub const RUN_GROUPS: usize = RUN / BLOCK;

/// Runs of whole groups, and then what is left of `count`.
pub fn runs(count: usize) -> impl Iterator<Item = Range<usize>> {
    let whole = count / BLOCK * BLOCK;
    let rest = Some(whole..count).filter(|rest| !rest.is_empty());
    (0..whole).step_by(RUN).map(move |first| first..whole.min(first + RUN)).chain(rest)
}

/// The influences of a run. Vertices beyond it have any joints.
pub struct InfluenceTile {
    pub per_vertex: usize,
    pub groups: usize,
    pub joints: [[[u16; MAX_INFLUENCES]; BLOCK]; RUN_GROUPS],
    /// Those of a vertex sum to 1.
    pub weights: [[Block; MAX_INFLUENCES]; RUN_GROUPS],
}

impl InfluenceTile {
    pub const EMPTY: Self = Self {
        per_vertex: 0,
        groups: 0,
        joints: [[[0; MAX_INFLUENCES]; BLOCK]; RUN_GROUPS],
        weights: [[Block::ZERO; MAX_INFLUENCES]; RUN_GROUPS],
    };

    /// Takes the first [`RUN`] vertices.
    #[inline(always)]
    pub fn read<L: Shuffles>(&mut self, run: &Influences<'_>) {
        let count = run.len.min(RUN);
        (self.per_vertex, self.groups) = (run.per_vertex, count.div_ceil(BLOCK));
        // SAFETY: the run has that many vertices, and each arm names their type.
        unsafe {
            match run.joints.number {
                Number::U8 => self.read_joints::<u8>(run, count),
                _ => self.read_joints::<u16>(run, count),
            }
            match run.weights.number {
                Number::U8 => self.read_weights::<L, u8>(run, count),
                Number::U16 => self.read_weights::<L, u16>(run, count),
                Number::F32 => self.read_weights::<L, f32>(run, count),
            }
        }
        self.normalize::<L>();
    }

    /// (slots, groups), in a form that spares the loops over them their bounds checks.
    #[inline(always)]
    pub fn shape(&self) -> (usize, usize) {
        (self.per_vertex.min(MAX_INFLUENCES), self.groups.min(RUN_GROUPS))
    }

    /// # Safety
    /// The run has `count` vertices, whose joints are `J`s.
    #[inline(always)]
    unsafe fn read_joints<J: JointIndex>(&mut self, run: &Influences<'_>, count: usize) {
        let (slots, joints) = (self.shape().0, run.joints);
        let tile: &mut [[u16; MAX_INFLUENCES]; RUN] = bytemuck::cast_mut(&mut self.joints);
        for quad in 0..slots / 4 {
            for vertex in 0..count {
                // SAFETY: the vertex has these four.
                let four = unsafe { joints.read::<J, 4>(vertex, 4 * quad) };
                tile[vertex].as_chunks_mut().0[quad] = each!(4, |i| four[i].into());
            }
        }
        for slot in slots / 4 * 4..slots {
            for vertex in 0..count {
                // SAFETY: the vertex has this one.
                tile[vertex][slot] = unsafe { joints.read::<J, 1>(vertex, slot) }[0].into();
            }
        }
    }

    /// # Safety
    /// The run has `count` vertices, whose weights are `W`s.
    #[inline(always)]
    unsafe fn read_weights<L: Shuffles, W: JointWeight>(
        &mut self,
        run: &Influences<'_>,
        count: usize,
    ) {
        let ((slots, groups), weights) = (self.shape(), run.weights);
        let quads = if count.is_multiple_of(BLOCK) { slots / 4 } else { 0 };
        for quad in 0..quads {
            for group in 0..groups {
                for first in lane_starts::<L>(BLOCK) {
                    let columns = L::from_rows(
                        #[inline(always)]
                        |lane| {
                            let vertex = group * BLOCK + first + lane;
                            // SAFETY: the group is whole, and the vertex has these four.
                            let four = unsafe { weights.read::<W, 4>(vertex, 4 * quad) };
                            Quad::from(each!(4, |i| four[i].into()))
                        },
                    );
                    for i in 0..4 {
                        columns[i].store(&mut self.weights[group][4 * quad + i].0[first..]);
                    }
                }
            }
        }
        for slot in 4 * quads..slots {
            for vertex in 0..count {
                // SAFETY: the vertex has this one.
                let [weight] = unsafe { weights.read::<W, 1>(vertex, slot) };
                self.weights[vertex / BLOCK][slot].0[vertex % BLOCK] = weight.into();
            }
        }
    }

    /// Dividing by the sum also undoes the scale of integers, and their rounding.
    #[inline(always)]
    fn normalize<L: Shuffles>(&mut self) {
        let (slots, groups) = self.shape();
        for group in 0..groups {
            let weights = &mut self.weights[group];
            for first in lane_starts::<L>(BLOCK) {
                let mut sum = L::zero();
                for slot in 0..slots {
                    sum = sum + L::load(&weights[slot].0[first..]);
                }
                let (mut gain, nothing) = (sum.recip(), sum.lt(L::splat(f32::MIN_POSITIVE)));
                gain = gain.keep_if(!nothing).tainted_by(sum);
                for slot in 0..slots {
                    let weight = &mut weights[slot].0[first..];
                    (L::load(weight) * gain).store(weight);
                }
                if nothing.any() {
                    cold_path();
                    let weight = &mut weights[0].0[first..];
                    L::select(nothing, L::one(), L::load(weight)).store(weight);
                }
            }
        }
    }
}

/// Whole groups of vectors, each of three adjacent floats.
#[derive(Clone, Copy)]
struct Triples {
    first: *mut u8,
    stride: usize,
}

impl Triples {
    #[inline]
    fn of(raw: &Raw<Vec3>, run: &Range<usize>) -> Option<Self> {
        let (layout, stride) = (&raw.layout, raw.layout.spacing.stride);
        let usual = matches!(layout.form, Form::Packed | Form::Records) && !layout.spacing.double;
        (usual && run.len().is_multiple_of(BLOCK) && run.end <= layout.len)
            .then(|| Self { first: raw.pointers[0].wrapping_add(run.start * stride), stride })
    }

    #[inline(always)]
    fn at(self, vertex: usize) -> *mut f32 {
        self.first.wrapping_add(vertex * self.stride).cast()
    }
}

/// Where a run of one attribute is read, and where it is written.
#[derive(Clone, Copy)]
pub struct Stream<'a> {
    from: Triples,
    to: Triples,
    /// The vectors that both have.
    len: usize,
    memory: PhantomData<Vec3sMut<'a>>,
}

impl Stream<'_> {
    /// The stream that works in place on what this one wrote.
    pub fn again(self) -> Self {
        Self { from: self.to, ..self }
    }

    /// Zero beyond the run.
    #[inline(always)]
    pub fn read<L: Shuffles>(&self, first: usize) -> Vector<L> {
        if first >= self.len.saturating_sub(L::WIDTH - 1) {
            return Vector::zero();
        }
        // SAFETY: there is a vector for each lane, as was just checked.
        unsafe {
            if L::WIDTH == BLOCK && self.from.stride == 3 * FLOAT {
                return Vector::from_array(L::read_triples(self.from.at(first)));
            }
            let [x, y, z, _] = L::from_rows(
                #[inline(always)]
                |lane| read_row::<Vec3>(self.from.at(first + lane)),
            );
            Vector::new(x, y, z)
        }
    }

    #[inline(always)]
    pub fn write<L: Shuffles>(&self, first: usize, Vector { x, y, z }: Vector<L>) {
        if first >= self.len.saturating_sub(L::WIDTH - 1) {
            return;
        }
        let to = self.to;
        // SAFETY: there is a vector for each lane, as was just checked, and `to` is writable.
        unsafe {
            if L::WIDTH == BLOCK && to.stride == 3 * FLOAT {
                return L::write_triples([x, y, z], to.at(first));
            }
            L::to_rows(
                [x, y, z, z],
                #[inline(always)]
                |lane, row| {
                    let (to, row) = (to.at(first + lane), row.to_array());
                    to.cast::<[f32; 2]>().write([row[0], row[1]]);
                    to.add(2).write(row[2]);
                },
            );
        }
    }
}

/// The positions, the normals or the tangents of a mesh. Runs that are not whole groups of floats
/// in structs go through `room`.
pub struct Attribute<'a> {
    from: Vec3s<'a>,
    to: Vec3sMut<'a>,
    room: Vec3sMut<'a>,
    /// Whether results wait in the room until the run is closed.
    held_back: bool,
}

impl<'a> Attribute<'a> {
    /// One vector for all is read now, into the last place of the room.
    pub fn new(
        (from, to): (Vec3s<'a>, Vec3sMut<'a>),
        [room @ .., shared]: &'a mut [Vec3; RUN + 1],
        held_back: bool,
    ) -> Self {
        let from = match from.get(0).filter(|_| from.is_shared()) {
            Some(value) => {
                *shared = value;
                View::one(&*shared)
            }
            None => from,
        };
        Self { from, to, room: room.into(), held_back }
    }

    #[inline]
    fn direct_output(&self, run: &Range<usize>) -> Option<Triples> {
        Triples::of(&self.to.raw, run).filter(|_| !self.held_back)
    }

    /// For one of [`runs`].
    #[inline]
    pub fn open(&self, isa: Isa, run: &Range<usize>) -> Stream<'a> {
        let room = Triples { first: self.room.raw.pointers[0], stride: size_of::<Vec3>() };
        let len = run.len().next_multiple_of(BLOCK).min(RUN);
        let from = Triples::of(&self.from.raw, run).unwrap_or_else(|| {
            copy(isa, (&self.room, 0), (&self.from, run.start), len);
            room
        });
        Stream { from, to: self.direct_output(run).unwrap_or(room), len, memory: PhantomData }
    }

    #[inline]
    pub fn close(&self, isa: Isa, run: &Range<usize>) {
        if self.direct_output(run).is_none() {
            copy(isa, (&self.to, run.start), (&self.room.into(), 0), run.len());
        }
    }
}

/// Up to a run, between any places of any layouts.
#[inline(never)]
fn copy(isa: Isa, to: (&Vec3sMut<'_>, usize), from: (&Vec3s<'_>, usize), count: usize) {
    let blocks = &mut [Block::ZERO; 3 * RUN_GROUPS];
    tile::load(isa, from.0, (0, from.1), count, blocks);
    tile::store(isa, to.0, (0, to.1), count, blocks);
}
