//! The joints and weights of vertices, in the caller's own types.

use crate::simd::opaque;
use crate::view::field::Field;
use crate::{ErrorKind, Result};
use core::fmt;
use core::marker::PhantomData;

pub const MAX_INFLUENCES: usize = 16;

/// The [`Influences`](crate::skin::Influences) in each struct of a slice:
/// `influences!(&vertices, Vertex, joints, weights)`. Both fields are arrays of one length.
///
/// ```
/// struct Vertex { position: [f32; 3], joints: [u8; 4], weights: [u16; 4] }
/// let mesh = [Vertex { position: [0.0; 3], joints: [3, 4, 0, 0], weights: [40_000, 25_535, 0, 0] }];
/// let influences = quatkern::influences!(&mesh, Vertex, joints, weights);
/// ```
#[macro_export]
macro_rules! influences {
    ($items:expr, $struct:ty, $($joints:tt).+, $($weights:tt).+) => {
        $crate::__field_of!($struct, $($joints).+)
            .influences($crate::__field_of!($struct, $($weights).+), $items)
    };
}

#[derive(Clone, Copy, Debug, PartialEq)]
// A whole word, because padding would make `Influences` copy in pieces that stall the next loads.
#[repr(usize)]
pub enum Number {
    U8,
    U16,
    F32,
}

impl Number {
    pub fn size(self) -> usize {
        1 << self as usize
    }
}

/// The private half of [`JointIndex`] and [`JointWeight`].
pub trait Plain: bytemuck::Pod {
    const NUMBER: Number;
}

impl Plain for u8 {
    const NUMBER: Number = Number::U8;
}
impl Plain for u16 {
    const NUMBER: Number = Number::U16;
}
impl Plain for f32 {
    const NUMBER: Number = Number::F32;
}

/// The type of a vertex's indices into the palette: `u8` or `u16`.
pub trait JointIndex: Plain {}

impl JointIndex for u8 {}
impl JointIndex for u16 {}

/// The type of a vertex's weights: `f32`, or a normalised `u8` or `u16`.
pub trait JointWeight: Plain {
    #[doc(hidden)]
    fn weight(self) -> f32;
}

// The trait has a method of its own. With `Into` as a bound, no wider type could ever be added.
macro_rules! joint_weights {
    ($($number:ty),*) => {$(
        impl JointWeight for $number {
            #[inline(always)]
            fn weight(self) -> f32 {
                self.into()
            }
        }
    )*};
}

joint_weights!(u8, u16, f32);

/// The joints or the weights of a mesh: a short list of adjacent numbers for each vertex, `stride`
/// bytes apart.
#[derive(Clone, Copy)]
pub struct VertexLists {
    pub first: *const u8,
    pub stride: usize,
    pub number: Number,
}

impl VertexLists {
    #[inline]
    pub fn of<N: Plain>(first: *const N, stride: usize) -> Self {
        Self { first: first.cast(), stride, number: N::NUMBER }
    }

    /// The lists from that of `vertex` on.
    #[inline(always)]
    pub fn starting_at(self, vertex: usize) -> Self {
        Self { first: self.first.wrapping_add(vertex * self.stride), ..self }
    }

    /// Reads as many of a vertex's numbers as fill an `R`, starting at number `slot`.
    ///
    /// # Safety
    /// The numbers must be of type `N`. The vertex must exist and be readable, and its list must
    /// have `size_of::<R>()` bytes from that slot on.
    #[inline(always)]
    pub unsafe fn read<N, R: bytemuck::Pod>(self, vertex: usize, slot: usize) -> R {
        debug_assert!(size_of::<N>() == self.number.size() && !self.first.is_null());
        debug_assert!(slot * size_of::<N>() + size_of::<R>() <= MAX_INFLUENCES * size_of::<N>());
        // SAFETY: the caller guarantees that these bytes are in the vertex's list. Any bits are a
        // valid `R`, and the read needs no alignment.
        unsafe {
            self.first.add(vertex * self.stride).cast::<N>().add(slot).cast::<R>().read_unaligned()
        }
    }
}

/// The joints that move each vertex, and their weights: from 1 to 16 of each. Make them with
/// [`new`](Self::new) from two arrays, or with [`influences!`](crate::influences) from your
/// structs.
#[derive(Clone, Copy)]
pub struct Influences<'a> {
    pub(crate) joints: VertexLists,
    pub(crate) weights: VertexLists,
    pub(crate) per_vertex: usize,
    pub(crate) len: usize,
    memory: PhantomData<&'a [u8]>,
}

impl<'a> Influences<'a> {
    /// From two arrays of one length, with `per_vertex` entries for each vertex in turn.
    pub fn new<J: JointIndex, W: JointWeight>(
        joints: &'a [J],
        weights: &'a [W],
        per_vertex: usize,
    ) -> Result<Self> {
        check_per_vertex(per_vertex)?;
        let len = joints.len() / per_vertex;
        ErrorKind::LengthMismatch
            .unless(joints.len() == len * per_vertex && weights.len() == joints.len())?;
        let joints = VertexLists::of(joints.as_ptr(), per_vertex * size_of::<J>());
        let weights = VertexLists::of(weights.as_ptr(), per_vertex * size_of::<W>());
        // SAFETY: `per_vertex` is from 1 to 16, both borrowed slices hold `len` lists of that
        // length, and a `JointIndex` is an integer.
        Ok(unsafe { Self::from_raw(joints, weights, per_vertex, len) })
    }

