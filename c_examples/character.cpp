// The controller of the `character` example, for a few characters at once: each goes from idle to
// walk to run and stops, with transitions, while its head follows a target, and is then skinned.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <quatkern.hpp>
#include <vector>

namespace {

using Vec3 = std::array<float, 3>;
using Quat = std::array<float, 4>;
using Matrix = std::array<float, 16>;

enum Joint : uint32_t { HIPS, CHEST, HEAD, LEFT_HIP, LEFT_KNEE, RIGHT_HIP, RIGHT_KNEE, JOINTS };
const int32_t PARENTS[JOINTS] = {QK_NO_PARENT, HIPS, CHEST, HIPS, LEFT_HIP, HIPS, RIGHT_HIP};
const Vec3 OFFSETS[JOINTS] = {{0, 0.9f, 0},   {0, 0.3f, 0},  {0, 0.35f, 0}, {0.1f, 0, 0},
                              {0, -0.45f, 0}, {-0.1f, 0, 0}, {0, -0.45f, 0}};
const Quat IDENTITY = {0, 0, 0, 1};
const uint32_t NECK[] = {CHEST, HEAD}, FOOTFALLS[] = {0, 1};

enum Gait { IDLE, WALK, RUN, GAITS };
const float SPEEDS[GAITS] = {0, 1.1f, 3}, SECONDS[GAITS] = {2, 1, 0.7f}, SWINGS[GAITS] = {0.02f, 0.35f, 0.7f};

const size_t SLOTS = 2;
const float FRAME = 1.0f / 60, TRANSITION = 0.3f;
// When a transition starts, velocities are estimated from poses this many seconds apart.
const float INSTANT = 1e-3f;

struct Bone {
    Quat rotation = IDENTITY;
    Vec3 translation = {};
};

struct Vertex {
    Vec3 position, normal;
    uint8_t joints[2];
    float weights[2];
};

struct Agent {
    Quat rotation = IDENTITY;
    Vec3 position = {}, target = {};
    float speed = 0, phase = 0, duration = 0, elapsed = 0, miss = 0;
    qk_mixed_clip mix[SLOTS] = {};
    Quat turn = IDENTITY;  // this frame's root motion
    Vec3 move = {};
};
using Agents = qk::Span<Agent>;

const qk::Kernels kernels;

void require(bool holds, const char *what) {
    if (!holds) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::exit(EXIT_FAILURE);
    }
}

void check(qk::Result status) { require(bool(status), status.message()); }

template <class Bones>
qk::PosesMut poses_of(Bones &bones) {
    return qk::rows_of(qk::transforms(qk::xyzw(bones, &Bone::rotation), qk::xyz(bones, &Bone::translation)), JOINTS);
}

qk::TransformsMut roots_of(Agents agents) {
    return qk::transforms(qk::xyzw(agents, &Agent::rotation), qk::xyz(agents, &Agent::position));
}

// What all characters share.
struct Rig {
    qk::Skeleton skeleton;
    qk::Clip cooked[GAITS];
    const qk_clip *clips[GAITS] = {};
    qk::ClipSpace space;
    qk::Cycles cycles;
    Matrix inverse_binds[JOINTS] = {};
    std::vector<Vertex> mesh;

