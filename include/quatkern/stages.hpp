// The arguments of the stages that follow a frame's layers. Include quatkern.hpp rather than this.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_STAGES_HPP
#define QUATKERN_STAGES_HPP

#include "call.hpp"

namespace qk {

/// The floats in the state of one character's transition.
inline size_t transition_size(size_t joint_count) { return qk_transition_size(joint_count); }

namespace detail {

/// The C form of the states of transitions, which must suit `joints`.
template <class States>
auto joined_states(Count &rows, const Count &joints, const States &states, qk_status &fault) {
    Count floats{joints.value == any_length ? any_length : transition_size(joints.value)};
    return rows.join(floats, states, fault);
}

}  // namespace detail

/// As qk_transitions.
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

/// As qk_moving_poses: `{poses, angular, linear}`, or `MovingPoses{poses}.with_nearby(...)`.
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

}  // namespace qk

#endif
