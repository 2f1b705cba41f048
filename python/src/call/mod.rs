//! One call from Python: its arguments, checked and broadcast, and its results.
//!
//! As in a generalised ufunc, an array has three kinds of axes. The last hold one *value*, such as a
//! quaternion. Before them there may be one that makes a *list* of values: the members of a set, the
//! keys of a track or the joints of a pose. The rest are the *batch*, which broadcasts.
//!
//! # Soundness
//!
//! - A call holds a reference to each array, so numpy neither frees nor resizes it, and works from its
//!   own copy of the layout.
//! - The library reaches the numbers only through raw pointers, so no Rust reference is ever aliased.
//! - A kernel writes to the caller's `out` only if it overlaps neither itself nor another argument,
//!   except for an input that is the very same elements. Any other `out` is filled from a new array.
//! - While the GIL is released, other threads must leave the arrays alone, as for any numpy call. If
//!   they do not, only values can go wrong: the library checks every index that it derives from them.

mod fault;
pub mod kinds;
mod memory;
mod runs;

pub use fault::{Fault, invalid, refused};
pub use runs::{In, Out, Run};

use fault::{indexed, tuple};
use kinds::{Kind, Length, Traits};
use memory::{Array, Memory, Shape};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyEllipsis, PyTuple};
use quatkern::Quat;
use runs::Operand;
use smallvec::SmallVec;

pub type Object<'py> = Bound<'py, PyAny>;

/// A call on at least this many values releases the GIL. Shorter ones would spend longer on getting
/// it back.
const LONG_CALL: usize = 1024;

/// A result, and the caller's `out` if it has to be copied there.
struct Delivery<'py> {
    operand: usize,
    out: Option<Array<'py>>,
    is_callers: bool,
}

