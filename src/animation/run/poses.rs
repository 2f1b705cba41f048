//! Copies a row of poses to and from blocks. If the channels are planar (in blocks or in separate
//! arrays), all three are copied in one call, since setting up a tile for each would cost more than
//! copying a whole skeleton.

use crate::animation::view::{Poses, PosesMut};
use crate::run::tile::{self, copy_few};
use crate::simd::{BLOCK, Flat, Isa, Shuffles, dispatch_moves, each, inlined, lane_starts};
use crate::view::Block;
use crate::{Grid, Quat, Value, Vec3};
use core::ptr::from_ref;
use core::slice::{from_raw_parts, from_raw_parts_mut};

/// Writes up to `count` joints to a row, if it exists.
#[inline(always)]
pub fn store(
    isa: Isa,
    to: &PosesMut<'_>,
    (row, count): (usize, usize),
    rotations: &[[Block; 4]],
    [translations, scales]: [&[[Block; 3]]; 2],
) {
    let grids = (&to.rotations.0, &to.translations.0, to.scales.as_ref().map(|scales| &scales.0));
    let Some(planar) = Planar::of(grids) else {
        tile::store(isa, &to.rotations, (row, 0), count, rotations.flat());
        tile::store(isa, &to.translations, (row, 0), count, translations.flat());
        return tile::store(isa, &to.scales, (row, 0), count, scales.flat());
    };
    let vectors = [from_ref(translations).cast_mut(), from_ref(scales).cast_mut()];
    // SAFETY: the grids come from a `PosesMut`, so they are writable. With `OUT`, the borrowed
    // blocks are only read.
    unsafe { planar.transfer::<true>(isa, (row, count), from_ref(rotations).cast_mut(), vectors) }
}

/// Reads a row into as many groups as it has joints for. The last group is padded with copies of
/// the last joint.
#[inline(always)]
pub fn load(
    isa: Isa,
    from: &Poses<'_>,
    row: usize,
    rotations: &mut [[Block; 4]],
    [translations, scales]: [&mut [[Block; 3]]; 2],
) {
    let planar_scales = Some(&from.scales).filter(|&scales| is_planar(scales));
    if let Some(planar) = Planar::of((&from.rotations, &from.translations, planar_scales)) {
        // SAFETY: without `OUT`, the grids are only read, and the blocks are borrowed exclusively.
        unsafe {
            planar.transfer::<false>(isa, (row, usize::MAX), rotations, [translations, scales])
        };
        if planar_scales.is_some() {
            return;
        }
    } else {
        tile::load(isa, &from.rotations, (row, 0), usize::MAX, rotations.flat_mut());
        tile::load(isa, &from.translations, (row, 0), usize::MAX, translations.flat_mut());
    }
    tile::load(isa, &from.scales, (row, 0), usize::MAX, scales.flat_mut());
}

type Channels<'a> = (&'a Grid<'a, Quat>, &'a Grid<'a, Vec3>, Option<&'a Grid<'a, Vec3>>);

/// Channels that are all planar.
#[derive(Clone, Copy)]
struct Planar<'a>(Channels<'a>);

#[inline(always)]
fn is_planar<T: Value>(grid: &Grid<'_, T>) -> bool {
    grid.first_row.layout.form.is_planar()
}

impl<'a> Planar<'a> {
    #[inline(always)]
    fn of(channels @ (rotations, translations, scales): Channels<'a>) -> Option<Self> {
        (is_planar(rotations) && is_planar(translations) && scales.is_none_or(is_planar))
            .then_some(Self(channels))
    }

    /// Copies up to `count` joints of a `row`, which `part` gives in the order (row, count). They
    /// go from the blocks to the grids if `OUT`, and otherwise from the grids to the blocks.
    ///
    /// # Safety
    /// The three pointers must be to readable slices of blocks. If `OUT`, the grids must be
    /// writable; otherwise the blocks must be.
    #[inline]
    unsafe fn transfer<const OUT: bool>(
        self,
        isa: Isa,
        part: (usize, usize),
        rotations: *mut [[Block; 4]],
        [translations, scales]: [*mut [[Block; 3]]; 2],
    ) {
        let Self(grids) = self;
        // SAFETY: `Planar::of` checked that the grids are planar. The caller guarantees that the
        // blocks are readable and the destination is writable.
        dispatch_moves!(isa, L => unsafe {
            channel::<L, _, 4, OUT>(grids.0, part, rotations);
            channel::<L, _, 3, OUT>(grids.1, part, translations);
            if let Some(grid) = grids.2 {
                channel::<L, _, 3, OUT>(grid, part, scales);
            }
        })
    }
}

