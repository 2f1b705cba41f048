//! Moves the attributes of runs of vertices between the caller's memory and lanes.
//!
//! Vectors in structs are read and written directly, since copying them through a tile would cost
//! as much as the skinning.

use super::strided::{read_row, write_row};
use crate::kernel::Vector;
use crate::run::tile;
use crate::simd::{BLOCK, Isa, Shuffles};
use crate::view::{Block, FLOAT, Form, Raw};
use crate::{Vec3, Vec3s, Vec3sMut, View};
use core::marker::PhantomData;
use core::ops::Range;

/// The most vertices in a run. Each stage covers a run before the next starts, which keeps the
/// chains of dependent instructions short.
pub const RUN: usize = 64;
pub const RUN_GROUPS: usize = RUN / BLOCK;

/// Splits `count` vertices into runs of whole groups, and a last run of fewer than eight.
pub fn runs(count: usize) -> impl Iterator<Item = Range<usize>> {
    let whole = count / BLOCK * BLOCK;
    let rest = Some(whole..count).filter(|rest| !rest.is_empty());
    (0..whole).step_by(RUN).map(move |first| first..whole.min(first + RUN)).chain(rest)
}

/// Evenly spaced vectors, each of three adjacent floats.
#[derive(Clone, Copy)]
struct Triples {
    first: *mut u8,
    stride: usize,
}

impl Triples {
    #[inline]
    fn of(raw: &Raw<Vec3>, run: &Range<usize>) -> Option<Self> {
        let (layout, stride) = (&raw.layout, raw.layout.spacing.stride);
        let usual = matches!(layout.form, Form::Packed | Form::Records);
        (usual && !run.is_empty() && run.len().is_multiple_of(BLOCK) && run.end <= layout.len)
            .then(|| Self { first: raw.pointers[0].wrapping_add(run.start * stride), stride })
    }

    #[inline(always)]
    fn skipping(self, count: usize) -> Self {
        Self { first: self.at(count).cast(), ..self }
    }

    #[inline(always)]
    fn at(self, vertex: usize) -> *mut f32 {
        self.first.wrapping_add(vertex * self.stride).cast()
    }
}

/// Where a run of one attribute is read, and where it is written.
#[derive(Clone, Copy)]
pub struct AttributeRun<'a> {
    from: Triples,
    to: Triples,
    /// How many vectors `from` and `to` both have. It is a multiple of 8, and at least 8.
    len: usize,
    memory: PhantomData<Vec3sMut<'a>>,
}

impl AttributeRun<'_> {
    /// The same run, read from its output and overwritten there, for a second pass.
    pub fn again(self) -> Self {
        Self { from: self.to, ..self }
    }

    /// Clamps `first` so that every lane has a vector. That also keeps the compiler from giving
    /// each lane of each attribute a loop counter of its own.
    #[inline(always)]
    fn within<L: Shuffles>(&self, first: usize) -> usize {
        debug_assert!(self.len >= L::WIDTH && first + L::WIDTH <= self.len);
        first.min(self.len - L::WIDTH)
    }

    #[inline(always)]
    pub fn read<L: Shuffles>(&self, first: usize) -> Vector<L> {
        let from = self.from.skipping(self.within::<L>(first));
        debug_assert!(from.at(0).is_aligned());
        // SAFETY: `within` leaves a readable vector of three adjacent floats for each lane. The
        // packed load is used only where there are no gaps between them.
        unsafe {
            if L::HOLDS_A_BLOCK && from.stride == 3 * FLOAT {
                return Vector::from_array(L::read_packed_triples(from.at(0)));
            }
            let [x, y, z, _] = L::from_rows(
                #[inline(always)]
                |lane| read_row::<Vec3>(from.at(lane)),
            );
            Vector::new(x, y, z)
        }
    }

    #[inline(always)]
    pub fn write<L: Shuffles>(&self, first: usize, Vector { x, y, z }: Vector<L>) {
        let to = self.to.skipping(self.within::<L>(first));
        debug_assert!(to.at(0).is_aligned());
        // SAFETY: `within` leaves a writable vector of three adjacent floats for each lane. The
        // packed store is used only where there are no gaps between them.
        unsafe {
            if L::HOLDS_A_BLOCK && to.stride == 3 * FLOAT {
                return L::write_packed_triples([x, y, z], to.at(0));
            }
            L::to_rows(
                [x, y, z, z],
                #[inline(always)]
                |lane, row| write_row::<Vec3>(to.at(lane), row),
            );
        }
    }
}

/// The positions, the normals or the tangents of a mesh. A run is copied through `room` unless it
/// is whole groups of vectors of three adjacent floats.
pub struct Attribute<'a> {
    from: Vec3s<'a>,
    to: Vec3sMut<'a>,
    room: Vec3sMut<'a>,
    /// Whether results always stay in `room` until [`Self::close`], instead of going straight to
    /// the output.
    held_back: bool,
}

impl<'a> Attribute<'a> {
    /// If all vertices share one input vector, it is copied to the last element of the room now, so
    /// that writing an output cannot change it.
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

    /// Prepares to skin a `run`, which must come from [`runs`].
    #[inline]
    pub fn open(&self, isa: Isa, run: &Range<usize>) -> AttributeRun<'a> {
        debug_assert!(!run.is_empty() && run.len() <= RUN);
        let room = Triples { first: self.room.raw.pointers[0], stride: size_of::<Vec3>() };
        let len = run.len().next_multiple_of(BLOCK).clamp(BLOCK, RUN);
        let from = Triples::of(&self.from.raw, run).unwrap_or_else(|| {
            copy(isa, (&self.room, 0), (&self.from, run.start), len);
            room
        });
        AttributeRun { from, to: self.direct_output(run).unwrap_or(room), len, memory: PhantomData }
    }

    /// Copies the run's results to the output, if they were written to `room`.
    #[inline]
    pub fn close(&self, isa: Isa, run: &Range<usize>) {
        if self.direct_output(run).is_none() {
            copy(isa, (&self.to, run.start), (&self.room.into(), 0), run.len());
        }
    }
}

/// Copies up to [`RUN`] vectors between views of any layout. Each view comes with the index to
/// start at.
#[inline(never)]
fn copy(isa: Isa, to: (&Vec3sMut<'_>, usize), from: (&Vec3s<'_>, usize), count: usize) {
    let blocks = &mut [Block::ZERO; 3 * RUN_GROUPS];
    tile::load(isa, from.0, (0, from.1), count, blocks);
    tile::store(isa, to.0, (0, to.1), count, blocks);
}
