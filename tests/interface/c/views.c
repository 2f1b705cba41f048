/* The header's ways to describe memory, against the values that lie there. */
#include "check.h"

/* Each float holds its own index. */
static float memory[96], found[16];

static const float *quat(qk_quats view, size_t index) {
    OK(qk_quats_start_at(&view, index));
    OK(qk_copy_quats(QK_FASTEST, 1, qk_quats_mut_xyzw(found), view));
    return found;
}

static const float *vec3(qk_vec3s view, size_t index) {
    OK(qk_vec3s_start_at(&view, index));
    OK(qk_copy_vec3s(QK_FASTEST, 1, qk_vec3s_mut_xyz(found), view));
    return found;
}

static const float *number(qk_floats view, size_t index) {
    OK(qk_floats_start_at(&view, index));
    OK(qk_copy_floats(QK_FASTEST, 1, qk_floats_mut_array(found), view));
    return found;
}

static const float *matrix(qk_matrices view, size_t index) {
    OK(qk_matrices_start_at(&view, index));
    OK(qk_copy_matrices(QK_FASTEST, 1, qk_matrices_mut_column_major(found, 3, 36), view, QK_MAT3));
    return found;
}

static void check_inputs(const float *m) {
    const double doubles[] = {1, 2, 3, 4};
    IS(quat(qk_quats_xyzw(m), 1), 4, 5, 6, 7);
    IS(quat(qk_quats_wxyz(m), 1), 5, 6, 7, 4);
    IS(quat(qk_quats_field(m, 20), 1), 5, 6, 7, 8);
    IS(quat(qk_quats_arrays(m, m + 10, m + 20, m + 30), 1), 1, 11, 21, 31);
    IS(quat(qk_quats_blocks(m), 8), 32, 40, 48, 56);
    IS(quat(qk_quats_real_first(qk_quats_of(m, 160, 4, QK_F32)), 4), 44, 48, 52, 40);
    IS(quat(qk_quats_of(doubles, 32, 1, QK_F64), 0), 1, 2, 3, 4);
    IS(quat(qk_quats_one(m), 9), 0, 1, 2, 3);
    IS(vec3(qk_vec3s_xyz(m), 1), 3, 4, 5);
    IS(vec3(qk_vec3s_field(m, 20), 1), 5, 6, 7);
    IS(vec3(qk_vec3s_arrays(m, m + 10, m + 20), 1), 1, 11, 21);
    IS(vec3(qk_vec3s_blocks(m), 8), 24, 32, 40);
    IS(vec3(qk_vec3s_of(m, 160, 4, QK_F32), 4), 40, 44, 48);
    IS(vec3(qk_vec3s_one(m), 9), 0, 1, 2);
    IS(number(qk_floats_array(m), 2), 2);
    IS(number(qk_floats_field(m, 20), 2), 10);
    IS(number(qk_floats_doubles(doubles), 2), 3);
    IS(number(qk_floats_of(m, 160, 4, QK_F32), 4), 40);
    IS(number(qk_floats_one(m + 7), 9), 7);
    IS(matrix(qk_matrices_column_major(m, 4, 48), 1), 12, 13, 14, 16, 17, 18, 20, 21, 22);
    IS(matrix(qk_matrices_row_major(m, 3, 36), 0), 0, 3, 6, 1, 4, 7, 2, 5, 8);
    CHECK(!qk_quats_none().x && !qk_vec3s_none().x && !qk_floats_none().value);
    CHECK(!qk_float_grid_none().row.value && !qk_transforms_none().rotations.x);
}

static void check_input_grids(const float *m) {
    const qk_matrices matrices = qk_matrices_column_major(m, 3, 36);
    IS(quat(qk_quat_grid_from_row(qk_quat_grid_of(qk_quats_xyzw(m), 40), 2).row, 0), 20, 21);
    IS(vec3(qk_vec3_grid_from_row(qk_vec3_grid_of(qk_vec3s_xyz(m), 40), 2).row, 0), 20, 21);
    IS(number(qk_float_grid_from_row(qk_float_grid_of(qk_floats_array(m), 40), 2).row, 1), 21);
    IS(number(qk_float_grid_from_row(qk_float_grid_per_row(m), 2).row, 5), 2);
    IS(matrix(qk_matrix_grid_from_row(qk_matrix_grid_of(matrices, 40), 2).row, 0), 20, 21);

    qk_transforms transforms = qk_transforms_fields(m, m + 4, m + 7, 40);
    OK(qk_transforms_start_at(&transforms, 1));
    IS(vec3(qk_poses_from_row(qk_poses_of(transforms, 80), 2).scales.row, 0), 57, 58, 59);

    const uint16_t which[] = {0, 0, 0};
    qk_playback playback = qk_playback_of(NULL, 0, qk_indices_of(which, 2, 2), qk_floats_array(m));
    OK(qk_playback_start_at(&playback, 1));
    OK(qk_indices_start_at(&playback.indices, 1));
    CHECK(playback.indices.value == which + 2 && playback.times.value == m + 1);
}

