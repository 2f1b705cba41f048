//! Pads the last few planar or packed elements of a view to a whole group, and copies them back.
//!
//! Each function picks a mover for the number of components, which its caller's type makes a
//! constant. The movers are shared by all formulas, and take their arguments in registers.

use super::operand::Operand;
use super::tile::copy_few;
use crate::simd::{BLOCK, Isa, Quad, Shuffles, dispatch_moves, each, lane_starts};
use crate::view::{Block, read_float};

/// Fills a group with the operand's first element.
///
/// # Safety
/// That element is readable, and `group` is writable for a block of each component.
#[inline(always)]
pub unsafe fn repeat(isa: Isa, operand: &Operand<'_>, packed: bool, group: *mut Block) {
    #[inline(never)]
    unsafe fn any(isa: Isa, pointers: &[*mut u8], double: bool, packed: bool, group: *mut f32) {
        // SAFETY: `repeat` passes a readable element and a writable group.
        dispatch_moves!(isa, L => unsafe { repeat_with::<L>(pointers, double, packed, group) })
    }
    // SAFETY: the caller guarantees the element and the group.
    unsafe { any(isa, operand.pointers, operand.layout.spacing.double, packed, group.cast()) }
}

/// # Safety
/// Each pointer is to a readable `f64` if `double`, else `f32`, and `group` has a block for each.
#[inline(always)]
unsafe fn repeat_with<L: Shuffles>(
    pointers: &[*mut u8],
    double: bool,
    packed: bool,
    group: *mut f32,
) {
    // SAFETY: the caller guarantees a readable number at each pointer.
    let value = |c: usize| unsafe { read_float(pointers[c], double) as f32 };
    for lane in lane_starts::<L>(BLOCK) {
        // SAFETY: each arm writes `L::WIDTH` elements, which are within the group.
        unsafe {
            match pointers.len() {
                1 => L::splat(value(0)).write(group.add(lane)),
                3 if packed => {
                    L::write_triples(each!(3, |c| L::splat(value(c))), group.add(3 * lane))
                }
                4 if packed => {
                    L::write_quads(each!(4, |c| L::splat(value(c))), group.add(4 * lane))
                }
                count => {
                    for c in 0..count {
                        L::splat(value(c)).write(group.add(c * BLOCK + lane));
                    }
                }
            }
        }
    }
}

/// Fills a group with `count` elements from `offset`. The padding is made of the first of them, so
/// that it takes a formula down no slow path of its own.
///
/// # Safety
/// Those elements are readable and fewer than a group, and `group` is writable for one.
#[inline(always)]
pub unsafe fn pad(
    isa: Isa,
    operand: &Operand<'_>,
    (offset, count): (usize, usize),
    packed: bool,
    group: *mut Block,
) {
    debug_assert!((1..BLOCK).contains(&count) && operand.layout.len % BLOCK == count);
    let (pointers, group) = (operand.pointers, group.cast::<f32>());
    // SAFETY: each mover gets pointers and blocks that the operand and the group have.
    unsafe {
        match pointers.len() {
            1 => pad_as::<1, false>(isa, pointers.as_ptr(), offset, count, group),
            3 if packed => pad_as::<3, true>(isa, pointers.as_ptr(), offset, count, group),
            4 if packed => pad_as::<4, true>(isa, pointers.as_ptr(), offset, count, group),
            components if components % 4 == 0 => {
                for c in (0..components).step_by(4) {
                    pad_as::<4, false>(
                        isa,
                        pointers.as_ptr().add(c),
                        offset,
                        count,
                        group.add(c * BLOCK),
                    );
                }
            }
            components => {
                for c in (0..components).step_by(3) {
                    pad_as::<3, false>(
                        isa,
                        pointers.as_ptr().add(c),
                        offset,
                        count,
                        group.add(c * BLOCK),
                    );
                }
            }
        }
    }
}

