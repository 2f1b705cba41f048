//! Moves the elements of one operand straight between the caller's memory and lanes.

use super::fields::Records;
use super::paths::{
    ALL_PLANAR, ANY_LAYOUT, ANY_LAYOUT_BY_CALLS, ARRAYS, BLOCKS, PACKED_WITH_TRIPLES, Paths,
    has_stand_ins, is_one_run, is_packed, paths_for, stand_in_form, takes_any_layout,
};
use crate::simd::{BLOCK, MOST_LANES, Moves, inlined, opaque};
use crate::view::{FLOAT, Form, Layout, Raw, Value, read_float};
use core::mem::MaybeUninit;
use core::ptr::NonNull;

/// Which elements one step of a loop works on, counted from the stream's current group.
#[derive(Clone, Copy)]
pub struct Step {
    /// The first of them. It is 0 unless the lanes are narrower than a group.
    pub lane: usize,
    /// Their number if it may be less than the width of the lanes. It is at least 1.
    pub partial: Option<usize>,
}

/// Stands in for a shared input or a discarded output: room for one step of the widest lanes.
#[repr(C, align(64))]
pub struct StandIn<T: Value>(MaybeUninit<T::Array<[f32; MOST_LANES]>>);

#[derive(Clone, Copy, PartialEq)]
enum Arrangement {
    /// Each component of a group is eight adjacent floats.
    Planar,
    /// Each element's components are adjacent floats, in order.
    Records,
    /// Each element is a quaternion with its real part first.
    RealFirst,
}

/// All that the paths for blocks and for packed values need to know of an operand.
#[derive(Clone, Copy)]
pub enum Start {
    Elements {
        first: NonNull<u8>,
        /// The bytes from one group to the next.
        group_step: usize,
    },
    /// A shared input or a discarded output, with the address of its `Raw` view.
    StandIn(*const ()),
}

impl Start {
    /// For a view that suits a packed path if `is_packed`, and else [`BLOCKS`].
    ///
    /// # Safety
    /// The view has at least one element.
    #[inline(always)]
    pub unsafe fn of<T: Value, const OUT: bool>(view: &Raw<T>, is_packed: bool) -> Self {
        let is_adjacent = is_packed || T::COUNT == 1;
        let group_step =
            if is_adjacent { BLOCK * T::COUNT * FLOAT } else { view.layout.spacing.stride };
        if view.layout.form == stand_in_form::<OUT>() {
            return Self::StandIn(core::ptr::from_ref(view).cast());
        }
        // SAFETY: the caller guarantees an element, and no element is at address 0.
        Self::Elements { first: unsafe { NonNull::new_unchecked(view.pointers[0]) }, group_step }
    }
}

/// A position in one operand, which a loop loads from or stores to with no further checks.
#[derive(Clone, Copy)]
pub struct Stream<T: Value> {
    /// Where each component of the first element is. Most paths need only the first pointer.
    pointers: T::Array<*mut u8>,
    /// The bytes from there to the current group.
    offset: usize,
    /// The bytes from one group to the next, which is 0 for a stand-in.
    group_step: usize,
    /// The bytes from one record to the next.
    stride: usize,
    arrangement: Arrangement,
    /// The view that it was opened on, or null.
    view: *const Raw<T>,
}

/// On the paths of one layout, the unused lanes of the last step hold this. It makes a unit
/// quaternion, and a vector and a fraction that send no common formula down a slow branch.
const PADDING: f32 = 0.5;

