/** Transforms that are fields of your struct, stride apart. scale_xyz may be NULL. */
static inline qk_transforms$MUT qk_transforms$MUT_fields($CONSTfloat *rotation_xyzw, $CONSTfloat *translation_xyz, $CONSTfloat *scale_xyz, size_t stride) {
    qk_transforms$MUT view = {qk_quats$MUT_field(rotation_xyzw, stride), qk_vec3s$MUT_field(translation_xyz, stride),
                          scale_xyz ? qk_vec3s$MUT_field(scale_xyz, stride) : qk_vec3s$MUT_none()};
    return view;
}
static inline qk_transforms$MUT qk_transforms$MUT_none(void) {
    qk_transforms$MUT view = {qk_quats$MUT_none(), qk_vec3s$MUT_none(), qk_vec3s$MUT_none()};
    return view;
}
/** Poses like row, outer_stride bytes apart. */
static inline qk_poses$MUT qk_poses$MUT_of(qk_transforms$MUT row, size_t outer_stride) {
    qk_poses$MUT poses = {{row.rotations, outer_stride}, {row.translations, outer_stride}, {row.scales, row.scales.x ? outer_stride : 0}};
    return poses;
}

#ifndef QUATKERN_INDEX_HELPERS_
#define QUATKERN_INDEX_HELPERS_
/** Unsigned integers of 1, 2, 4 or 8 bytes, stride apart: an array, or a field of your struct. */
static inline qk_indices qk_indices_of(const void *first, size_t stride, size_t bytes) {
    qk_indices view = {first, stride, bytes};
    return view;
}
static inline qk_playback qk_playback_of(const qk_clip *const *clips, size_t clip_count, qk_indices indices, qk_floats times) {
    qk_playback playback = {clips, clip_count, indices, times};
    return playback;
}
#endif
