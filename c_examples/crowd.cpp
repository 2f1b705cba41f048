// Animates 1,000 characters on two threads: two clips, a blend, feet on uneven ground and model
// matrices, all in the engine's own structs and memory. `animate` is the whole of a frame.
#include <quatkern.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

namespace {

enum Joint : uint32_t { HIPS, CHEST, HEAD, LEFT_HIP, LEFT_KNEE, LEFT_FOOT, RIGHT_HIP, RIGHT_KNEE, RIGHT_FOOT, JOINTS };
const int32_t PARENTS[JOINTS] = {QK_NO_PARENT, HIPS, CHEST, HIPS, LEFT_HIP, LEFT_KNEE, HIPS, RIGHT_HIP, RIGHT_KNEE};
const float OFFSETS[JOINTS][3] = {{0, 0.85f, 0},  {0, 0.4f, 0},  {0, 0.3f, 0},   {0.1f, 0, 0},  {0, -0.45f, 0},
                                  {0, -0.45f, 0}, {-0.1f, 0, 0}, {0, -0.45f, 0}, {0, -0.45f, 0}};
const uint32_t LEGS[2][3] = {{LEFT_HIP, LEFT_KNEE, LEFT_FOOT}, {RIGHT_HIP, RIGHT_KNEE, RIGHT_FOOT}};

struct Bone {
    float rotation[4];  // x, y, z, w
    float translation[3];
};

struct Agent {
    Bone root;
    uint16_t clip[2];
    float time[2], weight[2];
    // How the ground under each foot differs from the flat floor that the clips were made on.
    float foot_offset[2][3], foot_tilt[2][4], foot_reached[2];
    float model[JOINTS][16];  // column-major
};

struct Rig {
    qk_skeleton *skeleton;
    qk_clip *clips[2];
};

void require(bool holds, const char *what) {
    if (!holds) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::exit(EXIT_FAILURE);
    }
}

void check(qk_status status) { require(status == QK_OK, qk_status_message(status)); }

// One job's share of a frame.
qk_status animate(const Rig &rig, Agent *agents, size_t count, bool plant_feet, std::vector<char> &scratch, qk_error_info *error) {
    const size_t stride = sizeof(Agent);
    qk_layer layers[2] = {};
    qk_two_bone_goals goals[2] = {};
    qk_limb legs[2] = {};
    for (int i = 0; i < 2; ++i) {
        layers[i].size = sizeof(qk_layer);
        layers[i].playback = qk_playback_of(rig.clips, 2, qk_indices_of(&agents->clip[i], stride, sizeof(uint16_t)),
                                            qk_floats_field(&agents->time[i], stride));
        layers[i].weights = qk_floats_field(&agents->weight[i], stride);

        goals[i].size = sizeof(qk_two_bone_goals);
        goals[i].targets = qk_vec3s_field(agents->foot_offset[i], stride);
        goals[i].reached = qk_floats_mut_field(&agents->foot_reached[i], stride);
        legs[i] = {sizeof(qk_limb), {LEGS[i][0], LEGS[i][1], LEGS[i][2]}, {1, 0, 0}, 1, &goals[i],
                   qk_quats_field(agents->foot_tilt[i], stride), 1, 1};  // both goals are relative to the animated foot
    }
    const qk_legs standing = {sizeof standing, HIPS, {0, 1, 0}, 2, legs, {}, {}};
    qk_kinematics_options placed = {sizeof placed, 0, 0,
                                    qk_transforms_fields(agents->root.rotation, agents->root.translation, nullptr, stride)};
    qk_animate_options options = {};
    options.size = sizeof options;
    options.legs = plant_feet ? &standing : nullptr;
    options.kinematics = &placed;

    qk_outputs out = {};
    out.size = sizeof out;
    out.matrix_shape = QK_MAT4;
    out.matrices = qk_matrix_grid_mut_of(qk_matrices_mut_column_major(agents->model[0], 4, sizeof agents->model[0]), stride);
    return qk_animate(QK_FASTEST, count, 2, &out, rig.skeleton, layers, &options, scratch.data(), scratch.size(), error);
}

float ground(float x, float z) { return 0.15f * std::sin(3 * x) * std::cos(2 * z); }

// The engine's ray casts, under where each foot was in the last frame. A planted foot is still there.
void probe_ground(Agent &agent) {
    for (int leg = 0; leg < 2; ++leg) {
        const float *foot = &agent.model[LEGS[leg][2]][12], x = foot[0], z = foot[2], height = ground(x, z);
        const float slope_x = (ground(x + 0.01f, z) - height) / 0.01f, slope_z = (ground(x, z + 0.01f) - height) / 0.01f;
        // The turn from up to the ground's normal. It need not have unit length.
        const float tilt[4] = {-slope_z, 0, slope_x, 1 + std::hypot(slope_x, 1.0f, slope_z)};
        std::copy_n(tilt, 4, agent.foot_tilt[leg]);
        agent.foot_offset[leg][1] = height - agent.root.translation[1];
    }
}

