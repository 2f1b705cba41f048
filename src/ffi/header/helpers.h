#ifndef QUATKERN_HELPERS_H
#define QUATKERN_HELPERS_H

#ifdef __cplusplus
#define QK_CAST_(type, value) static_cast<type>(value)
#define QK_NULL_ nullptr
#else
#define QK_CAST_(type, value) ((type)(value))
#define QK_NULL_ NULL
#endif

static inline size_t qk_element_size(uint32_t element) { return element == QK_F64 ? sizeof(double) : sizeof(float); }

/** The pointer that many bytes on. Null stays null, so that a call can report it. */
static inline const void *qk_after(const void *pointer, size_t bytes) { return pointer ? QK_CAST_(const char *, pointer) + bytes : pointer; }
static inline void *qk_after_mut(void *pointer, size_t bytes) { return pointer ? QK_CAST_(char *, pointer) + bytes : pointer; }

$VIEWS
/** One value for all elements. It must outlive the call. */
static inline qk_quats qk_quats_one(const float *xyzw) { return qk_quats_field(xyzw, 0); }
static inline qk_vec3s qk_vec3s_one(const float *xyz) { return qk_vec3s_field(xyz, 0); }
static inline qk_floats qk_floats_one(const float *value) { return qk_floats_field(value, 0); }

/** One value for the whole of each row, such as a weight per pose. */
static inline qk_float_grid qk_float_grid_per_row(const float *values) { return qk_float_grid_of(qk_floats_one(values), sizeof(float)); }

/** An output as an input, to work in place. */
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

#undef QK_CAST_
#undef QK_NULL_

#endif /* QUATKERN_HELPERS_H */
