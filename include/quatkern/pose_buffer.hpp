// Poses that the library owns. Include quatkern.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_POSE_BUFFER_HPP
#define QUATKERN_POSE_BUFFER_HPP

#include "handles.hpp"

namespace qk {

/// Owns poses in blocks of 8 joints, the quickest layout. Give each job
/// `poses_mut().slice_rows(first, count)`.
class PoseBuffer : public detail::Owner<qk_pose_buffer, qk_pose_buffer_destroy> {
public:
    Result create(size_t character_count, size_t joint_count) {
        const Result result = adopt(qk_pose_buffer_create, character_count, joint_count, made);
        if (result) characters_ = character_count, joints_ = joint_count;
        return result;
    }
    /// The poses, to write. If the buffer has not been created, a call that is given them reports a
    /// null pointer.
    PosesMut poses_mut() & { return view(); }
    Poses poses() const & { return view(); }
    /// The poses of a temporary would dangle.
    void poses() const && = delete;

private:
    PosesMut view() const {
        qk_poses_mut raw{};
        const qk_status fault = qk_pose_buffer_poses(&raw, get());
        return {raw, characters_, joints_, fault};
    }

    size_t characters_ = 0, joints_ = 0;
};

}  // namespace qk

#endif
