#ifdef __cplusplus
#define QK_CAST_(type, value) static_cast<type>(value)
#define QK_NULL_ nullptr
#else
#define QK_CAST_(type, value) ((type)(value))
#define QK_NULL_ NULL
#endif

/* Names that end in an underscore are private to this header. */
static inline size_t qk_element_size_(uint32_t element) { return element == QK_F64 ? sizeof(double) : sizeof(float); }

/** Adds bytes to a pointer. Null stays null, so that a call can report it. */
static inline const void *qk_after_(const void *pointer, size_t bytes) { return pointer ? QK_CAST_(const char *, pointer) + bytes : pointer; }
static inline void *qk_after_mut_(void *pointer, size_t bytes) { return pointer ? QK_CAST_(char *, pointer) + bytes : pointer; }

$VIEWS
/** Views that repeat one value for all elements. The value is not copied, so it must outlive the call. */
static inline qk_quats qk_quats_one(const float *xyzw) { return qk_quats_field(xyzw, 0); }
static inline qk_vec3s qk_vec3s_one(const float *xyz) { return qk_vec3s_field(xyz, 0); }
static inline qk_floats qk_floats_one(const float *value) { return qk_floats_field(value, 0); }

/** One value for the whole of each row, such as a weight per pose. */
static inline qk_float_grid qk_float_grid_per_row(const float *values) { return qk_float_grid_of(qk_floats_one(values), sizeof(float)); }

/** Turns a view to write into a view to read, so that a call can work in place. */
static inline qk_quats qk_quats_const(qk_quats_mut q) {
    qk_quats view = {q.x, q.y, q.z, q.w, q.stride, q.lanes, q.element};
    return view;
}
static inline qk_vec3s qk_vec3s_const(qk_vec3s_mut v) {
    qk_vec3s view = {v.x, v.y, v.z, v.stride, v.lanes, v.element};
    return view;
}
static inline qk_floats qk_floats_const(qk_floats_mut f) { return qk_floats_of(f.value, f.stride, f.lanes, f.element); }
static inline qk_matrices qk_matrices_const(qk_matrices_mut m) {
    qk_matrices view = {m.first, m.row_stride, m.column_stride, m.stride, m.lanes, m.element};
    return view;
}
static inline qk_transforms qk_transforms_const(qk_transforms_mut t) {
    qk_transforms view = {qk_quats_const(t.rotations), qk_vec3s_const(t.translations), qk_vec3s_const(t.scales)};
    return view;
}
static inline qk_poses qk_poses_const(qk_poses_mut p) {
    qk_poses poses = {{qk_quats_const(p.rotations.row), p.rotations.outer_stride},
                      {qk_vec3s_const(p.translations.row), p.translations.outer_stride},
                      {qk_vec3s_const(p.scales.row), p.scales.outer_stride}};
    return poses;
}

/** Unsigned integers of 1, 2, 4 or 8 bytes each, stride bytes apart: an array, or a field of your struct. */
static inline qk_indices qk_indices_of(const void *first, size_t stride, size_t bytes) {
    qk_indices view = {first, stride, bytes};
    return view;
}
/** Advances indices to element first, to give a job its own part. */
static inline qk_status qk_indices_start_at(qk_indices *view, size_t first) {
    view->value = qk_after_(view->value, first * view->stride);
    return QK_OK;
}

#undef QK_NULL_