impl<T: Value> Stream<T> {
    /// # Safety
    /// `PATH` is not a packed one, and is among the [`paths_for`] the view, which is readable.
    /// The view and `stand_in`, which is writable, last for as long as the stream is used.
    #[inline(always)]
    pub unsafe fn open<L: Moves, const PATH: Paths, const OUT: bool>(
        view: &Raw<T>,
        stand_in: *mut StandIn<T>,
    ) -> Self {
        let marked_as = if takes_any_layout(PATH) { ANY_LAYOUT } else { PATH };
        debug_assert!(
            !is_packed(PATH) && paths_for::<OUT>(&view.layout, T::COUNT) & marked_as != 0
        );
        if const { has_stand_ins(PATH, T::COUNT) } && view.layout.form == stand_in_form::<OUT>() {
            // SAFETY: the caller guarantees the view and the stand-in.
            return unsafe { Self::on_stand_in::<L, PATH, OUT>(view, stand_in) };
        }
        Self::on_view::<PATH>(view)
    }

    #[inline(always)]
    fn on_view<const PATH: Paths>(view: &Raw<T>) -> Self {
        let (Layout { spacing, form, .. }, mut pointers) = (view.layout, view.pointers);
        for c in 0..T::COUNT {
            // The caller has only just stored these one by one, so a wide load of them would stall.
            pointers[c] = opaque(view.pointers[c]);
        }
        let arrangement = match form {
            _ if !takes_any_layout(PATH) || form.is_planar() => Arrangement::Planar,
            Form::RealFirst => Arrangement::RealFirst,
            _ => Arrangement::Records,
        };
        let group_step = match PATH {
            _ if takes_any_layout(PATH) => spacing.group_step(),
            BLOCKS if T::COUNT > 1 => spacing.stride,
            _ => BLOCK * FLOAT,
        };
        Self { pointers, offset: 0, group_step, stride: spacing.stride, arrangement, view }
    }

    /// # Safety
    /// `start` was made for `PATH`, from a view of `T`s that suits it and is still there. `stand_in` is
    /// writable for as long as the stream is used.
    #[inline(always)]
    pub unsafe fn open_at<L: Moves, const PATH: Paths, const OUT: bool>(
        start: Start,
        stand_in: *mut StandIn<T>,
    ) -> Self {
        match start {
            Start::Elements { first, group_step } => Self::on_blocks(first.as_ptr(), group_step),
            // SAFETY: the caller guarantees that the view is still there, and the stand-in.
            Start::StandIn(view) => unsafe {
                Self::on_stand_in::<L, PATH, OUT>(&*view.cast(), stand_in)
            },
        }
    }

    #[inline(always)]
    fn on_blocks(first: *mut u8, group_step: usize) -> Self {
        let mut pointers = T::repeat(first);
        for c in 0..T::COUNT {
            pointers[c] = first.wrapping_add(c * BLOCK * FLOAT);
        }
        Self {
            pointers,
            offset: 0,
            group_step,
            stride: 0,
            arrangement: Arrangement::Planar,
            view: core::ptr::null(),
        }
    }

    /// A stream that stays in one place. A shared input is read now, before any output can overwrite
    /// it, and is spread through the stand-in.
    ///
    /// # Safety
    /// Unless `OUT`, the view has a readable element. `stand_in` is writable.
    #[inline(always)]
    unsafe fn on_stand_in<L: Moves, const PATH: Paths, const OUT: bool>(
        view: &Raw<T>,
        stand_in: *mut StandIn<T>,
    ) -> Self {
        debug_assert!(view.layout.form == stand_in_form::<OUT>());
        let fill = inlined(
            #[inline(always)]
            move || {
                let (stream, mut components) =
                    (Self::on_blocks(stand_in.cast(), 0), T::repeat(L::zero()));
                for c in 0..T::COUNT {
                    // SAFETY: the caller guarantees the element.
                    let value = unsafe { read_float(view.pointers[c], view.layout.spacing.double) };
                    components[c] = L::splat(value as f32);
                }
                for part in 0..BLOCK.div_ceil(L::WIDTH) {
                    // SAFETY: a stand-in has room for a group, or for one step of wider lanes.
                    unsafe { stream.store_whole::<L, PATH>(part * L::WIDTH, components) };
                }
            },
        );
        if const { !OUT && T::COUNT == 1 } {
            fill();
        } else if const { !OUT } {
            L::out_of_line(fill);
        }
        Self::on_blocks(stand_in.cast(), 0)
    }

