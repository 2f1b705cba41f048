/* Views to $VERB. element is QK_F32 or QK_F64, and strides are in bytes. */

/** The general form: blocks that are stride bytes apart, each with lanes x values, then as many y, z
 * and w. With lanes of 1, a block is one xyzw quaternion. */
static inline qk_quats$MUT qk_quats$MUT_of($CONSTvoid *first, size_t stride, uint32_t lanes, uint32_t element) {
    size_t run = lanes * qk_element_size_(element);
    qk_quats$MUT view = {first, qk_after$MUT_(first, run), qk_after$MUT_(first, 2 * run), qk_after$MUT_(first, 3 * run), stride, lanes, element};
    return view;
}
/** Reinterprets an xyzw view as wxyz, for data that stores the real part first. */
static inline qk_quats$MUT qk_quats$MUT_real_first(qk_quats$MUT q) {
    qk_quats$MUT view = {q.y, q.z, q.w, q.x, q.stride, q.lanes, q.element};
    return view;
}
static inline qk_quats$MUT qk_quats$MUT_arrays($CONSTfloat *x, $CONSTfloat *y, $CONSTfloat *z, $CONSTfloat *w) {
    qk_quats$MUT view = {x, y, z, w, sizeof(float), 1, QK_F32};
    return view;
}
static inline qk_quats$MUT qk_quats$MUT_field($CONSTfloat *xyzw, size_t stride) { return qk_quats$MUT_of(xyzw, stride, 1, QK_F32); }
static inline qk_quats$MUT qk_quats$MUT_xyzw($CONSTfloat *xyzw) { return qk_quats$MUT_field(xyzw, 4 * sizeof(float)); }
static inline qk_quats$MUT qk_quats$MUT_wxyz($CONSTfloat *wxyz) { return qk_quats$MUT_real_first(qk_quats$MUT_xyzw(wxyz)); }
static inline qk_quats$MUT qk_quats$MUT_blocks($CONSTfloat *first) { return qk_quats$MUT_of(first, 32 * sizeof(float), 8, QK_F32); }

static inline qk_vec3s$MUT qk_vec3s$MUT_of($CONSTvoid *first, size_t stride, uint32_t lanes, uint32_t element) {
    size_t run = lanes * qk_element_size_(element);
    qk_vec3s$MUT view = {first, qk_after$MUT_(first, run), qk_after$MUT_(first, 2 * run), stride, lanes, element};
    return view;
}
static inline qk_vec3s$MUT qk_vec3s$MUT_arrays($CONSTfloat *x, $CONSTfloat *y, $CONSTfloat *z) {
    qk_vec3s$MUT view = {x, y, z, sizeof(float), 1, QK_F32};
    return view;
}
static inline qk_vec3s$MUT qk_vec3s$MUT_field($CONSTfloat *xyz, size_t stride) { return qk_vec3s$MUT_of(xyz, stride, 1, QK_F32); }
static inline qk_vec3s$MUT qk_vec3s$MUT_xyz($CONSTfloat *xyz) { return qk_vec3s$MUT_field(xyz, 3 * sizeof(float)); }
static inline qk_vec3s$MUT qk_vec3s$MUT_blocks($CONSTfloat *first) { return qk_vec3s$MUT_of(first, 24 * sizeof(float), 8, QK_F32); }

static inline qk_floats$MUT qk_floats$MUT_of($CONSTvoid *first, size_t stride, uint32_t lanes, uint32_t element) {
    qk_floats$MUT view = {first, stride, lanes, element};
    return view;
}
static inline qk_floats$MUT qk_floats$MUT_field($CONSTfloat *first, size_t stride) { return qk_floats$MUT_of(first, stride, 1, QK_F32); }
static inline qk_floats$MUT qk_floats$MUT_array($CONSTfloat *first) { return qk_floats$MUT_field(first, sizeof(float)); }
static inline qk_floats$MUT qk_floats$MUT_doubles($CONSTdouble *first) { return qk_floats$MUT_of(first, sizeof(double), 1, QK_F64); }

/** Column-major matrices, stride bytes apart, with column_length floats from one column to the next. */
static inline qk_matrices$MUT qk_matrices$MUT_column_major($CONSTfloat *first, size_t column_length, size_t stride) {
    qk_matrices$MUT view = {first, sizeof(float), column_length * sizeof(float), stride, 1, QK_F32};
    return view;
}
/** Row-major matrices, stride bytes apart, with row_length floats from one row to the next. */
static inline qk_matrices$MUT qk_matrices$MUT_row_major($CONSTfloat *first, size_t row_length, size_t stride) {
    qk_matrices$MUT view = {first, row_length * sizeof(float), sizeof(float), stride, 1, QK_F32};
    return view;
}

