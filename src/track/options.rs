//! The options of resampling.

use crate::view::threads::shareable_options;
use crate::{
    Ends, Gaps, Interpolation, Outside, Quats, RepeatedTimes, SplineForm, Vec3s, VectorSpace,
};

/// Options of [`resample`](crate::Kernels::resample) and
/// [`resample_vectors`](crate::Kernels::resample_vectors). Start from
/// `Interpolation::….into()`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ResampleOptions<'a> {
    /// How to interpolate between keys. The default is the monotone cubic, which never overshoots.
    pub interpolation: Interpolation,
    /// Whether the track clamps or loops at its ends. The default is to clamp.
    pub ends: Ends,
    /// The form of the monotone, Catmull-Rom and Hermite cubics through rotations.
    pub form: SplineForm,
    /// Whether vectors are positions or scales. glTF's cubic always takes them as positions.
    pub space: VectorSpace,
    /// The incoming velocity at each key, if it differs from the outgoing one.
    pub arriving_velocities: Option<Vec3s<'a>>,
    /// The outgoing velocity at each key. `Hermite` requires it, and so does `GltfCubic` on
    /// vectors.
    pub leaving_velocities: Option<Vec3s<'a>>,
    /// The in-tangent of each key, if it differs from the out-tangent.
    pub arriving_tangents: Option<Quats<'a>>,
    /// The out-tangent of each key, which `GltfCubic` needs for rotations.
    pub leaving_tangents: Option<Quats<'a>>,
    /// What to do with keys that have the same time. The default is an error.
    pub repeated_times: RepeatedTimes,
    /// The result for a time before the first key or after the last, unless the track loops. The
    /// default is to clamp.
    pub outside: Outside,
    /// The result for a time in a gap: where keys were lost, or between keys that are further apart
    /// than `longest_gap`. The default is linear interpolation.
    pub gaps: Gaps,
    /// Keys that are further apart in time than this have a gap between them. The curve on each
    /// side of a gap ends as it does at the end of a track. 0, the default, means no limit.
    pub longest_gap: f64,
}

shareable_options!(ResampleOptions {
    plain: [interpolation, ends, form, space, repeated_times, outside, gaps, longest_gap],
    views: [arriving_velocities, leaving_velocities, arriving_tangents, leaving_tangents],
    nested: [],
    from: Interpolation,
});

impl From<Interpolation> for ResampleOptions<'_> {
    fn from(interpolation: Interpolation) -> Self {
        Self { interpolation, ..Self::default() }
    }
}

impl ResampleOptions<'_> {
    /// These options with other [`ends`](Self::ends).
    #[must_use]
    pub fn with_ends(self, ends: Ends) -> Self {
        Self { ends, ..self }
    }
}