    #[inline(always)]
    pub fn is_planar(self) -> bool {
        self.arrangement == Arrangement::Planar
    }

    /// The same stream, advanced by a number of groups.
    #[inline(always)]
    pub fn after(self, groups: usize) -> Self {
        Self { offset: self.offset.wrapping_add(groups.wrapping_mul(self.group_step)), ..self }
    }

    /// # Safety
    /// The stream was opened for `PATH`, and the elements of the step are readable.
    #[inline(always)]
    pub unsafe fn load<L: Moves, const PATH: Paths>(
        self,
        Step { lane, partial }: Step,
    ) -> T::Lanes<L> {
        debug_assert!(lane < BLOCK && partial.is_none_or(|count| (1..=L::WIDTH).contains(&count)));
        // SAFETY: the caller guarantees the elements that each of these reads.
        T::assemble(unsafe {
            match partial {
                _ if const { takes_any_layout(PATH) } && self.moves_by_a_call::<PATH>(partial) => {
                    let (view, offset) = (self.view, self.offset);
                    L::out_of_line(
                        #[inline(always)]
                        move || {
                            let stream = Self { offset, ..Self::on_view::<ANY_LAYOUT>(&*view) };
                            match partial {
                                None => stream.load_whole::<L, ANY_LAYOUT>(lane),
                                Some(count) => stream.load_partial::<L, ANY_LAYOUT>(lane, count),
                            }
                        },
                    )
                }
                // A partial step gets here only on a stand-in, which has room for a whole one.
                _ if const { takes_any_layout(PATH) } => self.load_whole::<L, PATH>(lane),
                None => self.load_whole::<L, PATH>(lane),
                Some(count) if const { L::HAS_MASKED_MOVES } => {
                    self.load_partial::<L, PATH>(lane, count)
                }
                Some(count) => L::out_of_line(
                    #[inline(always)]
                    move || self.load_partial::<L, PATH>(lane, count),
                ),
            }
        })
    }

    /// # Safety
    /// The stream was opened for `PATH`, and the elements of the step are writable.
    #[inline(always)]
    pub unsafe fn store<L: Moves, const PATH: Paths>(
        self,
        Step { lane, partial }: Step,
        value: T::Lanes<L>,
    ) {
        debug_assert!(lane < BLOCK && partial.is_none_or(|count| (1..=L::WIDTH).contains(&count)));
        let components = T::split(value);
        // SAFETY: the caller guarantees the elements that each of these writes.
        unsafe {
            match partial {
                _ if const { takes_any_layout(PATH) } && self.moves_by_a_call::<PATH>(partial) => {
                    let (view, offset) = (self.view, self.offset);
                    L::out_of_line(
                        #[inline(always)]
                        move || {
                            let stream = Self { offset, ..Self::on_view::<ANY_LAYOUT>(&*view) };
                            match partial {
                                None => stream.store_whole::<L, ANY_LAYOUT>(lane, components),
                                Some(count) => {
                                    stream.store_partial::<L, ANY_LAYOUT>(lane, count, components)
                                }
                            }
                        },
                    )
                }
                // A partial step gets here only on a stand-in, which has room for a whole one.
                _ if const { takes_any_layout(PATH) } => {
                    self.store_whole::<L, PATH>(lane, components)
                }
                None => self.store_whole::<L, PATH>(lane, components),
                Some(count) if const { L::HAS_MASKED_MOVES } => {
                    self.store_partial::<L, PATH>(lane, count, components)
                }
                Some(count) => L::out_of_line(
                    #[inline(always)]
                    move || self.store_partial::<L, PATH>(lane, count, components),
                ),
            }
        }
    }

