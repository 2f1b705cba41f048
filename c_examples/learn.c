/* C99: learns an arm's limits from frames, ships them as floats, and solves IK within them. */
#include <math.h>
#include <quatkern.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHOULDER, ELBOW, WRIST, JOINTS, FRAMES = 600, CHARACTERS = 100 };

typedef struct {
    float rotation[4];
    float translation[3];
} Joint;

typedef Joint Pose[JOINTS];

static void expect(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "learn: %s\n", what);
    exit(EXIT_FAILURE);
}

#define OK(call) do { qk_status status = (call); expect(status == QK_OK, qk_status_message(status)); } while (0)

/* Stands in for motion capture: the shoulder swings about, and the elbow only bends. */
static void record(Pose pose, double time) {
    const double turns[JOINTS][3] = {
        {0.5 * sin(1.3 * time), 0.9 * sin(0.7 * time), 0.7 * sin(2.1 * time)},
        {0.0, 0.0, 1.2 + 1.1 * sin(1.7 * time)},
        {0.0, 0.0, 0.0},
    };
    memset(pose, 0, sizeof(Pose));
    pose[ELBOW].translation[0] = 0.30f;
    pose[WRIST].translation[0] = 0.25f;
    OK(qk_from_rotation_vector(QK_FASTEST, JOINTS, qk_quats_mut_field(pose->rotation, sizeof(Joint)),
                               qk_vec3s_of(turns, sizeof *turns, 1, QK_F64)));
}

static qk_transforms joints_of(Pose pose) {
    return qk_transforms_fields(pose->rotation, pose->translation, NULL, sizeof(Joint));
}

/* The game needs only the floats, and a library without the fit feature can read them. */
static qk_joint_models *learn_limits(void) {
    static Pose frames[FRAMES];
    qk_joint_models *fitted, *shipped;
    const float *parameters;
    size_t count;
    for (int frame = 0; frame < FRAMES; frame++) record(frames[frame], frame / 10.0);
    qk_poses clip = qk_poses_of(joints_of(frames[0]), sizeof(Pose));
    qk_status fit = qk_joint_models_fit(FRAMES, JOINTS, &fitted, clip.rotations, NULL, NULL);
    if (fit == QK_ERROR_FEATURE_DISABLED) return NULL;
    OK(fit);
    OK(qk_joint_models_parameters(&parameters, &count, fitted));
    OK(qk_joint_models_from_parameters(count, &shipped, parameters, NULL));
    qk_joint_models_destroy(fitted);
    return shipped;
}

static void describe(const qk_joint_models *models) {
    const char *names[JOINTS] = {"shoulder", "elbow", "wrist"};
    const uint32_t expected[JOINTS] = {3, 1, 0};
    for (size_t joint = 0; joint < JOINTS; joint++) {
        qk_joint_model model;
        uint32_t freedom;
        OK(qk_joint_model_init(&model, sizeof model));
        OK(qk_joint_models_joint(&model, models, joint));
        OK(qk_joint_model_degrees_of_freedom(&freedom, NULL, &model));
        printf("%-8s %u degrees of freedom, from %.2f to %.2f rad about its mean\n", names[joint],
               (unsigned)freedom, 2 * model.low_stops[0], 2 * model.high_stops[0]);
        expect(freedom == expected[joint], "wrong degrees of freedom");
    }
}

int main(void) {
    static Pose crowd[CHARACTERS];
    static float goals[CHARACTERS][3], misses[CHARACTERS], inside[CHARACTERS][JOINTS];
    const int32_t parents[JOINTS] = {QK_NO_PARENT, SHOULDER, ELBOW};
    qk_poses poses = qk_poses_of(joints_of(crowd[0]), sizeof(Pose));
    qk_skeleton *skeleton;
    qk_chain *arm;
    qk_chain_options options;
    int reached = 0;

    qk_joint_models *limits = learn_limits();
    if (!limits) return puts("this library was built without the fit feature") < 0;
    describe(limits);

    /* The goals are where the wrist is in frames that the fit has not seen. */
    for (int i = 0; i < CHARACTERS; i++) record(crowd[i], 100.0 + i);
    OK(qk_skeleton_create(JOINTS, &skeleton, parents, joints_of(crowd[0]), NULL));
    OK(qk_chain_create(&arm, skeleton, SHOULDER, WRIST, NULL, NULL));
    OK(qk_chain_effectors(QK_FASTEST, CHARACTERS, JOINTS, qk_vec3s_mut_xyz(goals[0]), arm, poses));
    for (int i = 0; i < CHARACTERS; i++) record(crowd[i], 0.0);

    OK(qk_chain_options_init(&options, sizeof options));
    options.models = limits;
    qk_quat_grid_mut in_place = qk_quat_grid_mut_of(qk_quats_mut_field(crowd[0]->rotation, sizeof(Joint)), sizeof(Pose));
    OK(qk_solve_chain(QK_FASTEST, CHARACTERS, JOINTS, in_place, qk_floats_mut_array(misses), qk_floats_mut_none(), arm,
                      poses, qk_vec3s_xyz(goals[0]), qk_quats_none(), &options));

    qk_float_grid_mut flags = qk_float_grid_mut_of(qk_floats_mut_array(inside[0]), sizeof *inside);
    OK(qk_within_limits(QK_FASTEST, CHARACTERS, JOINTS, flags, limits, poses.rotations));
    for (int i = 0; i < CHARACTERS; i++) {
        reached += misses[i] <= 0.001f;
        for (int joint = 0; joint < JOINTS; joint++) expect(inside[i][joint] == 1.0f, "a joint left its limit");
    }
    printf("%d of %d hands are within a millimetre of their goals, all within the limits\n", reached, CHARACTERS);
    expect(reached >= 95, "too few goals were reached");

    qk_chain_destroy(arm);
    qk_skeleton_destroy(skeleton);
    qk_joint_models_destroy(limits);
    return EXIT_SUCCESS;
}