static void check_outputs(float *m) {
    double doubles[] = {1, 2, 3, 4};
    IS(quat(qk_quats_const(qk_quats_mut_wxyz(m)), 1), 5, 6, 7, 4);
    IS(quat(qk_quats_const(qk_quats_mut_field(m, 20)), 1), 5, 6, 7, 8);
    IS(quat(qk_quats_const(qk_quats_mut_arrays(m, m + 10, m + 20, m + 30)), 1), 1, 11, 21, 31);
    IS(quat(qk_quats_const(qk_quats_mut_blocks(m)), 8), 32, 40, 48, 56);
    IS(vec3(qk_vec3s_const(qk_vec3s_mut_field(m, 20)), 1), 5, 6, 7);
    IS(vec3(qk_vec3s_const(qk_vec3s_mut_arrays(m, m + 10, m + 20)), 1), 1, 11, 21);
    IS(vec3(qk_vec3s_const(qk_vec3s_mut_blocks(m)), 8), 24, 32, 40);
    IS(number(qk_floats_const(qk_floats_mut_field(m, 20)), 2), 10);
    IS(number(qk_floats_const(qk_floats_mut_doubles(doubles)), 2), 3);
    CHECK(!qk_quats_mut_none().x && !qk_vec3s_mut_none().x && !qk_floats_mut_none().value);
    CHECK(!qk_float_grid_mut_none().row.value && !qk_transforms_mut_none().rotations.x);

    qk_quats_mut q = qk_quats_mut_real_first(qk_quats_mut_of(m, 160, 4, QK_F32));
    qk_vec3s_mut v = qk_vec3s_mut_of(m, 160, 4, QK_F32);
    qk_floats_mut x = qk_floats_mut_of(m, 160, 4, QK_F32);
    qk_matrices_mut matrices = qk_matrices_mut_row_major(m, 3, 36);
    qk_transforms_mut transforms = qk_transforms_mut_fields(m, m + 4, m + 7, 40);
    OK(qk_quats_mut_start_at(&q, 4));
    OK(qk_vec3s_mut_start_at(&v, 4));
    OK(qk_floats_mut_start_at(&x, 4));
    OK(qk_matrices_mut_start_at(&matrices, 1));
    OK(qk_transforms_mut_start_at(&transforms, 1));
    IS(matrix(qk_matrices_const(matrices), 0), 9, 12, 15, 10);
    IS(vec3(qk_transforms_const(transforms).translations, 0), 14, 15, 16);

    CHECK(qk_quat_grid_mut_from_row(qk_quat_grid_mut_of(q, 8), 3).row.w == m + 46);
    CHECK(qk_vec3_grid_mut_from_row(qk_vec3_grid_mut_of(v, 8), 3).row.y == m + 50);
    CHECK(qk_float_grid_mut_from_row(qk_float_grid_mut_of(x, 8), 3).row.value == m + 46);
    CHECK(qk_matrix_grid_mut_from_row(qk_matrix_grid_mut_of(matrices, 8), 3).row.first == m + 15);
    const qk_poses_mut poses = qk_poses_mut_from_row(qk_poses_mut_of(transforms, 80), 2);
    IS(vec3(qk_poses_const(poses).scales.row, 0), 57, 58, 59);
}

void check_views(void) {
    for (int i = 0; i < 96; ++i) memory[i] = (float)i;
    check_inputs(memory);
    check_input_grids(memory);
    check_outputs(memory);

    size_t bytes = 0;
    OK(qk_view_offset(&bytes, 160, 4, QK_F32, 8));
    CHECK(bytes == 320 && qk_view_offset(&bytes, 160, 4, QK_F32, 6) == QK_ERROR_INSIDE_BLOCK);
}
