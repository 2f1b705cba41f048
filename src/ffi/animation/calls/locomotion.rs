//! Locomotion: weights, phases and root motion for mixes of clips.

use crate::animation::view::Lookup;
use crate::ffi::*;
use crate::locomotion::{self, ClipSpace, Cycles, MixedClip, Mixes};
use core::mem::offset_of;

/// One slot of a character's mix: a clip, with its weight and time. A mix is the set of clips that
/// the character is blending.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_mixed_clip {
    /// The time in the clip, in seconds.
    pub time: f64,
    /// The clip's time before the last advance. Root motion and markers cover the interval from
    /// this to time.
    pub previous_time: f64,
    /// An index into the list of clips.
    pub clip: u32,
    /// The blend weight. Only the ratios of a mix's weights matter. A slot of weight 0 is ignored,
    /// whatever else it holds.
    pub weight: f32,
}

// C arrays of `qk_mixed_clip` are cast to slices of `MixedClip`, so the layouts must match.
const _: () = assert!(
    size_of::<qk_mixed_clip>() == size_of::<MixedClip>()
        && offset_of!(qk_mixed_clip, previous_time) == offset_of!(MixedClip, previous_time)
        && offset_of!(qk_mixed_clip, clip) == offset_of!(MixedClip, clip)
        && offset_of!(qk_mixed_clip, weight) == offset_of!(MixedClip, weight)
);

/// Every character's mix. Each character has an array of slot_count qk_mixed_clip, which may be a
/// member of your own struct, and first points to the first character's. qk_mixed_layer makes the
/// layer that plays one slot.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct qk_mixes {
    pub first: *mut qk_mixed_clip,
    pub slot_count: usize,
    /// The bytes from one character's array to the next.
    pub stride: usize,
}

impl qk_mixes {
    /// # Safety
    /// Every pointer in `self` keeps the [pointer contract](crate::ffi) for `characters`, and for
    /// `'a`.
    unsafe fn rows<'a>(&self, characters: usize) -> Result<Mixes<'a>> {
        // SAFETY: the array keeps the pointer contract, and any bits are a valid `MixedClip`.
        unsafe { Mixes::strided(self.first.cast(), self.stride, characters, self.slot_count) }
    }
}

/// Builds a 1D or 2D blend space of clips. positions has example_count rows of dimension_count
/// numbers, which is 1 or 2. clips has each example's clip index. If it is omitted, example i plays
/// clip i. Examples in 2D are joined by a Delaunay triangulation, so give the two axes comparable
/// units. Examples that mirror each other get mirrored triangles wherever possible, and the order
/// of the examples does not affect the triangles.
///
/// If two examples are closer than 1e-5 of the whole extent, only the first counts. If all examples
/// lie within that distance of one line, they are joined along it.
///
/// error, which may be NULL, names an example that is not finite, or whose clip index does not fit
/// 32 bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_clip_space_create(
    example_count: usize,
    dimension_count: usize,
    out: *mut *mut qk_clip_space,
    positions: qk_float_grid,
    clips: qk_indices,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let positions = positions.grid(example_count, dimension_count)?;
            ClipSpace::new(positions, clips.optional_view(example_count)?).map(qk_clip_space)
        })
    )
}

/// Fills each character's mix with clips and weights, largest weight first. queries has a row per
/// character, with one value for each dimension of the space, such as the wanted speed. Slots that
/// are left over get a weight of 0, and times stay as they are.
///
/// The weights sum to 1 and none is negative. For a query inside the examples' hull, the weighted
/// mean of their positions equals the query, to within 2e-6 of the space's extent. A query outside
/// is clamped to the nearest point of the boundary. A query that is not finite gives its first slot
/// a weight of NaN. It is an error if a mix has fewer slots than qk_clip_space_slot_count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_locomotion_weights(
    backend: qk_backend,
    character_count: usize,
    out: qk_mixes,
    space: *const qk_clip_space,
    queries: qk_float_grid,
) -> qk_status {
    export!({
        let (kernels, space) = (kernels_for(backend)?, &required(space)?.0);
        let queries = queries.grid(character_count, space.dimension_count())?;
        locomotion::locomotion_weights(kernels, out.rows(character_count)?, space, &queries)
    })
}

