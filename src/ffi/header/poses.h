/** Transforms that are fields of your structs, which are stride bytes apart. scale_xyz may be NULL. */
static inline qk_transforms$MUT qk_transforms$MUT_fields($CONSTfloat *rotation_xyzw, $CONSTfloat *translation_xyz, $CONSTfloat *scale_xyz, size_t stride) {
    qk_transforms$MUT view = {qk_quats$MUT_field(rotation_xyzw, stride), qk_vec3s$MUT_field(translation_xyz, stride),
                          scale_xyz ? qk_vec3s$MUT_field(scale_xyz, stride) : qk_vec3s$MUT_none()};
    return view;
}
static inline qk_transforms$MUT qk_transforms$MUT_none(void) {
    qk_transforms$MUT view = {qk_quats$MUT_none(), qk_vec3s$MUT_none(), qk_vec3s$MUT_none()};
    return view;
}
/** A grid of poses. row is the first pose, and each of the others is outer_stride bytes after the last. */
static inline qk_poses$MUT qk_poses$MUT_of(qk_transforms$MUT row, size_t outer_stride) {
    qk_poses$MUT poses = {{row.rotations, outer_stride}, {row.translations, outer_stride}, {row.scales, row.scales.x ? outer_stride : 0}};
    return poses;
}

/** Advances transforms to element first, to give a job its own part. first must be at the start of a
 * block. On an error the view is unchanged. */
static inline qk_status qk_transforms$MUT_start_at(qk_transforms$MUT *view, size_t first) {
    qk_transforms$MUT moved = *view;
    qk_status status = qk_quats$MUT_start_at(&moved.rotations, first);
    if (!status) status = qk_vec3s$MUT_start_at(&moved.translations, first);
    if (!status && moved.scales.x) status = qk_vec3s$MUT_start_at(&moved.scales, first);
    if (!status) *view = moved;
    return status;
}
/** Returns the poses advanced to row first, to give a job its own characters. */
static inline qk_poses$MUT qk_poses$MUT_from_row(qk_poses$MUT poses, size_t first) {
    qk_poses$MUT rest = {qk_quat_grid$MUT_from_row(poses.rotations, first), qk_vec3_grid$MUT_from_row(poses.translations, first),
                     qk_vec3_grid$MUT_from_row(poses.scales, first)};
    return rest;
}
