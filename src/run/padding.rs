//! Whole groups made of a few planar or packed elements.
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
/// That is readable, and `group` is writable for a block of each component.
#[inline(always)]
pub unsafe fn repeat(isa: Isa, operand: &Operand<'_>, packed: bool, group: *mut Block) {
    #[inline(never)]
    unsafe fn any(isa: Isa, pointers: &[*mut u8], double: bool, packed: bool, group: *mut f32) {
        // SAFETY: the contract is the same.
        dispatch_moves!(isa, L => unsafe { repeat_with::<L>(pointers, double, packed, group) })
    }
    // SAFETY: the contract is the same.
    unsafe { any(isa, operand.pointers, operand.layout.spacing.double, packed, group.cast()) }
}

#[inline(always)]
unsafe fn repeat_with<L: Shuffles>(
    pointers: &[*mut u8],
    double: bool,
    packed: bool,
    group: *mut f32,
) {
    // SAFETY: it is a component of that element.
    let value = |c: usize| unsafe { read_float(pointers[c], double) as f32 };
    for lane in lane_starts::<L>(BLOCK) {
        // SAFETY: each arm writes these lanes of the group.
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
#[inline(never)]
unsafe fn pad_as<const N: usize, const PACKED: bool>(
    isa: Isa,
    pointers: *const *mut u8,
    offset: usize,
    count: usize,
    group: *mut f32,
) {
    // SAFETY: the contract is the same.
    dispatch_moves!(isa, L => unsafe { pad_with::<L, N, PACKED>(pointers, offset, count, group) })
}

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

#[inline(never)]
unsafe fn unpad_planar<const N: usize>(
    pointers: *const *mut u8,
    offset: usize,
    count: usize,
    group: *const f32,
) {
    // SAFETY: each copy is of one component of those elements.
    unsafe {
        let to = each!(N, |c| pointers.add(c).read().add(offset).cast::<f32>());
        copy_few(each!(N, |c| group.add(c * BLOCK)), to, count);
    }
}

#[inline(never)]
unsafe fn unpad_packed(to: *mut f32, floats: usize, group: *const f32) {
    // SAFETY: each copy is of some of those floats.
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