    /// Where a component of the element in `lane` of the current group is, unless it is a record.
    #[inline(always)]
    fn planar<const PATH: Paths>(&self, component: usize, lane: usize) -> *mut f32 {
        let first = match PATH {
            ANY_LAYOUT | ANY_LAYOUT_BY_CALLS | ALL_PLANAR | ARRAYS => self.pointers[component],
            _ => self.pointers[0].wrapping_add(component * BLOCK * FLOAT),
        };
        first.wrapping_add(self.offset).cast::<f32>().wrapping_add(lane)
    }

    /// Where the packed element in `lane` of the current group is.
    #[inline(always)]
    fn packed(&self, lane: usize) -> *mut f32 {
        self.pointers[0].wrapping_add(self.offset).cast::<f32>().wrapping_add(lane * T::COUNT)
    }

    /// Whether a step on a path for any layout is left to a function that all formulas share.
    #[inline(always)]
    fn moves_by_a_call<const PATH: Paths>(&self, partial: Option<usize>) -> bool {
        (partial.is_some() & !self.view.is_null())
            | (PATH == ANY_LAYOUT_BY_CALLS && self.arrangement != Arrangement::Planar)
    }

    /// Whether the loop itself has to transpose records.
    #[inline(always)]
    fn has_records<const PATH: Paths>(&self) -> bool {
        PATH == ANY_LAYOUT && self.arrangement != Arrangement::Planar
    }

    /// The records from `lane` of the current group on.
    #[inline(always)]
    fn records(&self, lane: usize) -> Records {
        let is_real_first = T::COUNT == 4 && self.arrangement == Arrangement::RealFirst;
        let first = if is_real_first { self.pointers[T::COUNT - 1] } else { self.pointers[0] };
        let first = first.wrapping_add(self.offset).wrapping_add(lane.wrapping_mul(self.stride));
        Records { first, stride: self.stride, is_real_first }
    }

    /// # Safety
    /// The stream was opened for `PATH`, and `L::WIDTH` elements from `lane` are readable.
    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn load_whole<L: Moves, const PATH: Paths>(&self, lane: usize) -> T::Array<L> {
        let mut value = T::repeat(L::zero());
        // SAFETY: each branch reads exactly those elements, in the layout that the stream has.
        unsafe {
            if const { is_packed(PATH) } {
                return read_packed::<T, L, PATH>(self.packed(lane));
            } else if self.has_records::<PATH>() {
                return self.records(lane).read::<T, L>(None);
            }
            for c in 0..T::COUNT {
                let from = self.planar::<PATH>(c, lane);
                value[c] = if const { is_one_run::<T>(PATH) } {
                    L::read(from)
                } else {
                    L::read_blocks(from, self.group_step)
                };
            }
        }
        value
    }

    /// # Safety
    /// The stream was opened for `PATH`, and `L::WIDTH` elements from `lane` are writable.
    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn store_whole<L: Moves, const PATH: Paths>(&self, lane: usize, value: T::Array<L>) {
        // SAFETY: each branch writes exactly those elements, in the layout that the stream has.
        unsafe {
            if const { is_packed(PATH) } {
                return write_packed::<T, L, PATH>(self.packed(lane), value);
            } else if self.has_records::<PATH>() {
                return self.records(lane).write::<T, L>(None, value);
            }
            for c in 0..T::COUNT {
                let to = self.planar::<PATH>(c, lane);
                if const { is_one_run::<T>(PATH) } {
                    value[c].write(to)
                } else {
                    value[c].write_blocks(to, self.group_step)
                }
            }
        }
    }

