//! The ways in which a loop can address memory, and which of them suit a view.
//!
//! A formula is compiled into a loop for each of its *paths*. On [`ANY_LAYOUT`], each operand picks
//! how it loads by a branch that goes the same way at every step. The other paths serve calls whose
//! operands all have one layout, and have no such branch.

use crate::view::{Form, Layout, Value};

/// A set of the paths below, or one of them.
pub type Paths = u8;
/// Every layout that can be used in place, in any mix. Every formula has this path.
pub const ANY_LAYOUT: Paths = 1;
/// [`ANY_LAYOUT`], but records are moved by functions that all formulas share. A call for each step costs
/// a slow or rare formula little, and makes its code smaller. Views are never marked with this path.
pub const ANY_LAYOUT_BY_CALLS: Paths = 32;
/// A whole step of [`ANY_LAYOUT_BY_CALLS`] on streams that are all planar, which needs no branch.
pub const ALL_PLANAR: Paths = 64;
/// Blocks in component order, which need only one pointer for each operand.
pub const BLOCKS: Paths = 2;
/// An array for each component.
pub const ARRAYS: Paths = 4;
/// Quaternions back to back, which are transposed in registers.
pub const PACKED: Paths = 8;
/// [`PACKED`], for a formula that has three-vectors too.
pub const PACKED_WITH_TRIPLES: Paths = 16;

/// The paths that can use a view in place. If there are none, it has to go through a tile.
#[inline(always)]
pub fn paths_for<const OUT: bool>(layout: &Layout, components: usize) -> Paths {
    const EITHER_PACKED: Paths = PACKED | PACKED_WITH_TRIPLES;
    // A table takes fewer instructions than a match.
    let by_form = const {
        let mut paths = [0; Form::Other as usize + 1];
        paths[Form::Numbers as usize] = ANY_LAYOUT | BLOCKS | ARRAYS | EITHER_PACKED;
        paths[Form::Arrays as usize] = ANY_LAYOUT | ARRAYS;
        paths[Form::Blocks as usize] = ANY_LAYOUT | BLOCKS;
        paths[Form::Packed as usize] = ANY_LAYOUT | EITHER_PACKED;
        paths[Form::OtherBlocks as usize] = ANY_LAYOUT;
        paths[Form::Records as usize] = ANY_LAYOUT;
        paths[Form::RealFirst as usize] = ANY_LAYOUT;
        paths[Form::SpacedNumbers as usize] = ANY_LAYOUT;
        paths[stand_in_form::<OUT>() as usize] = !0;
        &{ paths }
    };
    let is_stand_in = layout.form == stand_in_form::<OUT>();
    by_form[layout.form as usize]
        & if is_stand_in && !has_stand_ins(ARRAYS, components) { !ARRAYS } else { !0 }
}

/// The form of an output or an input that has no elements of its own.
#[inline]
pub const fn stand_in_form<const OUT: bool>() -> Form {
    if OUT { Form::Discarded } else { Form::Shared }
}

/// Whether a path takes shared inputs and discarded outputs of values with that many components.
///
/// Arrays need a pointer for each component. Only if they all step together do those fit the registers.
pub const fn has_stand_ins(path: Paths, components: usize) -> bool {
    path != ARRAYS || components == 1
}

pub const fn takes_any_layout(path: Paths) -> bool {
    matches!(path, ANY_LAYOUT | ANY_LAYOUT_BY_CALLS)
}

pub const fn is_packed(path: Paths) -> bool {
    matches!(path, PACKED | PACKED_WITH_TRIPLES)
}

/// Whether a component of all elements is one array, which lanes of any width can load at once.
pub const fn is_one_run<T: Value>(path: Paths) -> bool {
    path == ARRAYS || (path == BLOCKS && T::COUNT == 1)
}
