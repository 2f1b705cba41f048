//! What may cross threads: options that hold no view, and never a view.

use super::{Grid, Value, View, ViewMut};
use crate::{ErrorKind, Result};
use core::ops::Deref;

/// Options that threads can share, because they hold no view.
///
/// A view stays on its thread, and so do options that could hold one, such as
/// [`AverageOptions`](crate::AverageOptions). This wrapper is `Send` and `Sync`, and a reference to
/// it serves wherever one to the options does.
///
/// ```
/// use quatkern::{AverageMethod, AverageOptions, Kernels, Quat, SyncOptions};
/// use rayon::prelude::*;
///
/// let options: SyncOptions<AverageOptions> = AverageMethod::Flerp.into();
/// let tracks = vec![[Quat::IDENTITY; 100]; 31];
/// let means: quatkern::Result<Vec<_>> =
///     tracks.par_iter().map(|track| Kernels::fastest().average(track, 1.0, &options)).collect();
/// assert_eq!(means?.len(), 31);
/// # Ok::<(), quatkern::Error>(())
/// ```
///
/// Each thread adds its own views to a copy, as in `options.with_reference(&rest)`.
#[derive(Clone, Copy, Debug)]
pub struct SyncOptions<Options: MayHoldViews>(Options);

// SAFETY: it holds no view, and `MayHoldViews` promises that all else in it may cross threads.
unsafe impl<Options: MayHoldViews> Send for SyncOptions<Options> {}
// SAFETY: the same holds for a reference, through which no view can be put in.
unsafe impl<Options: MayHoldViews> Sync for SyncOptions<Options> {}

impl<Options: MayHoldViews> SyncOptions<Options> {
    /// It is [`ErrorKind::InvalidOption`] if the options hold a view.
    pub fn new(options: Options) -> Result<Self> {
        ErrorKind::InvalidOption.unless(!options.holds_views())?;
        Ok(Self(options))
    }

    /// For options that were just made from nothing that is a view.
    pub(crate) fn of_plain(options: Options) -> Self {
        Self::new(options).expect("defaults hold no view")
    }
}

impl<Options: MayHoldViews + Default> Default for SyncOptions<Options> {
    fn default() -> Self {
        Self::of_plain(Options::default())
    }
}

impl<Options: MayHoldViews> Deref for SyncOptions<Options> {
    type Target = Options;

    fn deref(&self) -> &Options {
        &self.0
    }
}

/// Options, or a field of them, that are `Send` and `Sync` in all but their views. Soundness rests
/// on that, so nothing outside the crate can name this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not one of quatkern's options that can hold a view",
    note = "other options can be shared between threads as they are"
)]
pub trait MayHoldViews: Copy {
    fn holds_views(&self) -> bool;
}

/// Lets [`SyncOptions`] take a struct of options, by sorting its fields: `plain` if a field may
/// cross threads, `views` for an `Option` or a slice that may not, and `nested` for other options.
/// Every field must be named, so a new one does not compile until it is sorted. `from` names a
/// choice that converts into the options.
macro_rules! shareable_options {
    ($options:ident {
        plain: [$($plain:ident),*], views: [$($views:ident),*], nested: [$($nested:ident),*]
        $(, from: $choice:ty)? $(,)?
    }) => {
        impl $crate::view::threads::MayHoldViews for $options<'_> {
            fn holds_views(&self) -> bool {
                let Self { $($plain,)* $($views,)* $($nested,)* .. } = self;
                let _every_field_is_sorted =
                    Self { $($plain: *$plain,)* $($views: *$views,)* $($nested: *$nested,)* };
                $(let _: &(dyn Send + Sync) = $plain;)*
                [$($views.iter().next().is_some(),)* $($nested.holds_views(),)*].contains(&true)
            }
        }

        $(impl From<$choice> for $crate::SyncOptions<$options<'_>> {
            fn from(choice: $choice) -> Self {
                Self::of_plain(choice.into())
            }
        })?
    };
}
pub(crate) use shareable_options;

/// Nothing has this trait. Asking for it turns the compiler's tour of a view's private fields into
/// one error that says what to do.
#[diagnostic::on_unimplemented(
    message = "a quatkern view stays on its thread, and so does anything that can hold one",
    label = "this is sent to another thread, or shared with one",
    note = "to share options, wrap them in `quatkern::SyncOptions`",
    note = "to share data, split the slices and make the views on each thread"
)]
pub trait CrossesThreads {}

macro_rules! stays_on_its_thread {
    ($($view:ident<T $(: $bound:ident)?>),*) => {$(
        // SAFETY: the bound never holds.
        #[doc(hidden)]
        unsafe impl<T $(: $bound)?> Send for $view<'_, T> where Self: $crate::view::threads::CrossesThreads {}
        // SAFETY: the bound never holds.
        #[doc(hidden)]
        unsafe impl<T $(: $bound)?> Sync for $view<'_, T> where Self: $crate::view::threads::CrossesThreads {}
    )*};
}
pub(crate) use stays_on_its_thread;

stays_on_its_thread!(View<T: Value>, ViewMut<T: Value>, Grid<T: Value>);
