//! Reads the joints and weights of a run of vertices.

use super::vertices::{Plane, RUN, RowCursor, VectorRun, padded, steps};
use crate::animation::kernel::affine::Affine;
use crate::animation::kernel::skin::moved_coordinate;
use crate::animation::view::influences::{
    Influences, JointWeight, MAX_INFLUENCES, Number, VertexLists,
};
use crate::simd::{
    Flat, FloatLanes, Isa, Mask, Quad, Quads, cold_path, dispatch_moves, each, inlined, opaque,
};

/// A vertex whose weights sum to less than this is *weightless*, and follows its first joint.
const LEAST_SUM: f32 = f32::MIN_POSITIVE;

/// A list whose indices are masked into range, so that reading it is sound even if an output
/// overwrites the indices after they were checked. Its length must be a power of two, so that
/// masking leaves valid indices unchanged.
#[derive(Clone, Copy)]
pub struct MaskedList<'a, T> {
    items: &'a [T],
    mask: usize,
}

impl<'a, T> MaskedList<'a, T> {
    #[inline(always)]
    pub fn new(items: &'a [T]) -> Option<Self> {
        debug_assert!(items.is_empty() || items.len().is_power_of_two());
        Some(Self { items, mask: items.len().checked_sub(1)? })
    }

    #[inline(always)]
    pub fn get(&self, index: u16) -> &'a T {
        // SAFETY: a masked index is at most `mask`, which is the last index of `items`.
        unsafe { self.items.get_unchecked(usize::from(index) & self.mask) }
    }
}

impl<'a> MaskedList<'a, Affine> {
    /// Whether eight times any index fits 16 bits. An address can scale it by another eight, which
    /// is the size of a matrix.
    #[inline(always)]
    fn is_short(&self) -> bool {
        self.mask < 1 << 13
    }

    /// Four matrices of a [short](Self::is_short) list. One load, mask and shift serve all four
    /// indices.
    #[inline(always)]
    fn get_four(&self, indices: [u16; 4]) -> [&'a Affine; 4] {
        let masks = (self.mask as u64 % (1 << 13)) * 0x0001_0001_0001_0001;
        let mut eighths = (bytemuck::cast::<_, u64>(indices) & masks) << 3;
        // The compiler would otherwise mask and shift each index on its own again.
        if size_of::<usize>() == size_of::<u64>() {
            eighths = opaque(core::ptr::without_provenance_mut(eighths as usize)).addr() as u64;
        }
        let halves = [eighths as u32, (eighths >> 32) as u32];
        each!(4, |i| {
            let place = if cfg!(target_endian = "little") { i } else { 3 - i };
            let eighths = (halves[place / 2] >> (place % 2 * 16)) & 0xffff;
            // SAFETY: the offset is the size of a matrix times a masked index, which is at most
            // `mask`, the last index of `items`.
            unsafe { &*self.items.as_ptr().byte_add(8 * eighths as usize) }
        })
    }
}

/// A copy of the influences of a run, as `u16` joints and `f32` weights.
pub struct InfluenceTile {
    pub joints: [[u16; MAX_INFLUENCES]; RUN],
    /// The weights of each slot after [`Self::read_by_slots`]. After [`Self::read`], the same memory
    /// holds [those of each vertex](Self::weights_by_vertex).
    pub weights: [Plane; MAX_INFLUENCES],
}

impl InfluenceTile {
    pub const EMPTY: Self =
        Self { joints: [[0; MAX_INFLUENCES]; RUN], weights: [Plane::ZERO; MAX_INFLUENCES] };

    /// The tile in `room`, which is put there if there is none yet.
    #[inline(never)]
    pub fn made_in(room: &mut Option<Self>) -> &mut Self {
        // `get_or_insert_with` would first build a second tile on the stack.
        if room.is_none() {
            *room = const { Some(Self::EMPTY) };
        }
        let Some(tile) = room else { unreachable!("the room was just filled") };
        tile
    }

    #[inline(always)]
    pub fn weights_by_vertex(&mut self) -> &mut [[f32; MAX_INFLUENCES]; RUN] {
        bytemuck::cast_mut(&mut self.weights)
    }