    /// On [`ANY_LAYOUT`] the unused lanes repeat one of the operand's own values, since no one value is
    /// harmless to
    /// every formula.
    ///
    /// # Safety
    /// The stream was opened for `PATH`, and `count` elements from `lane` are readable.
    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn load_partial<L: Moves, const PATH: Paths>(
        &self,
        lane: usize,
        count: usize,
    ) -> T::Array<L> {
        let (mut value, padding) = (T::repeat(L::zero()), L::splat(PADDING));
        // SAFETY: each branch reads those elements and no others. The copy of packed elements is a
        // whole step of them.
        unsafe {
            if const { is_packed(PATH) } {
                for register in 0..T::COUNT {
                    let (skipped, floats) = (register * L::WIDTH, count * T::COUNT);
                    let from = self.packed(lane).wrapping_add(skipped);
                    value[register] = L::read_first(from, floats as i32 - skipped as i32, padding);
                }
                return read_packed::<T, L, PATH>((&raw const value).cast());
            } else if self.has_records::<PATH>() {
                return self.records(lane).read::<T, L>(Some(count));
            }
            for c in 0..T::COUNT {
                let from = self.planar::<PATH>(c, lane);
                let padding = if PATH == ANY_LAYOUT { L::splat(from.read()) } else { padding };
                value[c] = if const { is_one_run::<T>(PATH) } {
                    L::read_first(from, count as i32, padding)
                } else {
                    L::read_first_of_blocks(from, self.group_step, count, padding)
                };
            }
        }
        value
    }

    /// # Safety
    /// The stream was opened for `PATH`, and `count` elements from `lane` are writable.
    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn store_partial<L: Moves, const PATH: Paths>(
        &self,
        lane: usize,
        count: usize,
        value: T::Array<L>,
    ) {
        // SAFETY: each branch writes those elements and no others. The copy of packed elements has
        // room for a whole step of them.
        unsafe {
            if const { is_packed(PATH) } {
                let mut copy = value;
                write_packed::<T, L, PATH>((&raw mut copy).cast(), value);
                for register in 0..T::COUNT {
                    let (skipped, floats) = (register * L::WIDTH, count * T::COUNT);
                    copy[register].write_first(
                        self.packed(lane).wrapping_add(skipped),
                        floats as i32 - skipped as i32,
                    );
                }
                return;
            } else if self.has_records::<PATH>() {
                return self.records(lane).write::<T, L>(Some(count), value);
            }
            for c in 0..T::COUNT {
                let to = self.planar::<PATH>(c, lane);
                if const { is_one_run::<T>(PATH) } {
                    value[c].write_first(to, count as i32);
                } else {
                    value[c].write_first_of_blocks(to, self.group_step, count);
                }
            }
        }
    }
}

/// Reads numbers, vectors or quaternions that are back to back, in the back end's packed order.
///
/// # Safety
/// `from` is readable for `L::WIDTH` values.
#[inline(always)]
unsafe fn read_packed<T: Value, L: Moves, const PATH: Paths>(from: *const f32) -> T::Array<L> {
    let (mut value, with_triples) = (T::repeat(L::zero()), const { PATH == PACKED_WITH_TRIPLES });
    // SAFETY: each branch reads `T::COUNT * L::WIDTH` floats.
    unsafe {
        if const { T::COUNT == 4 } {
            [value[0], value[1], value[2], value[3]] = L::read_packed_quads(from, with_triples);
        } else if const { T::COUNT == 3 } {
            [value[0], value[1], value[2]] = L::read_packed_triples(from);
        } else {
            value[0] = L::read(from).in_packed_order::<false>(with_triples);
        }
    }
    value
}

/// The inverse of [`read_packed`].
///
/// # Safety
/// `to` is writable for `L::WIDTH` values.
#[inline(always)]
unsafe fn write_packed<T: Value, L: Moves, const PATH: Paths>(to: *mut f32, value: T::Array<L>) {
    let with_triples = const { PATH == PACKED_WITH_TRIPLES };
    // SAFETY: each branch writes `T::COUNT * L::WIDTH` floats.
    unsafe {
        if const { T::COUNT == 4 } {
            L::write_packed_quads([value[0], value[1], value[2], value[3]], to, with_triples);
        } else if const { T::COUNT == 3 } {
            L::write_packed_triples([value[0], value[1], value[2]], to);
        } else {
            value[0].in_packed_order::<true>(with_triples).write(to);
        }
    }
}