/// [`pad`] for `N` components.
///
/// # Safety
/// `pointers` has `N` pointers. `offset` bytes after them are `count` readable elements, from 1 to 7,
/// which are packed if `PACKED` and else planar. `group` is writable for `N` blocks.
#[inline(never)]
unsafe fn pad_as<const N: usize, const PACKED: bool>(
    isa: Isa,
    pointers: *const *mut u8,
    offset: usize,
    count: usize,
    group: *mut f32,
) {
    // SAFETY: the caller guarantees the elements and the group.
    dispatch_moves!(isa, L => unsafe { pad_with::<L, N, PACKED>(pointers, offset, count, group) })
}

/// # Safety
/// `offset` bytes after the `N` pointers are `count` readable elements, and `group` has `N` blocks.
#[inline(always)]
unsafe fn pad_with<L: Shuffles, const N: usize, const PACKED: bool>(
    pointers: *const *mut u8,
    offset: usize,
    count: usize,
    group: *mut f32,
) {
    // Packed elements are one run of floats, and planar ones a run for each component.
    let (runs, per_run) = if PACKED { (1, N) } else { (N, 1) };
    for run in 0..runs {
        // SAFETY: each read is cut to the floats of those elements, and each write to the group.
        unsafe {
            let from = pointers.add(run).read().add(offset).cast::<f32>();
            let padding =
                if per_run == 4 { L::load_cycled(&*from.cast(), 0) } else { L::splat(*from) };
            for first in lane_starts::<L>(per_run * BLOCK) {
                let lanes = L::read_part_or(from, first, count * per_run, padding);
                lanes.write(group.add(run * BLOCK + first));
            }
        }
    }
}

/// The inverse of [`pad`].
///
/// # Safety
/// Those elements are writable and fewer than a group, and `group` holds them.
#[inline(always)]
pub unsafe fn unpad(
    operand: &Operand<'_>,
    (offset, count): (usize, usize),
    packed: bool,
    group: *const Block,
) {
    debug_assert!((1..BLOCK).contains(&count) && operand.layout.len % BLOCK == count);
    let (pointers, group) = (operand.pointers, group.cast::<f32>());
    // SAFETY: each mover gets pointers and blocks that the operand and the group have.
    unsafe {
        match pointers.len() {
            1 => unpad_planar::<1>(pointers.as_ptr(), offset, count, group),
            components @ (3 | 4) if packed => {
                unpad_packed(pointers[0].add(offset).cast(), count * components, group)
            }
            components if components % 4 == 0 => {
                for c in (0..components).step_by(4) {
                    unpad_planar::<4>(
                        pointers.as_ptr().add(c),
                        offset,
                        count,
                        group.add(c * BLOCK),
                    );
                }
            }
            components => {
                for c in (0..components).step_by(3) {
                    unpad_planar::<3>(
                        pointers.as_ptr().add(c),
                        offset,
                        count,
                        group.add(c * BLOCK),
                    );
                }
            }
        }
    }
}

/// # Safety
/// `offset` bytes after each of `N` pointers are `count` writable floats, from 1 to 7. `group` has `N`
/// blocks.
#[inline(never)]
unsafe fn unpad_planar<const N: usize>(
    pointers: *const *mut u8,
    offset: usize,
    count: usize,
    group: *const f32,
) {
    // SAFETY: the caller guarantees `count` floats on both sides of each copy.
    unsafe {
        let to = each!(N, |c| pointers.add(c).read().add(offset).cast::<f32>());
        copy_few(each!(N, |c| group.add(c * BLOCK)), to, count);
    }
}

/// # Safety
/// `floats` is from 3 to 28, and that many are readable at `group` and writable at `to`.
#[inline(never)]
unsafe fn unpad_packed(to: *mut f32, floats: usize, group: *const f32) {
    // SAFETY: no copy starts after `last`, so each stays within the floats.
    unsafe {
        let Some(last) = floats.checked_sub(4) else { return copy_few([group], [to], floats) };
        let copy = |first: usize| {
            to.add(first)
                .cast::<Quad>()
                .write_unaligned(group.add(first).cast::<Quad>().read_unaligned())
        };
        // A fixed count keeps the compiler from calling `memcpy`.
        for quad in 0..BLOCK - 2 {
            if 4 * quad >= last {
                break;
            }
            copy(4 * quad);
        }
        copy(last);
    }
}