    /// Copies the first [`RUN`] vertices of `run`, and pads them with the last. A weightless vertex
    /// gets a weight of 1 for its first joint, and 0 for the others.
    pub fn read(&mut self, run: &Influences<'_>) -> WideInfluences<'_> {
        self.read_joints(run);
        self.read_weights(run);
        for weights in &mut self.weights_by_vertex()[..padded(run.len)] {
            let sum: f32 = weights[..run.per_vertex].iter().sum();
            for slot in 0..run.per_vertex {
                weights[slot] = mended(weights[slot], slot, sum);
            }
        }
        self.lists(run)
    }

    /// [`Self::read`], with the weights transposed to have a vertex in each lane.
    #[inline(never)]
    pub fn read_by_slots(&mut self, isa: Isa, run: &Influences<'_>) {
        self.read_joints(run);
        let planes = &mut self.weights;
        // SAFETY: each arm passes the type that it matched.
        dispatch_moves!(isa, L => unsafe {
            match run.weights.number {
                Number::U8 => transpose_weights::<L, u8>(planes, run),
                Number::U16 => transpose_weights::<L, u16>(planes, run),
                Number::F32 => transpose_weights::<L, f32>(planes, run),
            }
            mend_planes::<L>(planes, run);
        });
    }

    #[inline(never)]
    fn read_joints(&mut self, run: &Influences<'_>) {
        // SAFETY: each arm passes the type that it matched. Joints that are not `u8` are `u16`.
        unsafe {
            match run.joints.number {
                Number::U8 => widen(&mut self.joints, run, run.joints, widen_bytes),
                _ => widen(&mut self.joints, run, run.joints, |four| four),
            }
        }
    }

    #[inline(never)]
    fn read_weights(&mut self, run: &Influences<'_>) {
        // SAFETY: each arm passes the type that it matched.
        unsafe {
            match run.weights.number {
                Number::U8 => {
                    widen(self.weights_by_vertex(), run, run.weights, widen_weights::<u8>)
                }
                Number::U16 => {
                    widen(self.weights_by_vertex(), run, run.weights, widen_weights::<u16>)
                }
                Number::F32 => {
                    widen(self.weights_by_vertex(), run, run.weights, widen_weights::<f32>)
                }
            }
        }
    }

    /// The tile, once it holds the lists of `run` by vertex.
    #[inline(always)]
    fn lists(&self, run: &Influences<'_>) -> WideInfluences<'_> {
        let joints = VertexLists::of(self.joints.flat().as_ptr(), size_of_val(&self.joints[0]));
        let weights = VertexLists::of(
            self.weights.as_ptr().cast::<f32>(),
            size_of::<[f32; MAX_INFLUENCES]>(),
        );
        // SAFETY: the borrowed tile has `RUN` lists of the greatest length, of these types.
        WideInfluences(unsafe {
            Influences::from_raw(joints, weights, run.per_vertex, padded(run.len))
        })
    }
}

/// The weight in a slot, if the vertex's weights have this `sum`.
#[inline(always)]
fn mended<L: FloatLanes>(weight: L, slot: usize, sum: L) -> L {
    L::select(sum.lt(L::splat(LEAST_SUM)), L::splat(f32::from(slot == 0)).tainted_by(sum), weight)
}

#[inline(always)]
fn mend_planes<L: Quads>(planes: &mut [Plane; MAX_INFLUENCES], run: &Influences<'_>) {
    let slots = run.per_vertex.min(MAX_INFLUENCES);
    for first in steps::<L>(padded(run.len)) {
        let mut sum = planes[0].get::<L>(first);
        for slot in 1..slots {
            sum = sum + planes[slot].get::<L>(first);
        }
        for slot in 0..if sum.lt(L::splat(LEAST_SUM)).any() { slots } else { 0 } {
            cold_path();
            planes[slot].set(first, mended(planes[slot].get(first), slot, sum));
        }
    }
}

/// Fills a plane for each slot from up to [`RUN`] vertices, and pads them with the last.
///
/// # Safety
/// The weights of `run` are of type `W`.
#[inline(always)]
unsafe fn transpose_weights<L: Quads, W: JointWeight>(
    planes: &mut [Plane; MAX_INFLUENCES],
    run: &Influences<'_>,
) {
    let (count, slots, weights) =
        (run.len.min(RUN), run.per_vertex.min(MAX_INFLUENCES), run.weights);
    let fours = if count == padded(count) { slots / 4 } else { 0 };
    for four in 0..fours {
        for first in steps::<L>(count) {
            let step = weights.starting_at(first);
            let columns = L::from_rows(
                #[inline(always)]
                |lane| {
                    // SAFETY: the run is whole steps, and has slots `4 * four` to `4 * four + 3`.
                    let given = unsafe { step.read::<W, [W; 4]>(lane, 4 * four) };
                    if W::NUMBER == Number::F32 {
                        // SAFETY: these are the same four weights, which are floats already.
                        return unsafe { step.read::<W, Quad>(lane, 4 * four) };
                    }
                    widen_weights(given).into()
                },
            );
            for i in 0..4 {
                planes[4 * four + i].set(first, columns[i]);
            }
        }
    }
    for slot in 4 * fours..if count == 0 { 0 } else { slots } {
        for vertex in 0..padded(count) {
            // SAFETY: the vertex is below the run's length, and the run has this slot.
            planes[slot].0[vertex] =
                unsafe { weights.read::<W, W>(vertex.min(count - 1), slot) }.weight();
        }
    }
}

/// The compiler would shift each byte into place on its own.
#[inline(always)]
fn widen_bytes(four: [u8; 4]) -> [u16; 4] {
    let bytes = bytemuck::cast([u32::from_ne_bytes(four), 0, 0, 0]);
    bytemuck::cast::<_, [_; 2]>(wide::u16x8::from_u8x16_low(bytes))[0]
}

#[inline(always)]
fn widen_weights<W: JointWeight>(four: [W; 4]) -> [f32; 4] {
    each!(4, |i| four[i].weight())
}

/// Converts the joints or the weights of up to [`RUN`] vertices, and pads them with the last.
///
/// # Safety
/// `lists` is `run.joints` or `run.weights`, and its numbers are of type `N`.
#[inline(always)]
unsafe fn widen<N: bytemuck::Pod, Wide: Copy>(
    rows: &mut [[Wide; MAX_INFLUENCES]; RUN],
    run: &Influences<'_>,
    lists: VertexLists,
    convert: impl Fn([N; 4]) -> [Wide; 4],
) {
    let (count, slots) = (run.len.min(RUN), run.per_vertex.min(MAX_INFLUENCES));
    for quad in 0..slots / 4 {
        let mut cursor = RowCursor::over(lists);
        for vertex in 0..count {
            // SAFETY: the cursor is at this vertex, which has slots `4 * quad` to `4 * quad + 3`.
            let four = unsafe { cursor.at.cast::<[N; 4]>().add(quad).read() };
            rows[vertex].as_chunks_mut().0[quad] = convert(four);
            cursor.advance(1);
        }
    }
    for slot in slots / 4 * 4..slots {
        let mut cursor = RowCursor::over(lists);
        for vertex in 0..count {
            // SAFETY: the cursor is at this vertex, which has this slot.
            rows[vertex][slot] = convert([unsafe { cursor.at.cast::<N>().add(slot).read() }; 4])[0];
            cursor.advance(1);
        }
    }
    for vertex in count.max(1)..padded(count) {
        rows[vertex] = rows[vertex - 1];
    }
}

/// The influences of 16, 32, 48 or 64 vertices, with `u16` joints and `f32` weights.
#[derive(Clone, Copy)]
pub struct WideInfluences<'a>(Influences<'a>);

impl<'a> WideInfluences<'a> {
    /// The influences of `run`. Lists that are partial or of another type are copied to `tile`.
    #[inline(always)]
    pub fn of(run: &Influences<'a>, tile: &'a mut Option<InfluenceTile>) -> Self {
        let is_whole = run.len == padded(run.len);
        let keeps_joints = is_whole && run.joints.number == Number::U16;
        let keeps_weights = is_whole && run.weights.number == Number::F32;
        let (mut joints, mut weights) = (run.joints, run.weights);
        if !(keeps_joints && keeps_weights) {
            let tile = InfluenceTile::made_in(tile);
            if !keeps_joints {
                tile.read_joints(run);
            }
            if !keeps_weights {
                tile.read_weights(run);
            }
            let Self(copied) = tile.lists(run);
            joints = if keeps_joints { joints } else { copied.joints };
            weights = if keeps_weights { weights } else { copied.weights };
        }
        let joints = VertexLists::of(joints.first.cast::<u16>(), joints.stride);
        let weights = VertexLists::of(weights.first.cast::<f32>(), weights.stride);
        // SAFETY: each of the lists is either that of a whole run of this type, or its padded copy
        // in the borrowed tile.
        Self(unsafe { Influences::from_raw(joints, weights, run.per_vertex, padded(run.len)) })
    }

