//! Drawing a character over a ground, as the frames of a GIF.
//!
//! The world has y up, and the picture is best when the character faces +z. Show every frame to a
//! [`Framing`] first, and then to a [`Film`], which fits the picture around all that was shown.

mod canvas;
mod film;
mod palette;
mod sticks;

pub use film::{Film, Framing, Scene, Shape};
pub use sticks::Sticks;
