//! Errors. A call that returns one has written nothing, with one exception: `NeedsStretches` from
//! `animate` can come after some outputs were written.

use core::ffi::CStr;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::num::NonZeroU64;

/// The result of every call that can fail.
pub type Result<T> = core::result::Result<T, Error>;

macro_rules! error_kinds {
    ($($kind:ident = $status:literal: $message:literal,)*) => {
        /// The cause of an [`Error`]. Its value is the status code of the C interface.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[repr(i32)]
        pub enum ErrorKind {
            $(#[doc = $message] $kind = $status,)*
        }

        impl ErrorKind {
            pub(crate) const fn from_status(status: i32) -> Option<Self> {
                match status {
                    $($status => Some(Self::$kind),)*
                    _ => None,
                }
            }

            pub(crate) fn message(self) -> &'static CStr {
                let text: &str = match self {
                    $(Self::$kind => concat!($message, "\0"),)*
                };
                CStr::from_bytes_with_nul(text.as_bytes()).unwrap_or_default()
            }
        }
    };
}

error_kinds! {
    NullPointer = 1: "a required pointer is null",
    Misaligned = 2: "a pointer or stride is not aligned for its type",
    ZeroLanes = 3: "a view has 0 lanes",
    UnknownElement = 4: "a view's element type is neither f32 nor f64",
    UnknownBackend = 5: "the back end is not a known one",
    UnknownChoice = 6: "an enumeration has an unknown value",
    SizeOverflow = 7: "a count or stride reaches beyond the address space",
    LengthMismatch = 8: "the arguments differ in length or shape",
    OverlappingOutput = 9: "an output overlaps itself, or an input of a call that cannot work in place",
    InsideBlock = 10: "a view or row would start inside a block",
    LayoutMismatch = 11: "the components of a view differ in stride, lanes or element type",
    IndexOutOfRange = 12: "an index or range lies outside the data",
    StructSize = 13: "a struct has no valid size, or sets a field that this version lacks",
    InvalidOption = 14: "an option is outside its documented range",
    Empty = 15: "there is no data",
    NonFinite = 16: "the data holds a NaN or an infinity",
    WeightSumNotPositive = 17: "the sum of the weights is not positive",
    OutOfMemory = 18: "there is not enough memory",
    Internal = 19: "quatkern has a fault; please report it",
    VersionMismatch = 20: "the header is newer than the library, or of another major version",
    UnsortedTimes = 21: "a key time is earlier than the one before it",
    RepeatedTime = 22: "a key time equals the one before it",
    NonFiniteTime = 23: "a time is a NaN or an infinity",
    ParentOutOfRange = 24: "a joint's parent is not in the skeleton",
    ParentAfterChild = 25: "a joint comes before its parent",
    ParentCycle = 26: "a joint is its own ancestor",
    TooManyJoints = 27: "there are more joints than the stated limit",
    JointCountMismatch = 28: "the arguments differ in their number of joints",
    ClipOutOfRange = 29: "a clip index is not in the list of clips, or the clip there is null",
    ScratchTooSmall = 30: "the scratch memory is too small",
    NotAChain = 31: "the joints do not form a chain",
    TooFewSamples = 32: "there are too few samples to fit",
    TooLarge = 33: "the input is beyond a stated size limit",
    InvalidParameters = 34: "the parameters do not describe a valid model",
    NotPositive = 35: "a value that must be positive is not",
    FeatureDisabled = 36: "the library was built without the feature that this call needs",
    TimeOutsideKeys = 37: "a time is before the first key or after the last",
    NotCooked = 38: "the clip is not a cooked one",
    ToleranceNotMet = 39: "the tolerance cannot be met",
    NotAClip = 40: "the bytes are not a stored clip",
    Truncated = 41: "the stored bytes are cut short",
    Damaged = 42: "the stored bytes are damaged",
    NewerFormat = 43: "the stored bytes need a later version of the library",
    OutputTooSmall = 44: "the output has no room for all the results",
    NotACycle = 45: "the clip does not loop, or its markers are not whole cycles",
    NotSymmetric = 46: "the skeleton, its partners or its reference pose are not symmetric",
    NeedsSkeleton = 47: "the result depends on the skeleton, so the options must name it",
    NeedsStretches = 48: "a joint is scaled, so the dual quaternions need stretches beside them",
    NeedsHinge = 49: "a straight limb must bend, and no hinge, pole or rest pose tells which way",
    AmbiguousUp = 50: "the up axis or the facing cannot be found from the reference poses, so the options must give it",
    WrongLayerKind = 51: "an additive layer has a clip that may hold poses, or another layer has an additive clip",
    NoValidKeys = 52: "every key is zero or not finite",
    NotARig = 53: "the bytes are not a stored rig",
    InvalidName = 54: "a name is too long, is not UTF-8, or holds a zero byte",
    NameNotFound = 55: "the rig has nothing of that name",
    AmbiguousName = 56: "the rig has that name more than once",
    WrongSkeleton = 57: "the clip was cooked for another skeleton",
    NeedsSkin = 58: "an output is for skinning, so the options must give a skin, and no subtree",
    InvalidWindow = 59: "a window must be a list of an odd number of weights, and not a count of keys",
}