    /// Linear blending of the `chosen` attributes of the first `count` vertices, where each has joints of
    /// its own. It returns false if one of them is weightless.
    ///
    /// The lanes first hold the floats of a vertex's matrix, so that the palette needs no
    /// transposing. Then they hold a vertex in each quad. Row `r` of a step's results goes to plane
    /// `r` of `out`; see [`RowCursor`]. The first attribute is positions, whose fourth
    /// float comes out as the sum of the weights, since the palette's last rows are (0, 0, 0, 1).
    #[inline(always)]
    pub fn move_vectors<L: Quads>(
        &self,
        out: &mut [[Plane; 4]; 3],
        (vectors, chosen): (&[VectorRun<'_>; 3], [bool; 3]),
        palette: MaskedList<'_, Affine>,
        count: usize,
    ) -> bool {
        let Influences { joints, weights, per_vertex, len, .. } = self.0;
        let mut count = count.min(len);
        for attribute in 0..3 {
            count = count.min(vectors[attribute].len());
        }
        let (mut joints, mut weights) = (RowCursor::over(joints), RowCursor::over(weights));
        let (mut vectors, mut least) =
            (each!(3, |attribute| vectors[attribute].cursor()), L::one());
        let mut move_all = inlined(
            #[inline(always)]
            |fours: usize, slots: usize, chosen: [bool; 3]| {
                for first in steps::<L>(count) {
                    for row in 0..4 {
                        // SAFETY: the cursors are at this row. The length of the lists is a multiple of
                        // `L::WIDTH` and at least `count`, so they have its whole step.
                        let [x, y, z, origin] = unsafe {
                            // The counts that meshes usually have are unrolled.
                            match (fours, slots) {
                                (1, 4) => sum_matrices::<L>(joints, weights, (1, 4), palette),
                                (_, 1) => sum_matrices::<L>(joints, weights, (0, 1), palette),
                                (_, 2) => sum_matrices::<L>(joints, weights, (0, 2), palette),
                                (_, 3) => sum_matrices::<L>(joints, weights, (0, 3), palette),
                                shape => sum_matrices::<L>(joints, weights, shape, palette),
                            }
                        };
                        least = origin.min(least);
                        for attribute in 0..3 {
                            if chosen[attribute] {
                                let cursor = &mut vectors[attribute];
                                // SAFETY: the cursor is at this row. The length of the run is a multiple
                                // of `L::WIDTH` and at least `count`, so it has the row's whole step.
                                let [vx, vy, vz, _] = unsafe {
                                    L::read_triples(
                                        #[inline(always)]
                                        |quad| cursor.item(quad),
                                    )
                                }
                                .spread();
                                let translation = if attribute == 0 { Some(origin) } else { None };
                                out[attribute][row].set(
                                    first,
                                    moved_coordinate([x, y, z], [vx, vy, vz], translation),
                                );
                                cursor.advance(1);
                            }
                        }
                        joints.advance(1);
                        weights.advance(1);
                    }
                    // The rows have passed the first four vertices of the step.
                    joints.advance(L::WIDTH - 4);
                    weights.advance(L::WIDTH - 4);
                    for attribute in 0..3 {
                        if chosen[attribute] {
                            vectors[attribute].advance(L::WIDTH - 4);
                        }
                    }
                }
            },
        );
        // The usual meshes get loops without branches, which have more registers for their pointers.
        let fours = if palette.is_short() { per_vertex / 4 } else { 0 };
        match (fours, per_vertex, chosen) {
            (1, 4, [true, false, false]) => move_all(1, 4, [true, false, false]),
            (1, 4, [true, true, false]) => move_all(1, 4, [true, true, false]),
            (1, 4, [true, true, true]) => move_all(1, 4, [true, true, true]),
            _ => move_all(fours, per_vertex, chosen),
        }
        !least.spread()[3].lt(L::splat(LEAST_SUM)).any()
    }
}

/// The columns of the weighted sum of matrices, for the vertex in each quad of a row.
///
/// The loop is bound by its loads, so it takes the first slots in `fours`, with one load for four
/// joints or four weights.
///
/// # Safety
/// Each vertex of the row has `slots` joints of type `u16`, and as many weights of type `f32`.
/// That is at least `4 * fours`.
#[inline(always)]
unsafe fn sum_matrices<L: Quads>(
    joints: RowCursor,
    weights: RowCursor,
    (fours, slots): (usize, usize),
    palette: MaskedList<'_, Affine>,
) -> [L; 4] {
    // Adding to −0 changes nothing, so the first term costs no addition.
    let mut sums = [L::splat(-0.0); 4];
    let mut add = inlined(
        #[inline(always)]
        |quad: usize, matrix: &Affine, weight: L| {
            for register in 0..4 {
                let (holds, first) = L::place_in_matrices(register);
                if holds == quad {
                    sums[register] =
                        L::load(&matrix.flat()[first..]).mul_add(weight, sums[register]);
                }
            }
        },
    );
    for four in 0..fours {
        for quad in 0..L::QUADS {
            // SAFETY: the caller guarantees this vertex, and slots `4 * four` to `4 * four + 3`.
            let (joints, weights) = unsafe {
                (
                    joints.item::<[u16; 4]>(quad).add(four).read(),
                    weights.item::<[f32; 4]>(quad).add(four).read(),
                )
            };
            let (matrices, weights) = (palette.get_four(joints), L::repeated(weights).spread());
            for i in 0..4 {
                add(quad, matrices[i], weights[i]);
            }
        }
    }
    for slot in 4 * fours..slots {
        for quad in 0..L::QUADS {
            // SAFETY: the caller guarantees this vertex and this slot.
            let (joint, weight) = unsafe {
                (
                    joints.item::<u16>(quad).add(slot).read(),
                    weights.item::<f32>(quad).add(slot).read(),
                )
            };
            add(quad, palette.get(joint), L::splat(weight));
        }
    }
    L::by_columns(sums)
}