    Rig() {
        check(skeleton.create(PARENTS, qk::transforms(qk::xyzw(qk::one(IDENTITY)), qk::xyz(OFFSETS))));
        for (Gait gait : {IDLE, WALK, RUN}) cook(gait);
        check(space.create(qk::rows_of(qk::floats(SPEEDS), 1)));
        check(cycles.create(clips, FOOTFALLS));

        // The mesh has a ring of vertices at each joint, weighted between that joint and its
        // parent.
        Vec3 places[JOINTS] = {};
        for (uint8_t joint = 0; joint < JOINTS; ++joint) {
            const auto parent = static_cast<uint8_t>(std::max(PARENTS[joint], 0));
            for (size_t axis = 0; axis < 3; ++axis) places[joint][axis] = places[parent][axis] + OFFSETS[joint][axis];
            const auto [x, y, z] = places[joint];
            inverse_binds[joint] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1};
            for (Vec3 out : {Vec3{1, 0, 0}, Vec3{0, 0, 1}, Vec3{-1, 0, 0}, Vec3{0, 0, -1}})
                mesh.push_back({{x + 0.08f * out[0], y, z + 0.08f * out[2]}, out, {joint, parent}, {0.5f, 0.5f}});
        }
    }

    // One stride, in which each joint turns about x.
    void cook(Gait gait) {
        const int steps = 30;
        const float swing = SWINGS[gait];
        std::vector<Vec3> turns, path;
        for (int frame = 0; frame <= steps; ++frame) {
            const float phase = static_cast<float>(frame) / steps, wave = swing * std::cos(6.2831853f * phase);
            for (float angle : {0.0f, 0.3f * swing, 0.0f, -wave - swing / 2, swing, wave - swing / 2, swing})
                turns.push_back({angle, 0, 0});
            path.push_back({0, OFFSETS[HIPS][1], SPEEDS[gait] * SECONDS[gait] * phase});
        }
        std::vector<Quat> rotations(turns.size());
        check(kernels.from_rotation_vector(qk::xyzw(rotations), qk::xyz(turns)));

        auto options = qk::defaults(qk_clip_options_init);
        options.ends = QK_ENDS_LOOP;
        options.root_motion = QK_ROOT_MOTION_GROUND;
        options.close_loop = 1;
        qk::Clip source;
        check(source.create_from_rotations(skeleton, qk::rows_of(qk::xyzw(rotations), JOINTS), qk::xyz(path),
                                           steps / static_cast<double>(SECONDS[gait]), &options));
        const qk_marker footfalls[] = {{0, FOOTFALLS[0]}, {source.duration() / 2, FOOTFALLS[1]}};
        check(source.set_markers(footfalls));
        check(cooked[gait].cook(source, skeleton, 1e-4f, 0.03f));
        clips[gait] = cooked[gait].get();
    }
};

class Controller {
public:
    explicit Controller(const Rig &rig) : rig_(rig), scratch_(rig.skeleton.scratch_size(SLOTS)) {}

    // Chooses the clips for each speed, advances them, and moves the characters.
    void advance(Agents agents, float seconds) const {
        const qk::Mixes mixes = qk::mixes(agents, &Agent::mix);
        const auto steps = qk::transforms(qk::xyzw(agents, &Agent::turn), qk::xyz(agents, &Agent::move));
        check(kernels.locomotion_weights(mixes, rig_.space, qk::rows_of(qk::floats(agents, &Agent::speed), 1)));
        check(kernels.advance_phases(qk::floats(agents, &Agent::phase), mixes, rig_.cycles, seconds));
        check(kernels.blend_root_motion(steps, rig_.clips, mixes));
        check(kernels.compose_transforms(roots_of(agents), roots_of(agents), steps));
        for (size_t i = 0; i < agents.count; ++i) agents.first[i].elapsed += seconds;
    }

    // Switches speed at once, and starts a transition to hide the jump.
    // `state` is the agent's row of the transitions.
    void switch_to(Agent &agent, qk::FloatGridMut state, float speed) {
        Bone old_now[JOINTS], old_next[JOINTS], new_now[JOINTS], new_next[JOINTS];
        preview(poses_of(old_now), agent, state, 0);
        preview(poses_of(old_next), agent, state, INSTANT);
        agent.speed = speed;
        agent.duration = 0;
        preview(poses_of(new_now), agent, state, 0);
        preview(poses_of(new_next), agent, state, INSTANT);
        const qk::Floats instant = qk::floats(qk::one(INSTANT));
        check(kernels.start_transitions(state,
                                        qk::MovingPoses{poses_of(old_now)}.with_nearby(poses_of(old_next), instant),
                                        qk::MovingPoses{poses_of(new_now)}.with_nearby(poses_of(new_next), instant)));
        agent.duration = TRANSITION;
        agent.elapsed = 0;
    }

    // The pose some seconds from now, without the look-at. It advances a copy of the agent, so the
    // real one does not move.
    void preview(qk::PosesMut pose, Agent agent, qk::FloatGrid state, float seconds) {
        advance({&agent, 1}, seconds);
        qk::Outputs out;
        out.local = pose;
        animate(out, {&agent, 1}, state, {});
    }

    // The skinning matrices of characters that look at their targets.
    void pose(std::vector<Matrix> &palettes, Agents agents, qk::FloatGrid states) {
        qk::Aim looks[] = {{NECK, {0, 0, 1}, qk::xyz(agents, &Agent::target)}};
        looks[0].misses = qk::floats(agents, &Agent::miss);
        qk::AnimateOptions options;
        options.aims = looks;
        options.kinematics.roots = roots_of(agents);
        options.skin = qk::column_major<4, 4>(rig_.inverse_binds);
        qk::Outputs out;
        out.skinning = qk::rows_of(qk::column_major<4, 4>(palettes), JOINTS);
        animate(out, agents, states, options);
    }