    /// # Safety
    /// `joints` and `weights` must each have `len` lists of `per_vertex` numbers, readable for
    /// `'a`. `per_vertex` must be from 1 to 16, and the joints must be `u8` or `u16`.
    #[inline]
    pub(crate) unsafe fn from_raw(
        joints: VertexLists,
        weights: VertexLists,
        per_vertex: usize,
        len: usize,
    ) -> Self {
        debug_assert!((1..=MAX_INFLUENCES).contains(&per_vertex) && joints.number != Number::F32);
        Self { joints, weights, per_vertex, len, memory: PhantomData }
    }

    /// `count` vertices from `first`.
    #[inline]
    pub fn slice(self, first: usize, count: usize) -> Result<Self> {
        ErrorKind::IndexOutOfRange.unless(first <= self.len && count <= self.len - first)?;
        let (joints, weights) = (self.joints.starting_at(first), self.weights.starting_at(first));
        Ok(Self { joints, weights, len: count, ..self })
    }

    /// Checks that every joint index is below `entries`, which is at most 2¹⁵. An error names the
    /// first vertex that has one out of range.
    pub(crate) fn check_joints(&self, entries: usize) -> Result<()> {
        if !self.has_joint_from(entries) {
            return Ok(());
        }
        let is_beyond = |&v: &usize| self.slice(v, 1).is_ok_and(|one| one.has_joint_from(entries));
        let vertex = (0..self.len).find(is_beyond);
        vertex.map_or(Ok(()), |vertex| Err(ErrorKind::IndexOutOfRange.at(vertex)))
    }

    /// Whether any joint index is `entries` or more.
    fn has_joint_from(&self, entries: usize) -> bool {
        // Four 16-bit indices are tested at once in a `u64`. An index that is out of range either
        // has its top bit set already, or gets it when the bias is added.
        const EACH: u64 = 0x0001_0001_0001_0001;
        debug_assert!(entries <= 0x8000);
        let bias = (0x8000 - entries as u64) * EACH;
        let (joints, count, mut tops) = (self.joints, self.per_vertex, 0);
        let mut slot = 0;
        while slot < count {
            // If the count is not a multiple of four, the last read overlaps the one before it.
            let (len, at) = (self.len, slot.min(count.saturating_sub(4)));
            let widened = |bytes: u32| (u64::from(bytes) | u64::from(bytes) << 24) & (0xff * EACH);
            // SAFETY: `biased` passes the lists of vertices below `len`, and each arm reads the type
            // that it matched. It reads four slots from `at` only if a list has them, and otherwise
            // the one at `slot`.
            tops |= unsafe {
                match (joints.number, count >= 4) {
                    (Number::U8, true) => {
                        biased(joints, len, bias, |v| widened(v.read::<u8, u32>(0, at)))
                    }
                    (_, true) => biased(joints, len, bias, |v| v.read::<u16, u64>(0, at)),
                    (Number::U8, false) => {
                        biased(joints, len, bias, |v| v.read::<u8, u8>(0, slot).into())
                    }
                    (_, false) => biased(joints, len, bias, |v| v.read::<u16, u16>(0, slot).into()),
                }
            };
            slot += if count >= 4 { 4 } else { 1 };
        }
        tops & (0x8000 * EACH) != 0
    }
}

/// Every bit that is set in the `indices` of some vertex below `len`, as they are or with `bias` added.
#[inline(always)]
fn biased(
    mut joints: VertexLists,
    len: usize,
    bias: u64,
    indices: impl Fn(VertexLists) -> u64,
) -> u64 {
    // Separate results make short chains of instructions, which run side by side.
    let (mut plain, mut added) = ([0; 3], [0; 3]);
    let mut take = |count: usize| {
        for vertex in 0..count {
            let four = indices(joints.starting_at(vertex));
            plain[vertex] |= four;
            added[vertex] |= four.wrapping_add(bias);
        }
        // The compiler would otherwise gather the indices into vectors, which is slower.
        joints.first = opaque(joints.starting_at(count).first.cast_mut());
    };
    for _ in 0..len / 3 {
        take(3);
    }
    take(len % 3);
    plain[0] | plain[1] | plain[2] | added[0] | added[1] | added[2]
}

#[inline]
pub fn check_per_vertex(per_vertex: usize) -> Result<()> {
    ErrorKind::InvalidOption.unless((1..=MAX_INFLUENCES).contains(&per_vertex))
}

impl<S, J: JointIndex, const N: usize> Field<S, [J; N]> {
    /// The influences of `items`, with this field as the joints and another as the weights.
    pub fn influences<W: JointWeight>(
        self,
        weights: Field<S, [W; N]>,
        items: &[S],
    ) -> Influences<'_> {
        const { assert!(N >= 1 && N <= MAX_INFLUENCES, "a vertex has from 1 to 16 influences") };
        let field = |offset| items.as_ptr().wrapping_byte_add(offset);
        let joints = VertexLists::of(field(self.offset).cast::<J>(), size_of::<S>());
        let weights = VertexLists::of(field(weights.offset).cast::<W>(), size_of::<S>());
        // SAFETY: each borrowed item has both arrays of `N` numbers at these offsets, as
        // `Field::new` requires. `N` is from 1 to 16, and a `JointIndex` is an integer.
        unsafe { Influences::from_raw(joints, weights, N, items.len()) }
    }
}

impl fmt::Debug for Influences<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Influences");
        summary.field("vertices", &self.len).field("per_vertex", &self.per_vertex);
        summary.finish_non_exhaustive()
    }
}
