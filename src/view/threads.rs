//! Sharing options between threads. Options that hold no view may cross threads, and views may not.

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

// SAFETY: `new` checked that the options hold no view, and `MayHoldViews` guarantees that their
// other fields are `Send`.
unsafe impl<Options: MayHoldViews> Send for SyncOptions<Options> {}
// SAFETY: the options hold no view, none can be added through a shared reference, and
// `MayHoldViews` guarantees that their other fields are `Sync`.
unsafe impl<Options: MayHoldViews> Sync for SyncOptions<Options> {}

impl<Options: MayHoldViews> SyncOptions<Options> {
    /// Wraps `options`, or fails with [`ErrorKind::InvalidOption`] if they hold a view.
    pub fn new(options: Options) -> Result<Self> {
        ErrorKind::InvalidOption.unless(!options.holds_views())?;
        Ok(Self(options))
    }

    /// Wraps options that are known to hold no view, such as the defaults.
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

/// Options whose fields are all `Send` and `Sync`, except for views. The soundness of
/// [`SyncOptions`] depends on that, so this trait cannot be named outside the crate.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not one of quatkern's options that can hold a view",
    note = "other options can be shared between threads as they are"
)]
pub trait MayHoldViews: Copy {
    fn holds_views(&self) -> bool;
}

/// Lets [`SyncOptions`] wrap a struct of options. List each field under `plain` if it may cross
/// threads, `views` if it is an `Option` or a slice of views, or `nested` if it is other options. A
/// field that is not listed is a compile error. `from` names an enumeration that converts into the
/// options.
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

/// No type implements this trait. Requiring it replaces the compiler's long list of a view's
/// private fields with one error that says what to do.
#[diagnostic::on_unimplemented(
    message = "a quatkern view stays on its thread, and so does anything that can hold one",
    label = "this is sent to another thread, or shared with one",
    note = "to share options, wrap them in `quatkern::SyncOptions`",
    note = "to share data, split the slices and make the views on each thread"
)]
pub trait CrossesThreads {}

macro_rules! stays_on_its_thread {
    ($($view:ident<T $(: $bound:ident)?>),*) => {$(
        // SAFETY: no type implements `CrossesThreads`, so this never makes a view `Send`.
        #[doc(hidden)]
        unsafe impl<T $(: $bound)?> Send for $view<'_, T> where Self: $crate::view::threads::CrossesThreads {}
        // SAFETY: no type implements `CrossesThreads`, so this never makes a view `Sync`.
        #[doc(hidden)]
        unsafe impl<T $(: $bound)?> Sync for $view<'_, T> where Self: $crate::view::threads::CrossesThreads {}
    )*};
}
pub(crate) use stays_on_its_thread;

stays_on_its_thread!(View<T: Value>, ViewMut<T: Value>, Grid<T: Value>);
