/* An arm of three joints, a unit apart along x, through a whole frame and both kinds of IK. */
#include <stdlib.h>
#include <string.h>

#include "check.h"

typedef struct {
    float rotation[4], translation[3], scale[3];
} Bone;
typedef Bone Pose[3];

static const Pose rest = {{{0, 0, 0, 1}, {0, 0, 0}, {1, 1, 1}},
                          {{0, 0, 0, 1}, {1, 0, 0}, {1, 1, 1}},
                          {{0, 0, 0, 1}, {1, 0, 0}, {1, 1, 1}}};
static qk_skeleton *skeleton;
static void *scratch;
static size_t scratch_size;

static qk_transforms bones(const Bone *first) {
    return qk_transforms_fields(first->rotation, first->translation, first->scale, sizeof *first);
}

static qk_poses poses(const Bone *first) { return qk_poses_of(bones(first), sizeof(Pose)); }

static qk_poses_mut poses_mut(Bone *first) {
    return qk_poses_mut_of(
        qk_transforms_mut_fields(first->rotation, first->translation, first->scale, sizeof *first),
        sizeof(Pose));
}

static const float *hand_of(const Bone *local) {
    static Pose model;
    OK(qk_local_to_model(QK_FASTEST, 1, poses_mut(model), skeleton, poses(local), NULL, scratch,
                         scratch_size));
    return model[2].translation;
}

/* In a second, the elbow turns 120 degrees about z, and the root goes 4 along z. */
static qk_clip *bending_clip(void) {
    Pose frames[2];
    memcpy(frames[0], rest, sizeof rest);
    memcpy(frames[1], rest, sizeof rest);
    frames[1][1].rotation[2] = sqrtf(0.75f);
    frames[1][1].rotation[3] = 0.5f;
    frames[1][0].translation[2] = 4;
    qk_clip_options options;
    OK(qk_clip_options_init(&options, sizeof options));
    options.root_motion = QK_ROOT_MOTION_FULL;
    qk_clip *clip = NULL;
    OK(qk_clip_create_from_frames(2, 3, &clip, poses(frames[0]), 1, &options, NULL));
    CHECK(qk_clip_joint_count(clip) == 3 && qk_clip_duration(clip) == 1);
    return clip;
}

static void check_frame(void) {
    qk_clip *clip = bending_clip();
    const qk_clip *clips[] = {clip};
    const float time = 0.75f, later = 1;
    const uint8_t first = 0;
    const qk_playback playback =
        qk_playback_of(clips, 1, qk_indices_of(&first, 0, 1), qk_floats_one(&time));
    Pose local;
    OK(qk_sample(QK_FASTEST, 1, 3, poses_mut(local), NULL, playback, scratch, scratch_size, NULL));
    IS(hand_of(local), 1, 1, 0);

    Bone step;
    OK(qk_root_motion(QK_FASTEST, 1,
                      qk_transforms_mut_fields(step.rotation, step.translation, step.scale, 40),
                      playback, qk_floats_one(&later), NULL));
    IS(step.translation, 0, 0, 1);

    const float bind[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -2, 0, 0, 1};
    const uint8_t hand = 2;
    float matrices[3][16], skinning[12];
    const qk_layer layer = {.size = sizeof layer, .mode = QK_LAYER_BLEND, .playback = playback};
    const qk_skin skin = {sizeof skin, 1, qk_matrices_column_major(bind, 4, sizeof bind),
                          qk_indices_of(&hand, 1, 1)};
    const qk_outputs out = {
        .size = sizeof out,
        .matrix_shape = QK_MAT4,
        .skinning_shape = QK_MAT3X4,
        .matrices = qk_matrix_grid_mut_of(qk_matrices_mut_column_major(matrices[0], 4, 64), 192),
        .skinning = qk_matrix_grid_mut_of(qk_matrices_mut_row_major(skinning, 4, 48), 48)};
    qk_kinematics_options kinematics;
    qk_animate_options options;
    OK(qk_kinematics_options_init(&kinematics, sizeof kinematics));
    OK(qk_animate_options_init(&options, sizeof options));
    kinematics.roots = bones(&step);
    options.kinematics = &kinematics;
    options.skin = &skin;
    OK(qk_animate(QK_FASTEST, 1, 1, &out, skeleton, &layer, &options, scratch, scratch_size, NULL));
    IS(matrices[2], 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1);
    IS(skinning, 0, -1, 0, 1, 1, 0, 0, -1, 0, 0, 1, 1);
    qk_clip_destroy(clip);
}

