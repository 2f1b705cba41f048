/* The stored models, against their stored results. */
#include <stdio.h>

#include "check.h"

enum { FRAMES = 8, JOINTS = 4, COMPONENTS = 3, MOST = 512 };

typedef struct {
    float values[MOST];
    size_t count;
} Stored;

static const char *folder;
static Stored frames;
static float rotations[FRAMES * JOINTS * 4], numbers[FRAMES * JOINTS];

static Stored stored(const char *name) {
    Stored all = {{0}, 0};
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.txt", folder, name);
    FILE *file = fopen(path, "r");
    while (file && all.count < MOST && fscanf(file, "%f", &all.values[all.count]) == 1) ++all.count;
    CHECK(all.count > 0 && all.count < MOST);
    if (file) fclose(file);
    return all;
}

static int wrote_numbers(const char *name) {
    const Stored wanted = stored(name);
    return near_all(numbers, wanted.values, wanted.count, 1e-4);
}

static int wrote_rotations(const char *name) {
    const Stored wanted = stored(name);
    for (size_t i = 0; i < wanted.count; i += 4) {
        const float *q = wanted.values + i, negated[] = {-q[0], -q[1], -q[2], -q[3]};
        if (!near_all(rotations + i, q, 4, 1e-4) && !near_all(rotations + i, negated, 4, 1e-4))
            return 0;
    }
    return 1;
}

static qk_quat_grid poses(void) {
    return qk_quat_grid_of(qk_quats_xyzw(frames.values), JOINTS * 4 * sizeof(float));
}

static qk_quat_grid_mut rotations_out(void) {
    return qk_quat_grid_mut_of(qk_quats_mut_xyzw(rotations), JOINTS * 4 * sizeof(float));
}

static qk_float_grid_mut numbers_out(size_t columns) {
    return qk_float_grid_mut_of(qk_floats_mut_array(numbers), columns * sizeof(float));
}

static void check_joint_models(void) {
    const Stored parameters = stored("joint_models");
    qk_joint_models *models = NULL;
    OK(qk_joint_models_from_parameters(parameters.count, &models, parameters.values, NULL));
    CHECK(qk_joint_models_joint_count(models) == JOINTS);
    OK(qk_mahalanobis_distance(QK_FASTEST, FRAMES, JOINTS, numbers_out(JOINTS), models, poses()));
    CHECK(wrote_numbers("distances"));
    OK(qk_project_to_limits(QK_FASTEST, FRAMES, JOINTS, rotations_out(), models, poses(), NULL));
    CHECK(wrote_rotations("poses"));

    qk_joint_model elbow;
    uint32_t freedom = 0;
    float hinge[3];
    OK(qk_joint_model_init(&elbow, sizeof elbow));
    OK(qk_joint_models_joint(&elbow, models, 3));
    OK(qk_joint_model_degrees_of_freedom(&freedom, hinge, &elbow));
    CHECK(freedom == 1 && fabsf(hinge[0]) > 0.99999f);
    qk_joint_models_destroy(models);

    OK(qk_joint_models_fit(FRAMES, JOINTS, &models, poses(), NULL, NULL));
    OK(qk_within_limits(QK_FASTEST, FRAMES, JOINTS, numbers_out(JOINTS), models, poses()));
    for (int i = 0; i < FRAMES * JOINTS; ++i) CHECK(numbers[i] == 1);
    qk_joint_models_destroy(models);
}

static void check_blend_space(void) {
    const Stored parameters = stored("blend_space"), inputs = stored("inputs");
    qk_blend_space *space = NULL;
    OK(qk_blend_space_from_parameters(parameters.count, &space, parameters.values, NULL));
    CHECK(qk_blend_space_example_count(space) == FRAMES);
    qk_blend_space_inputs queries = {qk_float_grid_of(qk_floats_array(inputs.values), 8), 2,
                                     poses(), 1};
    OK(qk_blend_space_poses(QK_FASTEST, FRAMES, JOINTS, rotations_out(), qk_floats_mut_none(),
                            space, queries, NULL));
    CHECK(wrote_rotations("poses"));

    const float between[] = {0.3f, 0.6f};
    queries.numbers.row = qk_floats_array(between);
    OK(qk_blend_space_poses(QK_FASTEST, 1, JOINTS, rotations_out(), qk_floats_mut_none(), space,
                            queries, NULL));
    CHECK(wrote_rotations("blended"));
    qk_blend_space_destroy(space);
}

static void check_eigenpostures(void) {
    const Stored parameters = stored("eigenpostures");
    qk_eigenpostures *postures = NULL;
    CHECK(qk_eigenpostures_from_parameters(parameters.count - 1, &postures, parameters.values,
                                           NULL) == QK_ERROR_INVALID_PARAMETERS);
    OK(qk_eigenpostures_from_parameters(parameters.count, &postures, parameters.values, NULL));
    CHECK(qk_eigenpostures_component_count(postures) == COMPONENTS);
    OK(qk_encode_postures(QK_FASTEST, FRAMES, JOINTS, COMPONENTS, numbers_out(COMPONENTS), postures,
                          poses()));
    CHECK(wrote_numbers("coefficients"));
    OK(qk_decode_postures(QK_FASTEST, FRAMES, JOINTS, COMPONENTS, rotations_out(), postures,
                          qk_float_grid_of(qk_floats_array(numbers), COMPONENTS * sizeof(float))));
    CHECK(wrote_rotations("decoded"));
    qk_eigenpostures_destroy(postures);
}

void check_models(const char *path) {
    folder = path;
    frames = stored("poses");
    check_joint_models();
    check_blend_space();
    check_eigenpostures();
}
