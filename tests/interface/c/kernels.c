/* Element-wise calls, means and tracks, against values from geometry. */
#include "check.h"

static const float identity[] = {0, 0, 0, 1}, x_axis[] = {1, 0, 0}, y_axis[] = {0, 1, 0};
/* Quarter turns. */
static const float about_x[] = {HALF_ROOT, 0, 0, HALF_ROOT},
                   about_z[] = {0, 0, HALF_ROOT, HALF_ROOT};
/* Turns about z by 0, 0.4, 0.8 and 1.2 radians. */
static float keys[4][4];
static float q[4], v[3], x[1], m[9];

static void check_elements(qk_backend backend) {
    const qk_quats_mut out = qk_quats_mut_xyzw(q);
    const qk_vec3s_mut vector = qk_vec3s_mut_xyz(v);
    const qk_quats still = qk_quats_one(identity), a = qk_quats_xyzw(about_x);
    const qk_quats b = qk_quats_xyzw(about_z);
    const float quarter = 0.25f;

    OK(qk_mul(backend, 1, out, a, b));
    IS(q, 0.5f, -0.5f, 0.5f, 0.5f);
    OK(qk_conjugate_mul(backend, 1, out, a, qk_quats_const(out)));
    IS(q, 0, 0, HALF_ROOT, HALF_ROOT);
    OK(qk_rotate(backend, 1, vector, b, qk_vec3s_xyz(x_axis)));
    IS(v, 0, 1, 0);
    OK(qk_rotation_between(backend, 1, out, qk_vec3s_xyz(x_axis), qk_vec3s_xyz(y_axis)));
    IS(q, 0, 0, HALF_ROOT, HALF_ROOT);
    OK(qk_angle_between(backend, 1, qk_floats_mut_array(x), still, b));
    IS(x, QUARTER_TURN);
    OK(qk_log(backend, 1, vector, b));
    IS(v, 0, 0, QUARTER_TURN / 2);
    OK(qk_exp(backend, 1, out, qk_vec3s_xyz(x_axis)));
    IS(q, sinf(1), 0, 0, cosf(1));
    OK(qk_angular_velocity(backend, 1, vector, still, b, qk_floats_one(&quarter), QK_FRAME_WORLD));
    IS(v, 0, 0, 4 * QUARTER_TURN);
    OK(qk_slerp(backend, 1, out, still, qk_quats_xyzw(keys[2]), qk_floats_one(&quarter)));
    IS(q, 0, 0, sinf(0.1f), cosf(0.1f));
    OK(qk_to_matrix(backend, 1, qk_matrices_mut_row_major(m, 3, sizeof m), b));
    IS(m, 0, -1, 0, 1, 0, 0, 0, 0, 1);
    OK(qk_to_euler(backend, 1, vector, a, QK_EULER_ZYX, QK_FRAME_BODY));
    IS(v, 0, 0, QUARTER_TURN);
    OK(qk_catmull_rom(backend, 1, out, vector, qk_quats_xyzw(keys[0]), qk_quats_xyzw(keys[1]),
                      qk_quats_xyzw(keys[2]), qk_quats_xyzw(keys[3]), qk_floats_one(&quarter)));
    IS(q, 0, 0, sinf(0.25f), cosf(0.25f));
    IS(v, 0, 0, 0.4f);

    CHECK(qk_conjugate(backend, 1, out, qk_quats_xyzw(NULL)) != QK_OK);
    CHECK(qk_conjugate(1000, 1, out, a) == QK_ERROR_UNKNOWN_BACKEND);
}

static void check_sets(qk_backend backend) {
    const qk_quats set = qk_quats_xyzw(keys[0]);
    qk_mean_info info = {sizeof info, 1, 0};
    OK(qk_mean(backend, 4, q, set, qk_floats_none(), &info));
    IS(q, 0, 0, sinf(0.3f), cosf(0.3f));
    CHECK(info.doubt < 1e-3f && info.gap > 0.5f);
    CHECK(qk_mean(backend, 0, q, set, qk_floats_none(), NULL) == QK_ERROR_EMPTY);

    qk_mean_accumulator sum = {{0}, 0, 0}, other = sum;
    OK(qk_accumulate(backend, 2, &sum, set, qk_floats_none()));
    OK(qk_accumulate(backend, 1, &other, qk_quats_xyzw(keys[2]), qk_floats_none()));
    OK(qk_mean_accumulator_merge(&sum, &other));
    OK(qk_accumulated_mean(backend, q, &sum, NULL));
    IS(q, 0, 0, sinf(0.2f), cosf(0.2f));

    const float weights[] = {0.1f, 0.2f, 0.3f, 0.4f};
    qk_average_options average;
    OK(qk_average_options_init(&average, sizeof average));
    average.method = QK_AVERAGE_SASQUATCH;
    OK(qk_average(backend, 4, q, set, qk_floats_array(weights), &average, NULL));
    IS(q, 0, 0, sinf(0.4f), cosf(0.4f));

    const double key_times[] = {0, 1, 2, 3}, time = 3.5;
    qk_resample_options resample;
    OK(qk_resample_options_init(&resample, sizeof resample));
    resample.interpolation = QK_INTERPOLATION_LINEAR;
    resample.ends = QK_ENDS_LOOP;
    OK(qk_resample(backend, 1, 4, qk_quats_mut_xyzw(q), qk_vec3s_mut_none(),
                   qk_floats_doubles(key_times), set, qk_floats_doubles(&time), &resample, NULL));
    IS(q, 0, 0, sinf(0.1f), cosf(0.1f));
}

void check_kernels(void) {
    const qk_backend backends[] = {QK_FASTEST, QK_REPRODUCIBLE, QK_SCALAR, QK_SIMD4, QK_SIMD8};
    for (int i = 0; i < 4; ++i) {
        keys[i][2] = sinf(0.2f * (float)i);
        keys[i][3] = cosf(0.2f * (float)i);
    }
    for (int i = 0; i < 5; ++i) {
        check_elements(backends[i]);
        check_sets(backends[i]);
    }
}