static void check_tracks_and_layers(void) {
    const float times[] = {0, 2}, lengths[] = {1, 0, 0, 5, 0, 0}, time = 1, weight = 3;
    const qk_track track = {.size = sizeof track,
                            .joint = 2,
                            .channel = QK_CHANNEL_TRANSLATION,
                            .interpolation = QK_INTERPOLATION_LINEAR,
                            .key_count = 2,
                            .times = qk_floats_array(times),
                            .vectors = qk_vec3s_xyz(lengths)};
    qk_clip *clip = NULL;
    OK(qk_clip_create_from_tracks(1, &clip, skeleton, &track, NULL, NULL));
    const qk_clip *clips[] = {clip};
    const qk_layer layers[] = {
        {.size = sizeof(qk_layer), .poses = poses(rest)},
        {.size = sizeof(qk_layer),
         .playback = {.clips = clips, .clip_count = 1, .times = qk_floats_one(&time)},
         .weights = qk_floats_one(&weight)}};
    qk_blend_options options;
    OK(qk_blend_options_init(&options, sizeof options));
    Pose local;
    OK(qk_blend(QK_FASTEST, 1, 2, poses_mut(local), skeleton, layers, &options, scratch,
                scratch_size, NULL));
    IS(hand_of(local), 3.5f, 0, 0);
    qk_clip_destroy(clip);
}

static void check_ik(void) {
    const float target[] = {0.5f, 1, 0.5f}, pole[] = {0, 0, 1};
    float reached = 0, miss = 1;
    const qk_two_bone_goals goals = {.size = sizeof goals,
                                     .targets = qk_vec3s_xyz(target),
                                     .poles = qk_vec3s_one(pole),
                                     .reached = qk_floats_mut_array(&reached)};
    const qk_limb limb = {.size = sizeof limb, .joints = {0, 1, 2}, .goals = &goals};
    Pose local;
    memcpy(local, rest, sizeof rest);
    OK(qk_two_bone_ik(QK_FASTEST, 1, poses_mut(local), skeleton, &limb, qk_transforms_none(),
                      NULL));
    CHECK(reached == 1 && near_all(hand_of(local), target, 3, 1e-5));

    qk_chain *chain = NULL;
    qk_chain_options options;
    OK(qk_chain_create(&chain, skeleton, 0, 2, NULL, NULL));
    OK(qk_chain_options_init(&options, sizeof options));
    OK(qk_solve_chain(QK_FASTEST, 1, 3, poses_mut(local).rotations, qk_floats_mut_array(&miss),
                      qk_floats_mut_none(), chain, poses(rest), qk_vec3s_xyz(target),
                      qk_quats_none(), &options));
    CHECK(miss < 3e-3f && near_all(hand_of(local), target, 3, 3e-3));
    qk_chain_destroy(chain);
}

void check_rig(void) {
    const int32_t parents[] = {QK_NO_PARENT, 0, 1}, wrong[] = {QK_NO_PARENT, 7, 1};
    qk_error_info error = {sizeof error, 0, 0};
    CHECK(qk_skeleton_create(3, &skeleton, wrong, bones(rest), &error) ==
          QK_ERROR_PARENT_OUT_OF_RANGE);
    CHECK(error.has_index && error.index == 1);
    OK(qk_skeleton_create(3, &skeleton, parents, bones(rest), NULL));
    CHECK(qk_skeleton_joint_count(skeleton) == 3 && qk_skeleton_parent(skeleton, 2) == 1);
    scratch_size = qk_scratch_size(3, 2);
    scratch = malloc(scratch_size);

    check_frame();
    check_tracks_and_layers();
    check_ik();
    free(scratch);
    qk_skeleton_destroy(skeleton);
}