/// Finds the cycles of each clip in a list, whose entries may be NULL. The clips may be destroyed
/// afterwards. With no marker_ids, each lap of a clip is one cycle, which starts where the clip
/// does.
///
/// Otherwise marker_ids lists the ids of the sync markers of one cycle, in order, such as the left
/// footfall and the right. Clips that are blended then reach each of them together, and phase 0 is
/// at the first. A lap may hold any number of whole cycles, and start anywhere in one. Other
/// markers are ignored, and a clip that has none of these markers is synchronised by its duration.
///
/// An idle is a clip that has none of the markers, and whose root motion neither travels nor turns.
/// A long one counts as several cycles of about a stride each, so that it keeps near its own speed
/// when it is blended with a walk.
///
/// error, which may be NULL, names a looping clip whose markers do not repeat the ids in order at
/// distinct times.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_cycles_create(
    clip_count: usize,
    marker_id_count: usize,
    out: *mut *mut qk_cycles,
    clips: *const *const qk_clip,
    marker_ids: *const u32,
    error: *mut qk_error_info,
) -> qk_status {
    export!(
        error = error,
        create(out, || {
            let (clips, ids) = (slice(clips, clip_count)?, slice(marker_ids, marker_id_count)?);
            Cycles::build(clip_count, &|index| Some(&required(clips[index]).ok()?.0), ids)
                .map(qk_cycles)
        })
    )
}

/// Advances each character's phase by elapsed seconds, which may be 0 or negative. For each clip of
/// the mix that has weight, it sets previous_time from the old phase and time from the new one.
///
/// A phase counts cycles, and wraps at qk_cycles_period. It advances at the rate that makes the
/// mix's speed the weighted mean of its clips' speeds. So a single clip plays at its own speed, and
/// an idle does not change the tempo of a walk. A clip counts only if its weight is positive and
/// finite and its duration is above 0. If no clip counts, the phase does not change.
///
/// error, which may be NULL, names a character whose phase or elapsed time is not finite, or that
/// gives weight to a clip which is out of range or does not loop. If the period is above 256, the
/// phases must be doubles, since floats would lose time. Float phases then give
/// QK_ERROR_INVALID_OPTION.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_advance_phases(
    backend: qk_backend,
    character_count: usize,
    phases: qk_floats_mut,
    mixes: qk_mixes,
    cycles: *const qk_cycles,
    elapsed: qk_floats,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        kernels_for(backend)?;
        let (phases, mixes) = (phases.view(character_count)?, mixes.rows(character_count)?);
        let (cycles, elapsed) = (&required(cycles)?.0, elapsed.view(character_count)?);
        locomotion::advance_phases(phases, mixes, cycles, elapsed)
    })
}

/// qk_root_motion for mixes, which it only reads: the weighted mean of each clip's step from its
/// previous time to its time. The step is steered so that the mix has the mean velocity and the
/// mean rate of turn of its clips. out has one transform per character. clips is the list that was
/// given to qk_cycles_create. Weights whose sum is not positive give the identity, and a weight
/// that is not finite gives NaN.
///
/// error, which may be NULL, names a character that gives weight to a clip which is out of range or
/// NULL, or whose times are not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_blend_root_motion(
    backend: qk_backend,
    character_count: usize,
    clip_count: usize,
    out: qk_transforms_mut,
    clips: *const *const qk_clip,
    mixes: qk_mixes,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        let (kernels, out) = (kernels_for(backend)?, out.view(character_count)?);
        let clips = Lookup::new(slice(clips, clip_count)?, |&clip| Some(&required(clip).ok()?.0));
        let mixes = mixes.rows(character_count)?;
        let slot = |character: usize, slot: usize| mixes.row(character)[slot].get();
        locomotion::blend_root_motion(kernels, out, clips, (mixes.rows(), mixes.columns()), &slot)
    })
}

/// Lists the footfalls that each character's phase passed in the last qk_advance_phases, by character
/// and then in the order of passing. Footfalls are the markers whose ids were given to
/// qk_cycles_create. out has room for capacity of them, and out_count gets their number. The mixes
/// are only read.
///
/// Each footfall is reported once a cycle, however the weights change, for as long as any clip that
/// has those markers has a positive weight. So a slow walk that is mostly idle has footfalls, and
/// an idle alone has none. A footfall's time is on the clock of whichever of those clips has the
/// most weight.
///
/// error may be NULL. With QK_ERROR_OUTPUT_TOO_SMALL, its index is the capacity needed. Otherwise
/// it names a character that gives weight to a clip which is out of range or does not loop, or
/// whose times are not finite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn qk_passed_footfalls(
    backend: qk_backend,
    character_count: usize,
    capacity: usize,
    out: *mut qk_passed_marker,
    out_count: *mut usize,
    cycles: *const qk_cycles,
    mixes: qk_mixes,
    error: *mut qk_error_info,
) -> qk_status {
    export!(error = error, {
        kernels_for(backend)?;
        required(out_count)?;
        let (out, cycles) = (slice_mut(out.cast(), capacity)?, &required(cycles)?.0);
        let mixes = mixes.rows(character_count)?;
        let slot = |character: usize, slot: usize| mixes.row(character)[slot].get();
        let shape = (mixes.rows(), mixes.columns());
        out_count.write(locomotion::passed_footfalls(out, cycles, shape, &slot)?);
        Ok(())
    })
}
