//! Turning what went wrong into an exception that names the argument and the index.

use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyValueError};
use quatkern::{Error, ErrorKind};

/// Why a kernel stopped. It needs no Python, so it can be made while the GIL is released.
pub enum Fault {
    /// An error of the library, about the call's first argument.
    Library(Error),
    /// An error of the library, about the argument of this name.
    In(&'static str, Error),
    /// An error of the library, about the track of the first argument at this position.
    InTrack(usize, Error),
    /// The first argument's value at this position is no rotation, since it mirrors.
    Mirror(usize),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<ErrorKind> for Fault {
    fn from(kind: ErrorKind) -> Self {
        Self::Library(kind.into())
    }
}

impl Fault {
    /// Blames `options` for an option that is out of range, and the first argument for anything else.
    pub fn of_options(options: &'static str) -> impl Fn(Error) -> Self {
        move |error| match error.kind() {
            ErrorKind::InvalidOption => Self::In(options, error),
            _ => Self::Library(error),
        }
    }

    /// The same fault, with a position within a run replaced by one within the whole call.
    pub(super) fn moved(self, place: impl Fn(usize) -> usize) -> Self {
        match self {
            Self::InTrack(position, error) => Self::InTrack(place(position), error),
            Self::Mirror(position) => Self::Mirror(place(position)),
            other => other,
        }
    }

    /// The exception, given the first argument's name and the shape that positions count through.
    pub(super) fn raised(self, first: &str, shape: &[usize]) -> PyErr {
        match self {
            Self::Library(error) => refused(first, error),
            Self::In(name, error) => refused(name, error),
            Self::InTrack(_, error) if shape.is_empty() => refused(first, error),
            Self::InTrack(position, error) => refused(
                &format!("{first}, in {}", indexed("track ", &unravel(position, shape))),
                error,
            ),
            Self::Mirror(position) => invalid(format!(
                "{} has a negative determinant, so it is a mirror and not a rotation",
                indexed(first, &unravel(position, shape))
            )),
        }
    }
}

fn unravel(mut position: usize, shape: &[usize]) -> Vec<usize> {
    let mut index = shape.to_vec();
    for len in index.iter_mut().rev() {
        (position, *len) = (position / *len, position % *len);
    }
    index
}

/// A `ValueError`.
pub fn invalid(message: String) -> PyErr {
    PyValueError::new_err(message)
}

/// The exception for an error of the library, whose index is one into the argument `name`.
pub fn refused(name: &str, error: Error) -> PyErr {
    match error.index() {
        _ if error.kind() == ErrorKind::OutOfMemory => PyMemoryError::new_err(error.to_string()),
        Some(index) => invalid(format!("{name}[{index}]: {}", Error::from(error.kind()))),
        None => invalid(format!("{name}: {error}")),
    }
}

/// `name[1, 2]`, or only the name if the index is empty.
pub(super) fn indexed(name: &str, index: &[usize]) -> String {
    if index.is_empty() { name.to_owned() } else { format!("{name}{index:?}") }
}

/// A shape as Python prints it.
pub(super) fn tuple(lengths: impl IntoIterator<Item = impl ToString>) -> String {
    let lengths: Vec<_> = lengths.into_iter().map(|len| len.to_string()).collect();
    format!("({}{})", lengths.join(", "), if lengths.len() == 1 { "," } else { "" })
}