void run_job(const Rig &rig, Agent *agents, size_t count, std::vector<char> &scratch) {
    std::for_each(agents, agents + count, probe_ground);
    check(animate(rig, agents, count, true, scratch, nullptr));
}

// A one-second loop whose legs swing by this many radians.
qk_clip *make_gait(float swing) {
    const size_t frames = 31;
    std::vector<Bone> bones;
    for (size_t frame = 0; frame < frames; ++frame) {
        const float wave = swing * std::sin(6.2831853f * static_cast<float>(frame) / (frames - 1));
        const float angles[JOINTS] = {0, 0.3f * swing, 0, wave - swing, 2 * swing, 0, -wave - swing, 2 * swing, 0};
        for (uint32_t joint = 0; joint < JOINTS; ++joint) {
            const float *offset = OFFSETS[joint], half = angles[joint] / 2;
            bones.push_back({{std::sin(half), 0, 0, std::cos(half)}, {offset[0], offset[1], offset[2]}});
        }
    }
    qk_clip_options options;
    check(qk_clip_options_init(&options, sizeof options));
    options.ends = QK_ENDS_LOOP;
    const qk_transforms first = qk_transforms_fields(bones[0].rotation, bones[0].translation, nullptr, sizeof(Bone));
    qk_clip *clip = nullptr;
    check(qk_clip_create_from_frames(frames, JOINTS, &clip, qk_poses_of(first, JOINTS * sizeof(Bone)), 30.0, &options, nullptr));
    return clip;
}

}  // namespace

int main() {
    const float identity[4] = {0, 0, 0, 1};
    Rig rig = {nullptr, {make_gait(0.3f), make_gait(0.6f)}};
    const qk_transforms rest = {qk_quats_one(identity), qk_vec3s_xyz(OFFSETS[0]), qk_vec3s_none()};
    check(qk_skeleton_create(JOINTS, &rig.skeleton, PARENTS, rest, nullptr));

    std::vector<Agent> agents(1000);
    for (size_t i = 0; i < agents.size(); ++i) {
        const float column = static_cast<float>(i % 40), row = static_cast<float>(i / 40), mix = column / 39;
        agents[i] = {{{0, std::sin(row), 0, std::cos(row)}, {column, ground(column, row), row}}, {0, 1},
                     {0.37f * row, 0.37f * row}, {1 - mix, mix}, {}, {}, {}, {}};
    }

    std::vector<char> scratch[2];
    for (auto &memory : scratch) memory.resize(qk_scratch_size(JOINTS, 2));
    // Animate once at spawn, so that the first frame's ray casts know where the feet are.
    check(animate(rig, agents.data(), agents.size(), false, scratch[0], nullptr));
    const size_t half = agents.size() / 2;
    for (int frame = 0; frame < 5; ++frame) {
        for (Agent &agent : agents) agent.time[0] = agent.time[1] += 1.0f / 60;
        std::thread other([&] { run_job(rig, &agents[half], agents.size() - half, scratch[1]); });
        run_job(rig, agents.data(), half, scratch[0]);
        other.join();
    }

    // As a check, each foot must be where the clips alone put it, raised by its offset.
    std::vector<Agent> on_the_flat = agents;
    check(animate(rig, on_the_flat.data(), on_the_flat.size(), false, scratch[0], nullptr));
    float worst = 0;
    for (size_t i = 0; i < agents.size(); ++i) {
        const Agent &agent = agents[i];
        for (int leg = 0; leg < 2; ++leg) {
            const float *foot = &agent.model[LEGS[leg][2]][12], *flat = &on_the_flat[i].model[LEGS[leg][2]][12];
            const float miss = std::hypot(foot[0] - flat[0], foot[1] - flat[1] - agent.foot_offset[leg][1], foot[2] - flat[2]);
            require(agent.foot_reached[leg] == 1 && miss < 1e-4f, "every foot is on its target");
            worst = std::max(worst, miss);
        }
    }
    std::printf("%zu characters on two threads; feet within %.1e m of their targets\n", agents.size(), static_cast<double>(worst));

    agents[123].clip[1] = 7;
    qk_error_info error = {sizeof error, 0, 0};
    const qk_status status = animate(rig, agents.data(), agents.size(), false, scratch[0], &error);
    require(status == QK_ERROR_CLIP_OUT_OF_RANGE && error.index == 123, "a bad clip index names its character");

    for (qk_clip *clip : rig.clips) qk_clip_destroy(clip);
    qk_skeleton_destroy(rig.skeleton);
}