    void skin(std::vector<Vertex> &out, qk::Span<const Matrix> palette) {
        const std::vector<Vertex> &mesh = rig_.mesh;
        check(kernels.skin_vertices({qk::xyz(out, &Vertex::position), qk::xyz(out, &Vertex::normal)},
                                    {qk::xyz(mesh, &Vertex::position), qk::xyz(mesh, &Vertex::normal)},
                                    qk::influences(mesh, &Vertex::joints, &Vertex::weights),
                                    qk::column_major<4, 4>(palette), QK_SKINNING_DUAL_QUAT, scratch_));
    }

private:
    void animate(const qk::Outputs &out, Agents agents, qk::FloatGrid states, qk::AnimateOptions options) {
        const qk::Mixes mixes = qk::mixes(agents, &Agent::mix);
        const qk::Layer layers[SLOTS] = {qk::mixed_layer(rig_.clips, mixes, 0), qk::mixed_layer(rig_.clips, mixes, 1)};
        options.transitions = {states, qk::floats(agents, &Agent::duration), qk::floats(agents, &Agent::elapsed)};
        check(kernels.animate(out, rig_.skeleton, layers, scratch_, options));
    }

    const Rig &rig_;
    std::vector<char> scratch_;
};

// Setting off and stopping are sudden changes of speed, so they need transitions. Speeding up is
// gradual, and needs none.
float speed_at(float time) {
    const float running = std::clamp(time - 1.5f, 0.0f, 1.0f);
    return time < 0 || time >= 3 ? 0 : SPEEDS[WALK] + (SPEEDS[RUN] - SPEEDS[WALK]) * running;
}

float distance(const Vec3 &a, const Vec3 &b) { return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]); }

// The largest angle by which a joint differs, in radians.
float largest_turn(const Bone (&a)[JOINTS], const Bone (&b)[JOINTS]) {
    float angles[JOINTS];
    check(kernels.angle_between(qk::floats(angles), qk::xyzw(a, &Bone::rotation), qk::xyzw(b, &Bone::rotation)));
    return *std::max_element(angles, angles + JOINTS);
}

}  // namespace

int main() {
    const Rig rig;
    Controller controller(rig);
    std::vector<Agent> agents(5);
    std::vector<float> memory(agents.size() * qk::transition_size(JOINTS));
    const qk::FloatGridMut states = qk::rows_of(qk::floats(memory), qk::transition_size(JOINTS));
    std::vector<Matrix> palettes(agents.size() * JOINTS);
    std::vector<Vertex> skinned = rig.mesh;

    float worst_jump = 0, worst_miss = 0;
    for (int frame = 0; frame < 270; ++frame) {
        for (size_t i = 0; i < agents.size(); ++i) {
            Agent &agent = agents[i];
            const float time = static_cast<float>(frame) * FRAME - 0.2f * static_cast<float>(i + 1);
            const float speed = speed_at(time);
            if ((speed == 0) != (agent.speed == 0)) {
                const qk::FloatGridMut state = states.slice_rows(i, 1);
                Bone before[JOINTS], after[JOINTS];
                controller.preview(poses_of(before), agent, state, 0);
                controller.switch_to(agent, state, speed);
                controller.preview(poses_of(after), agent, state, 0);
                worst_jump = std::max(worst_jump, largest_turn(before, after));
            }
            agent.speed = speed;
            agent.target = {2 * std::sin(2 * time), 1.8f, agent.position[2] + 3};
        }
        controller.advance(agents, FRAME);
        controller.pose(palettes, agents, states);
        for (size_t i = 0; i < agents.size(); ++i) {
            controller.skin(skinned, {&palettes[i * JOINTS], JOINTS});
            for (const Vertex &vertex : skinned)
                require(distance(vertex.position, agents[i].position) < 1.7f, "the mesh goes with its character");
            require(agents[i].miss < 1e-3f, "each head points at its target");
            worst_miss = std::max(worst_miss, agents[i].miss);
        }
    }

    // 1.5 s of walking, 1 s of speeding up and 0.5 s of running make about 5.2 m.
    for (const Agent &agent : agents) require(distance(agent.position, {0, 0, 5.2f}) < 0.2f, "each has come its way");
    require(worst_jump < 1e-4f, "no pose jumps at a switch");
    std::printf("%zu characters went %.2f m; poses jump by %.1e rad at a switch, and heads miss by %.1e\n",
                agents.size(), static_cast<double>(agents[0].position[2]), static_cast<double>(worst_jump),
                static_cast<double>(worst_miss));
}
