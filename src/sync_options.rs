//! The options that [`SyncOptions`] takes, and which of their fields can hold views.

use crate::clip::{ClipOptions, CookOptions};
use crate::crowd::{AnimateOptions, BlendOptions, CurveOptions};
use crate::skeleton::{KinematicsOptions, RetargetOptions};
use crate::view::threads::MayHoldViews;
use crate::{AverageMethod, AverageOptions, Ends, Interpolation, ResampleOptions, SyncOptions};

/// Every field must be named, so a new one does not compile until it is sorted here: `plain` if
/// it may cross threads, `views` for an `Option` or a slice that may not, `nested` for options.
macro_rules! sorted_fields {
    ($($options:ident {
        plain: [$($plain:ident),*], views: [$($views:ident),*], nested: [$($nested:ident),*],
    })*) => {$(
        impl MayHoldViews for $options<'_> {
            fn holds_views(&self) -> bool {
                let Self { $($plain,)* $($views,)* $($nested,)* .. } = self;
                let _every_field_is_sorted =
                    Self { $($plain: *$plain,)* $($views: *$views,)* $($nested: *$nested,)* };
                $(let _: &(dyn Send + Sync) = $plain;)*
                [$($views.iter().next().is_some(),)* $($nested.holds_views(),)*].contains(&true)
            }
        }
    )*};
}

sorted_fields! {
    AverageOptions {
        plain: [method, step, tolerance, max_steps, smoothing],
        views: [reference],
        nested: [],
    }
    ResampleOptions {
        plain: [
            interpolation, ends, form, space, repeated_times, outside, gaps, normalize_keys,
            longest_gap
        ],
        views: [arriving_velocities, leaving_velocities, arriving_tangents, leaving_tangents],
        nested: [],
    }
    ClipOptions {
        plain: [
            ends, root_motion, root_joint, heading, vertical_travel, close_heading, close_loop,
            skeleton, additive, interpolation, duration, start
        ],
        views: [arriving_tangents, leaving_tangents],
        nested: [],
    }
    CookOptions {
        plain: [max_rate],
        views: [tolerances, skin_distances],
        nested: [],
    }
    KinematicsOptions {
        plain: [subtree],
        views: [roots],
        nested: [],
    }
    RetargetOptions {
        plain: [align_bones, center_references, rotation, up, travel_scale],
        views: [source_reference, target_reference],
        nested: [],
    }
    BlendOptions {
        plain: [rest_threshold],
        views: [],
        nested: [average],
    }
    CurveOptions {
        plain: [],
        views: [rest, joints],
        nested: [blend],
    }
    AnimateOptions {
        plain: [],
        views: [limbs, aims, skin, joint_counts, transitions],
        nested: [blend, kinematics],
    }
}

macro_rules! from_choices {
    ($($choice:ident => $options:ident),*) => {$(
        impl From<$choice> for SyncOptions<$options<'_>> {
            fn from(choice: $choice) -> Self {
                Self::of_plain(choice.into())
            }
        }
    )*};
}

from_choices!(
    AverageMethod => AverageOptions,
    AverageMethod => BlendOptions,
    Interpolation => ResampleOptions,
    Ends => ClipOptions
);
