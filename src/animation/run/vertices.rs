//! Moves the attributes of runs of vertices between the caller's memory and lanes.
//!
//! Vectors in structs are read and written directly, since copying them through a tile would cost
//! as much as the skinning.

use crate::animation::view::influences::VertexLists;
use crate::kernel::Vector;
use crate::run::tile;
use crate::simd::{BLOCK, Isa, MOST_LANES, Quad, Quads, each, opaque};
use crate::view::{Block, FLOAT, Form, Raw};
use crate::{Floats, FloatsMut, Vec3, Vec3s, Vec3sMut};
use core::marker::PhantomData;
use core::ops::Range;

/// The most vertices in a run. Each stage covers a run before the next starts, which keeps the
/// chains of dependent instructions short.
pub const RUN: usize = 64;
pub const RUN_GROUPS: usize = RUN / BLOCK;

/// Splits `count` vertices into runs that fill the lanes of any back end, unless there are fewer than
/// sixteen. The last run reaches back into the one before if it has to. Each run comes with how many
/// of its vertices are there for that reason alone.
#[inline]
pub fn runs(count: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
    let (whole, mut end) = (count / MOST_LANES * MOST_LANES, 0);
    core::iter::from_fn(move || {
        let new = end;
        let start = if new < whole { new } else { count.saturating_sub(MOST_LANES) };
        end = if new < whole { whole.min(new + RUN) } else { count };
        (new < end).then(|| (start..end, new - start))
    })
}

/// How many vertices the loops take to cover the first `count` of a run: 16, 32, 48 or 64.
#[inline(always)]
pub fn padded(count: usize) -> usize {
    count.clamp(1, RUN).next_multiple_of(MOST_LANES)
}

/// The first vertex of each step that covers the first `count` vertices of a run.
#[inline(always)]
pub fn steps<L: Quads>(count: usize) -> impl Iterator<Item = usize> {
    (0..count.min(RUN).div_ceil(L::WIDTH)).map(|step| step * L::WIDTH)
}

/// One float for each vertex of a run.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Plane(pub [f32; RUN]);

impl Plane {
    pub const ZERO: Self = Self([0.0; RUN]);

    /// The step from vertex `first`. The mask changes no valid start, and spares a bounds check.
    #[inline(always)]
    pub fn get<L: Quads>(&self, first: usize) -> L {
        L::load(&self.0[first & (RUN - L::WIDTH)..])
    }

    #[inline(always)]
    pub fn set<L: Quads>(&mut self, first: usize, lanes: L) {
        lanes.store(&mut self.0[first & (RUN - L::WIDTH)..]);
    }

    /// Reads a `run` of numbers of any layout.
    #[inline(never)]
    pub fn read(&mut self, isa: Isa, from: &Floats<'_>, run: &Range<usize>) {
        let Some(mut cursor) = RowCursor::over_fields(&from.raw, run) else {
            return tile::load(
                isa,
                from,
                (0, run.start),
                run.len(),
                bytemuck::cast_slice_mut(&mut self.0),
            );
        };
        for number in &mut self.0[..run.len()] {
            // SAFETY: the cursor is at a float of the run, which the view has.
            *number = unsafe { cursor.at.cast::<f32>().read() };
            cursor.advance(1);
        }
    }

    /// Writes the numbers that follow the first `skip` to a `run` of any layout.
    #[inline(never)]
    pub fn write(&mut self, isa: Isa, to: &FloatsMut<'_>, run: &Range<usize>, skip: usize) {
        let Some(mut cursor) = RowCursor::over_fields(&to.raw, run) else {
            self.0.copy_within(skip.., 0);
            return tile::store(isa, to, (0, run.start), run.len(), bytemuck::cast_slice(&self.0));
        };
        for &number in &self.0[skip..][..run.len()] {
            // SAFETY: the cursor is at a float of the run, which the view has and may write.
            unsafe { cursor.at.cast::<f32>().write(number) };
            cursor.advance(1);
        }
    }
}

/// Evenly spaced vectors, each of three adjacent floats.
#[derive(Clone, Copy)]
struct Triples {
    first: *mut u8,
    stride: usize,
    len: usize,
}

impl Triples {
    /// Part of a view, if the view has that part and that layout.
    #[inline(always)]
    fn of(raw: &Raw<Vec3>, part: &Range<usize>) -> Option<Self> {
        let (layout, stride) = (&raw.layout, raw.layout.spacing.stride);
        let usual = matches!(layout.form, Form::Packed | Form::Records);
        let first = raw.pointers[0].wrapping_add(part.start.wrapping_mul(stride));
        (usual && part.end <= layout.len).then_some(Self { first, stride, len: part.len() })
    }

    /// Whether the vectors fill the steps of every back end.
    #[inline(always)]
    fn are_whole(&self) -> bool {
        self.len == padded(self.len)
    }

    #[inline(always)]
    fn at(self, vertex: usize) -> *mut f32 {
        self.first.wrapping_add(vertex * self.stride).cast()
    }

