//! Locomotion: which clips a character plays at a speed and a direction, and when in each.
//!
//! A character's *mix* is an array of [`MixedClip`], with a slot for each layer. Each frame:
//!
//! | call | reads | writes |
//! | --- | --- | --- |
//! | [`locomotion_weights`](crate::Kernels::locomotion_weights) | a [`ClipSpace`] and a query | clips and weights |
//! | [`advance_phases`](crate::Kernels::advance_phases) | [`Cycles`], clips and weights | the phase, and times |
//! | [`blend_root_motion`](crate::Kernels::blend_root_motion) | the mix | a step |
//! | [`passed_footfalls`](crate::Kernels::passed_footfalls) | [`Cycles`] and the mix | footfalls |
//! | [`mixed_layers`] | the mix | what [`animate`](crate::Kernels::animate) takes |

mod cycles;
mod footfalls;
mod influence;
mod mesh;
mod phase;
mod plane;
mod space;
mod steering;
mod steps;
mod sweep;
mod symmetry;
mod weights;

pub use cycles::Cycles;
pub(crate) use footfalls::passed_footfalls;
pub use space::ClipSpace;
pub(crate) use {phase::advance_phases, steps::blend_root_motion, weights::locomotion_weights};

use crate::animation::clip::{Clip, Indices, Playback};
use crate::animation::crowd::Layer;
use crate::animation::view::RecordRows;
use core::borrow::Borrow;

/// One slot of a character's mix: a clip, with its weight and time. A mix is the set of clips that
/// the character is blending.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct MixedClip {
    /// The time in the clip, in seconds.
    pub time: f64,
    /// The clip's time before the last advance. Root motion and markers cover the interval from
    /// this to `time`.
    pub previous_time: f64,
    /// An index into the list of clips.
    pub clip: u32,
    /// The blend weight. Only the ratios of a mix's weights matter. A slot of weight 0 is ignored,
    /// whatever else it holds.
    pub weight: f32,
}

/// A row of slots for each character.
pub(crate) type Mixes<'a> = RecordRows<'a, MixedClip>;

/// Reads a slot, given its character and its place in that character's mix.
type SlotOf<'a> = &'a dyn Fn(usize, usize) -> MixedClip;

/// A blend layer for each slot of the characters' mixes.
#[allow(unsafe_code, reason = "it is inside `field!`, which is safe")]
pub fn mixed_layers<'a, C: Borrow<Clip>, const N: usize>(
    clips: &'a [C],
    mixes: &'a [[MixedClip; N]],
) -> [Layer<'a>; N] {
    core::array::from_fn(|slot| {
        let all = mixes.as_flattened();
        let column = |values: crate::Floats<'a>| {
            // It cannot fail, since the rows are whole and are not blocks.
            crate::Grid::new(values, N).and_then(|grid| grid.column(slot)).unwrap_or(values)
        };
        let from_slot = all.get(slot..).unwrap_or_default();
        let indices = Indices::every_nth(from_slot, N, |own| own.clip as usize);
        Layer::new(Playback::new(clips, indices, column(crate::field!(all, MixedClip, time))))
            .with_weights(column(crate::field!(all, MixedClip, weight)))
    })
}
