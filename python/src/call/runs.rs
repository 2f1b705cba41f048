//! Cuts a batch into runs, each of which is one view of every argument.

use super::fault::Fault;
use super::kinds::{Element, Traits};
use super::memory::{Axis, Memory, Shape};
use core::marker::PhantomData;
use quatkern::{ErrorKind, Grid, GridMut, Kernels, Quat, Result, View, ViewMut};
use smallvec::{SmallVec, smallvec};

/// The most arguments and results of one call.
const MAX_OPERANDS: usize = 10;
/// The longest run. What one kernel writes is then still in the cache for the next.
const LONGEST_RUN: usize = 512;
/// A run of lists is shorter, so that it has about this many values.
const VALUES_IN_RUN: usize = 8192;
/// Runs follow the batch's last axis if it is this long, and otherwise its longest.
const LONG_AXIS: usize = 128;
/// The bytes of a cache line.
const LINE: usize = 64;

/// An argument or a result, whose shape has been checked.
pub struct Operand {
    pub name: &'static str,
    pub traits: &'static Traits,
    pub memory: Memory,
    pub batch_axes: usize,
    pub is_output: bool,
    pub needs_normalizing: bool,
}

impl Operand {
    /// The axis along its lists. An operand that has none has lists of one value.
    pub fn list(&self) -> Axis {
        let axes = &self.memory.axes[self.batch_axes..];
        if axes.len() > self.traits.shape.len() { axes[0] } else { Axis { len: 1, stride: 0 } }
    }

    /// Its stride along one of a batch's `axes`, which is 0 where it is broadcast.
    fn stride(&self, axis: usize, axes: usize) -> usize {
        (axis + self.batch_axes).checked_sub(axes).map_or(0, |own| self.memory.axes[own].stride)
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<T>(usize, PhantomData<T>);

        impl<T> $name<T> {
            pub(super) fn new(index: usize) -> Self {
                Self(index, PhantomData)
            }
        }
    )*};
}

handles!(
    /// Names an input of a call.
    In,
    /// Names a result of a call.
    Out
);

impl<T> In<T> {
    pub(super) fn index(self) -> usize {
        self.0
    }
}

/// Where a run of one operand is, in the terms of [`Grid::from_raw_parts`]. A row is a list.
#[derive(Clone, Copy)]
struct Place {
    first: *mut u8,
    is_double: bool,
    scalar_first: bool,
    shape: [usize; 2],
    strides: [usize; 4],
}

impl Place {
    /// The same memory, with rows and columns swapped.
    fn transposed(self) -> Self {
        let Self { shape: [rows, columns], strides: [row, column, down, across], .. } = self;
        Self { shape: [columns, rows], strides: [column, row, down, across], ..self }
    }

    /// # Safety
    /// The place holds `T`s, which are readable for `'a`.
    #[inline]
    unsafe fn grid<'a, T: Element>(self) -> Grid<'a, T> {
        // SAFETY: the caller guarantees the memory, and a `Memory` is aligned for its numbers.
        let grid = unsafe {
            match self.is_double {
                true => Grid::from_raw_parts(self.first.cast::<f64>(), self.shape, self.strides),
                false => Grid::from_raw_parts(self.first.cast::<f32>(), self.shape, self.strides),
            }
        };
        if self.scalar_first { T::scalar_first(grid) } else { grid }
    }

    /// # Safety
    /// The place holds `T`s, which do not overlap each other and are writable for `'a`.
    #[inline]
    unsafe fn grid_mut<'a, T: Element>(self) -> GridMut<'a, T> {
        // SAFETY: the caller guarantees the memory, and a `Memory` is aligned for its numbers.
        let grid = unsafe {
            match self.is_double {
                true => GridMut::from_raw_parts(self.first.cast::<f64>(), self.shape, self.strides),
                false => {
                    GridMut::from_raw_parts(self.first.cast::<f32>(), self.shape, self.strides)
                }
            }
        };
        if self.scalar_first { T::scalar_first_mut(grid) } else { grid }
    }