/// Declare the inputs, then the outputs, and then [`run`](Self::run).
pub struct Call<'py> {
    py: Python<'py>,
    pub scalar_first: bool,
    pub degrees: bool,
    /// Set this if the kernel can fail after it has written, so that `out` is then left as it was.
    pub may_fail_late: bool,
    /// Set this if the kernel needs the whole batch at once, which must then have one axis.
    pub is_whole: bool,
    batch: Shape,
    operands: SmallVec<[Operand; 4]>,
    /// The array of each operand.
    arrays: SmallVec<[Array<'py>; 4]>,
    deliveries: SmallVec<[Delivery<'py>; 2]>,
}

impl<'py> Call<'py> {
    #[inline]
    pub fn new(py: Python<'py>, scalar_first: bool, degrees: bool) -> Self {
        Self {
            py,
            scalar_first,
            degrees,
            may_fail_late: false,
            is_whole: false,
            batch: Shape::new(),
            operands: SmallVec::new(),
            arrays: SmallVec::new(),
            deliveries: SmallVec::new(),
        }
    }

    /// An input with a value for each place in the batch.
    pub fn input<T>(
        &mut self,
        name: &'static str,
        given: &Object<'py>,
        kind: Kind<T>,
    ) -> PyResult<In<T>> {
        self.add_input(name, given, kind.0, false, None).map(In::new)
    }

    /// An input with a list for each place in the batch. The lists must have any `len` that is given.
    pub fn lists<T>(
        &mut self,
        name: &'static str,
        given: &Object<'py>,
        kind: Kind<T>,
        len: Option<usize>,
    ) -> PyResult<In<T>> {
        self.add_input(name, given, kind.0, true, len).map(In::new)
    }

    /// [`Self::lists`] for an argument that may be `None`.
    pub fn optional_lists<T>(
        &mut self,
        name: &'static str,
        given: Option<&Object<'py>>,
        kind: Kind<T>,
        len: Option<usize>,
    ) -> PyResult<Option<In<T>>> {
        given.map(|given| self.lists(name, given, kind, len)).transpose()
    }

    /// The length of an input's lists.
    pub fn len<T>(&self, input: In<T>) -> usize {
        self.operands[input.index()].list().len
    }

    /// Passes a rotation on as it is, to a kernel that normalises it piece by piece.
    pub fn leave_normalizing_to_kernel(&mut self, input: In<Quat>) {
        let operand = &mut self.operands[input.index()];
        (operand.traits, operand.needs_normalizing) = (kinds::QUATERNION.0, false);
    }

    /// A result with a value for each place in the batch.
    pub fn output<T>(&mut self, kind: Kind<T>, out: Option<&Object<'py>>) -> PyResult<Out<T>> {
        self.add_output(kind.0, None, out).map(Out::new)
    }

    /// A result with a list of `len` values for each place in the batch.
    pub fn output_lists<T>(
        &mut self,
        kind: Kind<T>,
        len: usize,
        out: Option<&Object<'py>>,
    ) -> PyResult<Out<T>> {
        self.add_output(kind.0, Some(len), out).map(Out::new)
    }

    /// A result that is returned only if it is wanted.
    pub fn output_if<T>(&mut self, is_wanted: bool, kind: Kind<T>) -> PyResult<Option<Out<T>>> {
        is_wanted.then(|| self.output(kind, None)).transpose()
    }

    fn add_input(
        &mut self,
        name: &'static str,
        given: &Object<'py>,
        traits: &'static Traits,
        has_lists: bool,
        len: Option<usize>,
    ) -> PyResult<usize> {
        assert!(self.deliveries.is_empty(), "the outputs were checked against the inputs so far");
        let (array, memory) = viewable(name, given, self.degrees && traits.is_angle)?;
        let lengths = || memory.axes.iter().map(|axis| axis.len);
        let batch_axes = memory.axes.len().checked_sub(traits.shape.len() + usize::from(has_lists));
        let fits = |&axes: &usize| {
            len.is_none_or(|len| memory.axes[axes].len == len)
                && lengths().skip(axes + usize::from(has_lists)).eq(traits.shape.iter().copied())
                && (axes == 1 || !self.is_whole)
        };
        let Some(batch_axes) = batch_axes.filter(fits) else {
            let batch = if self.is_whole { "m" } else { "..." }.to_owned();
            let list = has_lists.then(|| len.map_or("n".to_owned(), |len| len.to_string()));
            let wanted =
                [batch].into_iter().chain(list).chain(traits.shape.iter().map(usize::to_string));
            return Err(invalid(format!(
                "{name} must have the shape {}, not {}",
                tuple(wanted),
                tuple(lengths())
            )));
        };
        if !self.broadcast(lengths().take(batch_axes)) {
            let earlier = self.operands.iter().map(|operand| {
                format!(
                    "{} {}",
                    operand.name,
                    tuple(operand.memory.axes.iter().map(|axis| axis.len))
                )
            });
            let earlier = earlier.collect::<Vec<_>>().join(" and ");
            return Err(invalid(format!(
                "{name} {} does not broadcast with {earlier}",
                tuple(lengths())
            )));
        }
        let needs_normalizing = traits.length == Length::Unit;
        Ok(self.push(
            array,
            Operand { name, traits, memory, batch_axes, is_output: false, needs_normalizing },
        ))
    }

    fn push(&mut self, array: Array<'py>, operand: Operand) -> usize {
        self.arrays.push(array);
        self.operands.push(operand);
        self.operands.len() - 1
    }

    /// Widens the batch by numpy's rules, or returns false if the lengths do not agree with it.
    fn broadcast(
        &mut self,
        lengths: impl DoubleEndedIterator<Item = usize> + ExactSizeIterator,
    ) -> bool {
        while self.batch.len() < lengths.len() {
            self.batch.insert(0, 1);
        }
        self.batch.iter_mut().rev().zip(lengths.rev()).all(|(own, len)| {
            *own = if *own == 1 { len } else { *own };
            *own == len || len == 1
        })
    }

    /// Whether to compute in doubles. The first result decides, and before there is one the inputs do.
    /// Plain numbers, such as weights and times, count only if there is nothing else.
    fn is_double(&self) -> bool {
        if let Some(first) = self.deliveries.first() {
            return self.operands[first.operand].memory.is_double;
        }
        let only_numbers = self.operands.iter().all(|operand| operand.traits.shape.is_empty());
        let counts = |operand: &&Operand| only_numbers || !operand.traits.shape.is_empty();
        self.operands.iter().filter(counts).any(|operand| operand.memory.is_double)
    }

    fn add_output(
        &mut self,
        traits: &'static Traits,
        len: Option<usize>,
        out: Option<&Object<'py>>,
    ) -> PyResult<usize> {
        let out = out.map(checked_out).transpose()?;
        if let Some(out) = out.as_ref().filter(|_| self.deliveries.is_empty()) {
            // As in numpy, the inputs broadcast to `out`. A shape that does not agree is refused below.
            let axes = out.ndim().saturating_sub(traits.shape.len() + len.iter().len());
            self.broadcast(out.shape()[..axes].iter().copied());
        }
        let mut shape = Shape::from_slice(&self.batch);
        shape.extend(len);
        shape.extend_from_slice(traits.shape);
        if let Some(out) = out.as_ref().filter(|out| out.shape() != &shape[..]) {
            return Err(invalid(format!(
                "out must have the shape {}, not {}",
                tuple(shape),
                tuple(out.shape())
            )));
        }
        let is_callers = out.is_some();
        let direct =
            out.as_ref().and_then(Memory::of).filter(|memory| self.may_write(memory, traits, len));
        let (array, memory, out) = match (out, direct) {
            (Some(out), Some(memory)) => (out, memory, None),
            (out, _) => {
                let is_double =
                    out.as_ref().map_or(self.is_double(), |out| out.dtype().itemsize() == 8);
                let array = memory::empty(self.py, &mut shape, is_double)?;
                let memory = Memory::of(&array).expect("a new array is aligned");
                (array, memory, out)
            }
        };
        let (name, batch_axes) = ("out", self.batch.len());
        let operand =
            Operand { name, traits, memory, batch_axes, is_output: true, needs_normalizing: false };
        let operand = self.push(array, operand);
        self.deliveries.push(Delivery { operand, out, is_callers });
        Ok(operand)
    }

    /// Whether a kernel may write straight to this memory.
    fn may_write(&self, memory: &Memory, traits: &Traits, len: Option<usize>) -> bool {
        let is_in_place = |other: &Operand| {
            let has_same_values = len.is_none() && other.traits.shape == traits.shape;
            !other.is_output
                && has_same_values
                && other.batch_axes == self.batch.len()
                && other.memory == *memory
        };
        !self.may_fail_late
            && !memory.may_overlap_itself()
            && self
                .operands
                .iter()
                .all(|other| !memory.may_overlap(&other.memory) || is_in_place(other))
    }

    /// Calls `kernel` on every part of the batch, and returns the result, or a tuple if there are several.
    pub fn run(
        &mut self,
        mut kernel: impl FnMut(&Run<'_>) -> Result<(), Fault> + Send,
    ) -> PyResult<Object<'py>> {
        self.run_any(&mut kernel)
    }

    fn run_any(
        &mut self,
        kernel: &mut (dyn FnMut(&Run<'_>) -> Result<(), Fault> + Send),
    ) -> PyResult<Object<'py>> {
        let (is_double, scalar_first, is_whole) =
            (self.is_double(), self.scalar_first, self.is_whole);
        let (operands, batch) = (&mut self.operands[..], &self.batch[..]);
        let longest = operands.iter().map(|operand| operand.list().len).max().unwrap_or(1);
        let is_long =
            is_whole || batch.iter().copied().fold(longest, usize::saturating_mul) >= LONG_CALL;
        let mut work = move || {
            for operand in
                operands.iter_mut().filter(|operand| operand.traits.length != Length::Any)
            {
                let is_quaternion = operand.traits.shape == [4];
                // The probe is the real part, or an entry on the diagonal.
                let probe = if is_quaternion && !scalar_first { 3 } else { 0 };
                // SAFETY: `self.arrays` keeps the array alive, and its last axis has the probe.
                let is_extreme =
                    unsafe { operand.memory.survey(operand.traits.shape.len(), probe) }.map_err(
                        |index| {
                            invalid(format!(
                                "{} is zero, which is not a rotation",
                                indexed(operand.name, &index)
                            ))
                        },
                    )?;
                let is_in_floats = operand.traits.length == Length::UnitInFloats && !is_double;
                operand.needs_normalizing |= is_in_floats || (is_extreme && is_quaternion);
            }
            let settings = runs::Settings { scalar_first, is_double, is_whole };
            // SAFETY: `self.arrays` keeps the arrays alive, and each was checked against the batch as
            // it was added. An output is new, or passed `may_write`.
            unsafe { runs::for_each(operands, batch, settings, kernel) }
                .map_err(|fault| fault.raised(operands[0].name, batch))
        };
        if is_long { self.py.detach(work) } else { work() }?;
        match &self.deliveries[..] {
            [only] => self.deliver(only),
            all => {
                let results: PyResult<Vec<_>> = all.iter().map(|one| self.deliver(one)).collect();
                Ok(PyTuple::new(self.py, results?)?.into_any())
            }
        }
    }

    fn deliver(&self, delivery: &Delivery<'py>) -> PyResult<Object<'py>> {
        static DEGREES: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let (array, operand) =
            (self.arrays[delivery.operand].as_any(), &self.operands[delivery.operand]);
        if self.degrees && operand.traits.is_angle {
            DEGREES.import(self.py, "numpy", "degrees")?.call1((array, array))?;
        }
        match &delivery.out {
            Some(out) => {
                out.set_item(PyEllipsis::get(self.py), array).map(|()| out.clone().into_any())
            }
            // As from a ufunc, one number comes as a scalar.
            None if operand.memory.axes.is_empty() && !delivery.is_callers => array.get_item(()),
            None => Ok(array.clone()),
        }
    }
}

/// The argument itself if a view can describe it, and otherwise a copy that one can.
#[inline]
fn viewable<'py>(
    name: &str,
    given: &Object<'py>,
    in_degrees: bool,
) -> PyResult<(Array<'py>, Memory)> {
    static CONVERT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    if !in_degrees
        && let Ok(array) = given.cast_exact::<PyUntypedArray>()
        && let Some(memory) = Memory::of(array)
    {
        return Ok((array.clone(), memory));
    }
    let convert = CONVERT.import(given.py(), "quatkern._arrays", "viewable")?;
    let array = convert.call1((name, given, in_degrees))?.cast_into::<PyUntypedArray>()?;
    let memory =
        Memory::of(&array).ok_or_else(|| invalid(format!("{name} changed during the call")))?;
    Ok((array, memory))
}

fn checked_out<'py>(out: &Object<'py>) -> PyResult<Array<'py>> {
    let holds_floats =
        |out: &Array<'_>| out.dtype().kind() == b'f' && [4, 8].contains(&out.dtype().itemsize());
    match out.cast::<PyUntypedArray>() {
        Ok(out) if holds_floats(out) && memory::is_writable(out) => Ok(out.clone()),
        _ => Err(invalid("out must be a writable array of float32 or float64".to_owned())),
    }
}