    /// The step from `first`, which is clamped so that every lane of whole vectors has one. That
    /// also keeps the compiler from giving each lane a loop counter of its own.
    #[inline(always)]
    fn step<L: Quads>(self, first: usize) -> Self {
        debug_assert!(self.are_whole() && first + L::WIDTH <= self.len);
        Self { first: self.at(first.min(self.len - L::WIDTH)).cast(), len: L::WIDTH, ..self }
    }
}

/// A run of one attribute to read. It has 16, 32, 48 or 64 vectors.
#[derive(Clone, Copy)]
pub struct VectorRun<'a>(Triples, PhantomData<Vec3s<'a>>);

impl<'a> VectorRun<'a> {
    #[inline]
    pub fn of(vectors: &'a [Vec3; RUN]) -> Self {
        let first = vectors.as_ptr().cast_mut().cast();
        Self(Triples { first, stride: size_of::<Vec3>(), len: RUN }, PhantomData)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// A cursor at the first vector.
    #[inline(always)]
    pub fn cursor(&self) -> RowCursor {
        RowCursor { at: self.0.first, stride: self.0.stride }
    }

    /// The four [rows](RowCursor) of the step from `first`.
    #[inline(always)]
    pub fn rows<L: Quads>(&self, first: usize) -> [L; 4] {
        let step = self.0.step::<L>(first);
        // SAFETY: `step` has `L::WIDTH` vectors, and `row` is below 4.
        each!(4, |row| unsafe {
            L::read_triples(
                #[inline(always)]
                |quad| step.at(row + 4 * quad),
            )
        })
    }
}

/// Walks evenly spaced items of vertices by *rows*. A row has vertices `v`, `v + 4` and so on, one
/// for each quad of a register. Four successive rows transpose to a step in the order of its vertices.
#[derive(Clone, Copy)]
pub struct RowCursor {
    pub at: *mut u8,
    pub stride: usize,
}

impl RowCursor {
    #[inline(always)]
    pub fn over(lists: VertexLists) -> Self {
        Self { at: lists.first.cast_mut(), stride: lists.stride }
    }

    /// A cursor at the start of a `run`, if the view has that run and is a float in each struct.
    #[inline(always)]
    fn over_fields(raw: &Raw<f32>, run: &Range<usize>) -> Option<Self> {
        let (layout, stride) = (&raw.layout, raw.layout.spacing.stride);
        let at = raw.pointers[0].wrapping_add(run.start.wrapping_mul(stride));
        (layout.form == Form::SpacedNumbers && run.end <= layout.len).then_some(Self { at, stride })
    }

    /// The item of the row's vertex in a quad.
    #[inline(always)]
    pub fn item<T>(self, quad: usize) -> *const T {
        // An address can add 4 or 8 strides, but 12 would take a register of its own.
        let (from, quad) = match quad {
            3 => (opaque(self.at.wrapping_add(4 * self.stride)), 2),
            _ => (self.at, quad),
        };
        from.wrapping_add(4 * quad * self.stride).cast()
    }

    /// Goes on by some vertices. The compiler would otherwise keep a counter for each quad, and run
    /// out of registers.
    #[inline(always)]
    pub fn advance(&mut self, vertices: usize) {
        self.at = opaque(self.at.wrapping_add(vertices.wrapping_mul(self.stride)));
    }
}

/// The positions, the normals or the tangents of a mesh in its bind pose.
pub struct Attribute<'a> {
    /// `None` if all vertices share one vector. That is copied to the room at the start, so that
    /// writing an output cannot change it.
    view: Option<&'a Vec3s<'a>>,
    /// Stands in for a run that is partial, or is not of three adjacent floats.
    room: &'a mut Option<[Vec3; RUN]>,
}

impl<'a> Attribute<'a> {
    #[inline]
    pub fn new(view: &'a Vec3s<'a>, room: &'a mut Option<[Vec3; RUN]>) -> Self {
        if view.is_shared() {
            *room = Some([view.get(0).unwrap_or_default(); RUN]);
        }
        Self { view: Some(view).filter(|view| !view.is_shared()), room }
    }

    /// The vectors of a `run` from [`runs`].
    #[inline(always)]
    pub fn open(&mut self, isa: Isa, run: &Range<usize>) -> VectorRun<'_> {
        if let Some(view) = self.view
            && let Some(direct) = Triples::of(&view.raw, run)
            && direct.are_whole()
        {
            return VectorRun(direct, PhantomData);
        }
        VectorRun::of(self.copied(isa, run))
    }

    #[inline(never)]
    fn copied(&mut self, isa: Isa, run: &Range<usize>) -> &[Vec3; RUN] {
        let room = self.room.get_or_insert_with(|| [Vec3::ZERO; RUN]);
        if let Some(view) = self.view {
            copy_in(isa, room, view, run);
        }
        room
    }
}