    /// Normalises the quaternions into `room`, with an array for each component, and returns their
    /// new place. It is valid until `room` is next used.
    ///
    /// # Safety
    /// The place holds readable quaternions.
    unsafe fn normalized(self, room: &mut Vec<f64>, is_double: bool) -> Result<Self> {
        // A list that is broadcast along the run is normalised once.
        let is_shared = self.strides[0] == 0;
        let source =
            Self { shape: [if is_shared { 1 } else { self.shape[0] }, self.shape[1]], ..self };
        let is_tall = source.shape[0] > source.shape[1];
        let source = if is_tall { source.transposed() } else { source };
        let [rows, columns] = source.shape;
        let size = if is_double { size_of::<f64>() } else { size_of::<f32>() };
        // The spare line keeps the four arrays from competing for the same sets of the cache.
        let values = rows.checked_mul(columns).filter(|&values| values < usize::MAX / LINE);
        let array = (values.ok_or(ErrorKind::OutOfMemory)? * size).next_multiple_of(LINE) + LINE;
        let doubles = (4 * array + LINE) / size_of::<f64>();
        if room.len() < doubles {
            room.try_reserve_exact(doubles - room.len()).map_err(|_| ErrorKind::OutOfMemory)?;
            room.resize(doubles, 0.0);
        }
        let first = room.as_mut_ptr().cast::<u8>().map_addr(|start| start.next_multiple_of(LINE));
        let strides = [columns * size, size, array, 0];
        let copy = Self { first, is_double, scalar_first: false, shape: source.shape, strides };
        // SAFETY: the caller guarantees the source, and the four arrays lie apart within `room`.
        let (from, to) = unsafe { (source.grid::<Quat>(), copy.grid_mut::<Quat>()) };
        for row in 0..rows {
            Kernels::fastest().normalize(to.row(row)?, from.row(row)?)?;
        }
        let mut copy = Self { shape: self.shape, ..if is_tall { copy.transposed() } else { copy } };
        if is_shared {
            copy.strides[0] = 0;
        }
        Ok(copy)
    }
}

/// Consecutive places of the batch. Its views are what a kernel passes to the library.
pub struct Run<'a> {
    operands: &'a [Operand],
    places: &'a [Place],
}

impl Run<'_> {
    /// The number of places.
    pub fn len(&self) -> usize {
        self.places[0].shape[0]
    }

    /// The place of an operand. The assertion makes a handle from another call harmless.
    #[inline]
    fn place<T>(&self, index: usize, is_output: bool) -> Place {
        let operand = &self.operands[index];
        let floats: usize = operand.traits.shape.iter().product();
        assert!(operand.is_output == is_output && floats * size_of::<f32>() == size_of::<T>());
        self.places[index]
    }

    /// An input's lists, as a row for each place.
    pub fn lists<T: Element>(&self, input: In<T>) -> Grid<'_, T> {
        // SAFETY: `for_each` makes places that are readable while the kernel runs.
        unsafe { self.place::<T>(input.0, false).grid() }
    }

    /// A result's lists, as a row for each place.
    pub fn lists_mut<T: Element>(&self, output: Out<T>) -> GridMut<'_, T> {
        // SAFETY: `for_each` makes places of outputs that are writable while the kernel runs.
        unsafe { self.place::<T>(output.0, true).grid_mut() }
    }

    /// An input's value for each place.
    pub fn view<T: Element>(&self, input: In<T>) -> Result<View<'_, T>> {
        // SAFETY: `for_each` makes places that are readable while the kernel runs.
        unsafe { self.place::<T>(input.0, false).transposed().grid() }.row(0)
    }

    /// A result's value for each place.
    pub fn view_mut<T: Element>(&self, output: Out<T>) -> Result<ViewMut<'_, T>> {
        // SAFETY: `for_each` makes places of outputs that are writable while the kernel runs.
        unsafe { self.place::<T>(output.0, true).transposed().grid_mut() }.row(0)
    }

    /// [`Self::view_mut`] of a result that may not be wanted.
    pub fn view_if<T: Element>(&self, output: Option<Out<T>>) -> Result<Option<ViewMut<'_, T>>> {
        output.map(|output| self.view_mut(output)).transpose()
    }
}

/// One axis of the batch, or several neighbours that every operand steps through evenly.
#[derive(Clone, Copy)]
struct Loop {
    len: usize,
    /// How many places of the batch, in C order, one step passes.
    places: usize,
    strides: [usize; MAX_OPERANDS],
}