/// An [`ErrorKind`], and the key, joint or character that it concerns, if there is one.
///
/// A call that returns an error has written nothing. The one exception is
/// [`ErrorKind::NeedsStretches`] from `animate`, which can come after some outputs were written.
///
/// Two errors are equal if their kinds and indices are, whatever their [`lengths`](Self::lengths).
#[derive(Clone, Copy)]
pub struct Error {
    /// The low bits hold the kind. The bits from `LENGTH_SHIFT` up hold the first of two lengths
    /// plus 1, or 0 if there are no lengths. It fills a whole word, because a narrower field makes
    /// a `Result` copy its views in pieces, which stalls the CPU.
    status: NonZeroU64,
    /// The second length if there are lengths, and otherwise the index. `NO_INDEX` means none; an
    /// `Option` would stop a `Result` from fitting in registers.
    number: usize,
}

const NO_INDEX: usize = usize::MAX;
const LENGTH_SHIFT: u32 = u16::BITS;

impl Error {
    /// The cause.
    pub const fn kind(self) -> ErrorKind {
        match ErrorKind::from_status(self.status()) {
            Some(kind) => kind,
            None => ErrorKind::Internal,
        }
    }

    /// The kind's status code in the C interface.
    #[inline(always)]
    pub(crate) const fn status(self) -> i32 {
        self.status.get() as u16 as i32
    }

    /// The key, joint or character at fault; each call's docs say which.
    pub const fn index(self) -> Option<usize> {
        if self.number == NO_INDEX || self.lengths().is_some() { None } else { Some(self.number) }
    }

    /// Two lengths, or numbers of rows or joints, that should have been equal: the one that the
    /// call expected, which is usually its first output's, and the one that it found.
    ///
    /// ```
    /// use quatkern::{Kernels, Quat};
    /// let (mut out, rotations) = ([Quat::IDENTITY; 31], [Quat::IDENTITY; 30]);
    /// let error = Kernels::fastest().normalize(&mut out, &rotations).unwrap_err();
    /// assert_eq!(error.lengths(), Some((31, 30)));
    /// assert_eq!(error.to_string(), "the arguments differ in length or shape (31 against 30)");
    /// ```
    #[inline]
    pub const fn lengths(self) -> Option<(usize, usize)> {
        match self.status.get() >> LENGTH_SHIFT {
            0 => None,
            first => Some(((first - 1) as usize, self.number)),
        }
    }

    /// Turns a length mismatch into a joint count mismatch with the same lengths.
    pub(crate) fn of_joints(self) -> Self {
        let kind = ErrorKind::JointCountMismatch;
        self.lengths().map_or(kind.into(), |(wanted, found)| kind.between(wanted, found))
    }
}

impl ErrorKind {
    #[inline(always)]
    pub(crate) const fn at(self, index: usize) -> Error {
        Error { status: NonZeroU64::MIN.saturating_add(self as u64 - 1), number: index }
    }

    /// This error with two [`lengths`](Error::lengths). They are left out if `wanted` is too large
    /// to store, as the length of a single shared value is.
    #[inline(always)]
    pub(crate) fn between(self, wanted: usize, found: usize) -> Error {
        let plain = Error::from(self);
        if wanted == usize::MAX || wanted as u64 >= u64::MAX >> LENGTH_SHIFT {
            return plain;
        }
        Error { status: plain.status | ((wanted as u64 + 1) << LENGTH_SHIFT), number: found }
    }

    /// Fails with this error unless the two lengths are equal.
    #[inline(always)]
    pub(crate) fn unless_equal(self, wanted: usize, found: usize) -> Result<()> {
        if wanted == found { Ok(()) } else { Err(self.between(wanted, found)) }
    }

    /// Fails with this error unless `holds`.
    #[inline(always)]
    pub(crate) fn unless(self, holds: bool) -> Result<()> {
        if holds { Ok(()) } else { Err(self.into()) }
    }
}

impl From<ErrorKind> for Error {
    #[inline]
    fn from(kind: ErrorKind) -> Self {
        kind.at(NO_INDEX)
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.status(), self.index()) == (other.status(), other.index())
    }
}

impl Eq for Error {}

impl Hash for Error {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.status(), self.index()).hash(state);
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind().message().to_str().unwrap_or_default())?;
        if let Some((wanted, found)) = self.lengths() {
            write!(f, " ({wanted} against {found})")?;
        }
        self.index().map_or(Ok(()), |index| write!(f, " (index {index})"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl core::error::Error for Error {}