/// Copies up to [`RUN`] vectors of any layout, and pads them with the last.
#[inline(never)]
pub fn copy_in(isa: Isa, room: &mut [Vec3; RUN], from: &Vec3s<'_>, run: &Range<usize>) {
    let count = run.len().min(RUN);
    let blocks = &mut [Block::ZERO; 3 * RUN_GROUPS];
    tile::load(isa, from, (0, run.start), count, blocks);
    tile::store(isa, &Vec3sMut::from(&mut room[..]), (0, 0), count, blocks);
    let last = room[count.saturating_sub(1)];
    room[count..padded(count)].fill(last);
}

/// Writes a `run` of vectors of any layout, from those of `planes` that follow the first `skip`.
#[inline(never)]
pub fn copy_out(isa: Isa, to: &Vec3sMut<'_>, run: &Range<usize>, planes: &[Plane], skip: usize) {
    let [x, y, z] = each!(3, |c| &planes[c].0[skip..][..run.len()]);
    if let Some(to) = Triples::of(&to.raw, run) {
        for vertex in 0..to.len {
            // SAFETY: `to` has that many writable vectors of three adjacent floats.
            unsafe { to.at(vertex).cast::<[f32; 3]>().write([x[vertex], y[vertex], z[vertex]]) };
        }
        return;
    }
    let groups = &mut [[Block::ZERO; 3]; RUN_GROUPS];
    for (c, floats) in [x, y, z].into_iter().enumerate() {
        let (whole, rest) = floats.as_chunks();
        for (group, block) in whole.iter().enumerate() {
            groups[group][c].0 = *block;
        }
        if !rest.is_empty() {
            groups[whole.len()][c].0[..rest.len()].copy_from_slice(rest);
        }
    }
    tile::store(isa, to, (0, run.start), run.len(), groups.as_flattened());
}

/// A run of one attribute to write. It has 16, 32, 48 or 64 vectors.
#[derive(Clone, Copy)]
pub struct VectorRunMut<'a>(Triples, PhantomData<Vec3sMut<'a>>);

impl<'a> VectorRunMut<'a> {
    /// It is `None` if the run has to go through [`copy_out`].
    #[inline(always)]
    pub fn of(view: &Vec3sMut<'a>, run: &Range<usize>) -> Option<Self> {
        let to = Triples::of(&view.raw, run)?;
        if to.are_whole() { Some(Self(to, PhantomData)) } else { None }
    }

    #[inline(always)]
    pub fn write<L: Quads>(&self, first: usize, Vector { x, y, z }: Vector<L>) {
        let to = self.0.step::<L>(first);
        debug_assert!(to.at(0).is_aligned());
        // SAFETY: `step` leaves a writable vector of three adjacent floats for each lane. The
        // packed store is used only where there are no gaps between them.
        unsafe {
            if L::HOLDS_A_BLOCK && to.stride == 3 * FLOAT {
                let columns = each!(3, |c| [x, y, z][c].in_packed_order::<false>(true));
                return L::write_packed_triples(columns, to.at(0));
            }
            L::to_rows(
                [x, y, z, z],
                #[inline(always)]
                |lane, row| L::write_triple(to.at(lane), row),
            );
        }
    }

    /// This run and `next` as one, if each vector of `next` directly follows that of `self`.
    #[inline(always)]
    pub fn paired_with(self, next: Self) -> Option<PairRunMut<'a>> {
        let (Self(to, _), Self(next, _)) = (self, next);
        let follows = next.first == to.first.wrapping_add(3 * FLOAT) && to.stride >= 6 * FLOAT;
        let is_pair = follows && next.stride == to.stride && next.len == to.len;
        is_pair.then_some(PairRunMut(to, PhantomData))
    }
}

/// Runs of two attributes that lie side by side in the caller's structs, as a position and a normal
/// usually do. Six adjacent floats take fewer stores than two lots of three.
#[derive(Clone, Copy)]
pub struct PairRunMut<'a>(Triples, PhantomData<Vec3sMut<'a>>);

impl PairRunMut<'_> {
    #[inline(always)]
    pub fn write<L: Quads>(&self, first: usize, a: Vector<L>, b: Vector<L>) {
        let to = self.0.step::<L>(first);
        if to.stride == 6 * FLOAT {
            // SAFETY: `step` leaves six writable floats for each lane, with no gaps between them.
            return unsafe { L::write_packed_sixes([a.x, a.y, a.z, b.x, b.y, b.z], to.at(0)) };
        }
        for (offset, columns) in [(0, [a.x, a.y, a.z, b.x]), (2, [a.z, b.x, b.y, b.z])] {
            L::to_rows(
                columns,
                #[inline(always)]
                // SAFETY: `step` leaves six adjacent writable floats for each lane, and these are
                // the first four or the last four.
                |lane, row| unsafe { to.at(lane).add(offset).cast::<Quad>().write_unaligned(row) },
            );
        }
    }
}