/// The loops over a batch that is not empty, the innermost first. There is at least one.
fn loops(operands: &[Operand], batch: &[usize]) -> SmallVec<[Loop; 2]> {
    let mut loops: SmallVec<[Loop; 2]> = smallvec![Loop { len: 1, places: 1, strides: [0; _] }];
    for (axis, &len) in batch.iter().enumerate().rev().filter(|&(_, &len)| len > 1) {
        let mut strides = [0; MAX_OPERANDS];
        for (index, operand) in operands.iter().enumerate() {
            strides[index] = operand.stride(axis, batch.len());
        }
        let last = loops.len() - 1;
        let inner = &mut loops[last];
        if inner.len == 1 {
            (inner.len, inner.strides) = (len, strides);
        } else if inner.strides.map(|stride| stride * inner.len) == strides {
            inner.len *= len;
        } else {
            let places = inner.places * inner.len;
            loops.push(Loop { len, places, strides });
        }
    }
    loops
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub scalar_first: bool,
    /// The precision of normalised copies.
    pub is_double: bool,
    /// Whether there must be only one run.
    pub is_whole: bool,
}

/// Calls `kernel` on runs that together cover the batch once.
///
/// # Safety
/// Every operand's array is alive, and its batch axes broadcast to `batch`. Outputs have that very
/// shape, are writable, and do not overlap themselves. Only quaternions need normalising.
pub unsafe fn for_each(
    operands: &[Operand],
    batch: &[usize],
    Settings { scalar_first, is_double, is_whole }: Settings,
    kernel: &mut dyn FnMut(&Run<'_>) -> core::result::Result<(), Fault>,
) -> core::result::Result<(), Fault> {
    if batch.contains(&0) {
        return Ok(());
    }
    let mut outer = loops(operands, batch);
    let longest = (0..outer.len()).rev().max_by_key(|&index| outer[index].len).unwrap_or(0);
    let along = outer.remove(if outer[0].len >= LONG_AXIS { 0 } else { longest });
    let longest_list = operands.iter().map(|operand| operand.list().len).fold(1, usize::max);
    let most =
        if is_whole { along.len } else { (VALUES_IN_RUN / longest_list).clamp(1, LONGEST_RUN) };
    let mut rooms = SmallVec::<[Vec<f64>; 4]>::new();
    rooms.resize(operands.iter().filter(|operand| operand.needs_normalizing).count(), Vec::new());
    let (mut places, mut steps) =
        (SmallVec::<[Place; MAX_OPERANDS]>::new(), Shape::from_elem(0, outer.len()));
    let mut first = 0;
    while first < along.len {
        let (len, mut rooms) = (most.min(along.len - first), rooms.iter_mut());
        places.clear();
        for (index, operand) in operands.iter().enumerate() {
            let offset: usize =
                outer.iter().zip(&steps).map(|(axis, step)| step * axis.strides[index]).sum();
            let (Memory { first: start, axes, .. }, list) = (&operand.memory, operand.list());
            let (down, across) = match axes[axes.len() - operand.traits.shape.len()..] {
                [rows, columns] => (rows.stride, columns.stride),
                [components] => (components.stride, 0),
                _ => (0, 0),
            };
            let place = Place {
                first: start.wrapping_add(offset + first * along.strides[index]),
                is_double: operand.memory.is_double,
                scalar_first,
                shape: [len, list.len],
                strides: [along.strides[index], list.stride, down, across],
            };
            places.push(match operand.needs_normalizing.then(|| rooms.next()).flatten() {
                // SAFETY: the run is within the batch, so it is within the operand's array.
                Some(room) => unsafe { place.normalized(room, is_double) }?,
                None => place,
            });
        }
        kernel(&Run { operands, places: &places }).map_err(|fault| {
            let before: usize =
                outer.iter().zip(&steps).map(|(axis, step)| step * axis.places).sum();
            fault.moved(|position| before + (first + position) * along.places)
        })?;
        // The other axes advance first. Where they are the finer ones, they share these cache lines.
        let has_more = outer.iter().zip(&mut steps).any(|(axis, step)| {
            *step = if *step + 1 < axis.len { *step + 1 } else { 0 };
            *step > 0
        });
        first += if has_more { 0 } else { len };
    }
    Ok(())
}
