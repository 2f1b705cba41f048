// The arguments of the stages that follow a frame's layers.
// Include quatkern.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_STAGES_HPP
#define QUATKERN_STAGES_HPP

#include "handles.hpp"

namespace qk {

/// The number of floats in the state of one character's transition.
inline size_t transition_size(size_t joint_count) { return qk_transition_size(joint_count); }

namespace detail {

/// The C form of the states of transitions, which must suit `joints`.
template <class States>
auto joined_states(Count &rows, const Count &joints, const States &states, qk_status &fault) {
    Count floats{joints.value == any_length ? any_length : transition_size(joints.value)};
    return rows.join(floats, states, fault);
}

}  // namespace detail

/// Each character's transition; see qk_transitions.
struct Transitions {
    FloatGrid states = {};
    Floats durations = {};
    Floats elapsed = {};

    bool is_omitted() const {
        return !(states.raw.row.lanes | durations.raw.lanes | elapsed.raw.lanes) && !states.fault;
    }
    /// The C struct, whose sizes must agree with `rows` and `joints`.
    qk_transitions join(detail::Count &rows, const detail::Count &joints, qk_status &fault) const {
        return {sizeof(qk_transitions), detail::joined_states(rows, joints, states, fault),
                detail::joined(rows.value, durations, fault),
                detail::joined(rows.value, elapsed, fault)};
    }
};

/// Poses and how they are changing; see qk_moving_poses.
/// Write `{poses, angular, linear}`, or `MovingPoses{poses}.with_nearby(...)`.
struct MovingPoses {
    Poses poses;
    Vec3Grid angular = {}, linear = {}, scale = {};
    Poses nearby = {};
    Floats intervals = {};

    [[nodiscard]] MovingPoses with_nearby(Poses others, Floats seconds) const {
        return {poses, angular, linear, scale, others, seconds};
    }
    /// The C struct, whose sizes must agree with `rows` and `joints`.
    qk_moving_poses join(detail::Count &rows, detail::Count &joints, qk_status &fault) const {
        return {sizeof(qk_moving_poses),
                rows.join(joints, poses, fault),
                rows.join(joints, angular, fault),
                rows.join(joints, linear, fault),
                rows.join(joints, scale, fault),
                rows.join(joints, nearby, fault),
                detail::joined(rows.value, intervals, fault)};
    }
};

/// A joint to point at each character's target; see qk_aim. The arrays of joints and shares are not
/// copied, so they must outlive this struct.
struct Aim {
    Span<const uint32_t> joints;
    float axis[3] = {};
    Vec3s targets = {};
    Span<const float> shares = {};
    float offset[3] = {};
    float up_axis[3] = {};
    Vec3s ups = {};
    Floats weights = {}, max_angles = {}, fade_angles = {};
    /// Optional joint limits: the handle that JointModels::get() returns.
    const qk_joint_models *limits = nullptr;
    FloatsMut misses = {};

    /// The C struct, with the length that its views agree on.
    View<qk_aim> view() const {
        View<qk_aim> all;
        if (joints.count > QK_AIM_MAX_JOINTS) all.fault = QK_ERROR_TOO_MANY_JOINTS;
        if (shares.count > 0 && shares.count != joints.count) all.fault = QK_ERROR_LENGTH_MISMATCH;
        const auto join = [&](const auto &each) { return detail::joined(all.count, each, all.fault); };
        all.raw = {sizeof(qk_aim),
                   static_cast<uint32_t>(joints.count),
                   joints.first,
                   shares.count > 0 ? shares.first : nullptr,
                   {axis[0], axis[1], axis[2]},
                   {offset[0], offset[1], offset[2]},
                   {up_axis[0], up_axis[1], up_axis[2]},
                   join(targets),
                   join(ups),
                   join(weights),
                   join(max_angles),
                   join(fade_angles),
                   limits,
                   join(misses)};
        return all;
    }
};

/// An array or vector of aims. It is not copied, so it must outlive this span.
using Aims = Span<const Aim>;

}  // namespace qk

#endif