/// Copies up to `count` elements of one row: from `groups` to `grid` if `OUT`, and otherwise the
/// other way.
///
/// # Safety
/// `grid` must be planar, and `groups` must be readable. If `OUT`, the grid must be writable;
/// otherwise `groups` must be.
#[inline(always)]
unsafe fn channel<L: Shuffles, T: Value, const N: usize, const OUT: bool>(
    grid: &Grid<'_, T>,
    (row, count): (usize, usize),
    groups: *mut [[Block; N]],
) {
    const { assert!(N == T::COUNT) };
    debug_assert!(is_planar(grid) && groups.cast::<Block>().is_aligned());
    let (pointers, layout) = (grid.first_row.pointers, &grid.first_row.layout);
    let count = if row < grid.rows { count.min(layout.len).min(groups.len() * BLOCK) } else { 0 };
    let (start, step) = (row.wrapping_mul(grid.outer_stride), layout.spacing.group_step());
    let places = inlined(
        #[inline(always)]
        |group: usize| {
            let offset = start.wrapping_add(group.wrapping_mul(step));
            let blocks = groups.cast::<Block>().wrapping_add(group * N);
            (
                each!(N, |c| pointers[c].wrapping_add(offset).cast::<f32>()),
                each!(N, |c| blocks.wrapping_add(c).cast::<f32>()),
            )
        },
    );
    for group in 0..count / BLOCK {
        let (memory, slots) = places(group);
        let (from, to) = if OUT { (slots, memory) } else { (memory, slots) };
        debug_assert!(memory[0].is_aligned());
        for c in 0..N {
            for lane in lane_starts::<L>(BLOCK) {
                // SAFETY: `count` was clamped to the lengths of the row and of `groups`, so both
                // have this whole group. In a planar grid, each component of a group is 8 adjacent
                // floats.
                unsafe { L::read(from[c].add(lane)).write(to[c].add(lane)) };
            }
        }
    }
    if !count.is_multiple_of(BLOCK) {
        let (memory, slots) = places(count / BLOCK);
        // SAFETY: the row has `count % BLOCK` more elements, which is from 1 to 7, and `groups` has
        // a group for them.
        unsafe { part_group::<L, N, OUT>(memory, slots, count % BLOCK) };
    }
}

/// Copies the last, partial group: from `slots` to `memory` if `OUT`, and otherwise the other way.
///
/// # Safety
/// `count` must be from 1 to 7. Each pointer of `memory` must be to `count` floats, and each of
/// `slots` to a whole block. The source must be readable, and the destination writable.
#[inline(always)]
unsafe fn part_group<L: Shuffles, const N: usize, const OUT: bool>(
    memory: [*mut f32; N],
    slots: [*mut f32; N],
    count: usize,
) {
    debug_assert!((1..BLOCK).contains(&count) && memory[0].is_aligned());
    if OUT {
        // SAFETY: the caller guarantees `count` floats on both sides, and that `memory` is
        // writable.
        return unsafe { copy_few(each!(N, |c| slots[c].cast_const()), memory, count) };
    }
    for lane in lane_starts::<L>(BLOCK) {
        // Lanes that are all padding repeat the last element.
        let first = lane.min(count - 1);
        for c in 0..N {
            // SAFETY: only floats below `count` are read from `memory`, and `lane + L::WIDTH` is
            // within the block that is written.
            unsafe {
                L::read_part(memory[c].add(first), (count - first).min(L::WIDTH))
                    .write(slots[c].add(lane));
            }
        }
    }
}

/// Splits the start of `blocks` into the rotations, translations and scales of a pose. Every stage of a
/// frame does this, and splitting the slice would take three times as long.
#[inline(always)]
pub fn channels(blocks: &[Block], groups: usize) -> (&[[Block; 4]], [&[[Block; 3]]; 2]) {
    assert!(groups <= MOST_GROUPS && 10 * groups <= blocks.len());
    let first = blocks.as_ptr();
    // SAFETY: the three slices lie within the borrowed blocks, and arrays have no padding.
    unsafe {
        let vectors = [first.add(4 * groups).cast(), first.add(7 * groups).cast()];
        (
            from_raw_parts(first.cast(), groups),
            [from_raw_parts(vectors[0], groups), from_raw_parts(vectors[1], groups)],
        )
    }
}

/// [`channels`] for writing.
#[inline(always)]
pub fn channels_mut(
    blocks: &mut [Block],
    groups: usize,
) -> (&mut [[Block; 4]], [&mut [[Block; 3]]; 2]) {
    assert!(groups <= MOST_GROUPS && 10 * groups <= blocks.len());
    let first = blocks.as_mut_ptr();
    // SAFETY: the three slices lie apart within the borrowed blocks, and arrays have no padding.
    unsafe {
        let vectors = [first.add(4 * groups).cast(), first.add(7 * groups).cast()];
        (
            from_raw_parts_mut(first.cast(), groups),
            [from_raw_parts_mut(vectors[0], groups), from_raw_parts_mut(vectors[1], groups)],
        )
    }
}

/// More groups than this could overflow a count of their blocks.
const MOST_GROUPS: usize = 1 << 28;

/// Takes `count` values from the front of `blocks`, and whole cache lines with them if `blocks` starts
/// on one. A frame takes a dozen such pieces, and checked casts would double what that costs.
#[inline(always)]
pub fn take_values<'a, T: bytemuck::Pod>(
    blocks: &mut &'a mut [Block],
    count: usize,
) -> Option<&'a mut [T]> {
    const { assert!(align_of::<T>() <= align_of::<Block>()) };
    let lines = count.checked_mul(size_of::<T>())?.div_ceil(2 * size_of::<Block>());
    let piece = blocks.split_off_mut(..2 * lines)?;
    // SAFETY: the piece is borrowed exclusively, is aligned for `T` and holds `count` of them. Both
    // types allow any bits, and have no padding.
    Some(unsafe { from_raw_parts_mut(piece.as_mut_ptr().cast(), count) })
}