static inline qk_quat_grid$MUT qk_quat_grid$MUT_of(qk_quats$MUT row, size_t outer_stride) {
    qk_quat_grid$MUT grid = {row, outer_stride};
    return grid;
}
static inline qk_vec3_grid$MUT qk_vec3_grid$MUT_of(qk_vec3s$MUT row, size_t outer_stride) {
    qk_vec3_grid$MUT grid = {row, outer_stride};
    return grid;
}
static inline qk_float_grid$MUT qk_float_grid$MUT_of(qk_floats$MUT row, size_t outer_stride) {
    qk_float_grid$MUT grid = {row, outer_stride};
    return grid;
}
static inline qk_matrix_grid$MUT qk_matrix_grid$MUT_of(qk_matrices$MUT row, size_t outer_stride) {
    qk_matrix_grid$MUT grid = {row, outer_stride};
    return grid;
}

/** Returns the grid advanced to row first, to give a job its own rows. */
static inline qk_quat_grid$MUT qk_quat_grid$MUT_from_row(qk_quat_grid$MUT grid, size_t first) {
    grid.row.x = qk_after$MUT_(grid.row.x, first * grid.outer_stride);
    grid.row.y = qk_after$MUT_(grid.row.y, first * grid.outer_stride);
    grid.row.z = qk_after$MUT_(grid.row.z, first * grid.outer_stride);
    grid.row.w = qk_after$MUT_(grid.row.w, first * grid.outer_stride);
    return grid;
}
static inline qk_vec3_grid$MUT qk_vec3_grid$MUT_from_row(qk_vec3_grid$MUT grid, size_t first) {
    grid.row.x = qk_after$MUT_(grid.row.x, first * grid.outer_stride);
    grid.row.y = qk_after$MUT_(grid.row.y, first * grid.outer_stride);
    grid.row.z = qk_after$MUT_(grid.row.z, first * grid.outer_stride);
    return grid;
}
static inline qk_float_grid$MUT qk_float_grid$MUT_from_row(qk_float_grid$MUT grid, size_t first) {
    grid.row.value = qk_after$MUT_(grid.row.value, first * grid.outer_stride);
    return grid;
}
static inline qk_matrix_grid$MUT qk_matrix_grid$MUT_from_row(qk_matrix_grid$MUT grid, size_t first) {
    grid.row.first = qk_after$MUT_(grid.row.first, first * grid.outer_stride);
    return grid;
}

/** All-zero views, which omit an optional argument. */
static inline qk_quats$MUT qk_quats$MUT_none(void) { return qk_quats$MUT_of(QK_NULL_, 0, 0, 0); }
static inline qk_vec3s$MUT qk_vec3s$MUT_none(void) { return qk_vec3s$MUT_of(QK_NULL_, 0, 0, 0); }
static inline qk_floats$MUT qk_floats$MUT_none(void) { return qk_floats$MUT_of(QK_NULL_, 0, 0, 0); }
static inline qk_float_grid$MUT qk_float_grid$MUT_none(void) { return qk_float_grid$MUT_of(qk_floats$MUT_none(), 0); }

/** Advances a view to element first, to give a job its own part. first must be at the start of a block.
 * On an error the view is unchanged. */
static inline qk_status qk_quats$MUT_start_at(qk_quats$MUT *view, size_t first) {
    size_t bytes = 0;
    qk_status status = qk_view_offset(&bytes, view->stride, view->lanes, view->element, first);
    view->x = qk_after$MUT_(view->x, bytes);
    view->y = qk_after$MUT_(view->y, bytes);
    view->z = qk_after$MUT_(view->z, bytes);
    view->w = qk_after$MUT_(view->w, bytes);
    return status;
}
static inline qk_status qk_vec3s$MUT_start_at(qk_vec3s$MUT *view, size_t first) {
    size_t bytes = 0;
    qk_status status = qk_view_offset(&bytes, view->stride, view->lanes, view->element, first);
    view->x = qk_after$MUT_(view->x, bytes);
    view->y = qk_after$MUT_(view->y, bytes);
    view->z = qk_after$MUT_(view->z, bytes);
    return status;
}
static inline qk_status qk_floats$MUT_start_at(qk_floats$MUT *view, size_t first) {
    size_t bytes = 0;
    qk_status status = qk_view_offset(&bytes, view->stride, view->lanes, view->element, first);
    view->value = qk_after$MUT_(view->value, bytes);
    return status;
}
static inline qk_status qk_matrices$MUT_start_at(qk_matrices$MUT *view, size_t first) {
    size_t bytes = 0;
    qk_status status = qk_view_offset(&bytes, view->stride, view->lanes, view->element, first);
    view->first = qk_after$MUT_(view->first, bytes);
    return status;
}
