// Skeletons, clips, and the arguments of calls on them. Include quatkern.hpp rather than this.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_RIG_HPP
#define QUATKERN_RIG_HPP

#include "call.hpp"

namespace qk {

class Skeleton : public detail::Owner<qk_skeleton, qk_skeleton_destroy> {
public:
    Status create(Span<const int32_t> parents, Transforms rest, qk_error_info *error = nullptr) {
        detail::Count joints;
        return adopt(qk_skeleton_create, joints, made, joints(parents), joints(rest), error);
    }
    size_t joint_count() const { return qk_skeleton_joint_count(get()); }
    int32_t parent(size_t joint) const { return qk_skeleton_parent(get(), joint); }
    Status rest(TransformsMut out) const {
        return detail::call(qk_skeleton_rest, joints()(out), get());
    }
    /// The bytes of scratch memory that a call on this skeleton needs.
    size_t scratch_size(size_t layer_count = 0) const {
        return qk_scratch_size(joint_count(), layer_count);
    }

private:
    friend class Kernels;
    // Without a handle there is nothing to compare with, and the call reports the null pointer.
    detail::Count joints() const { return {*this ? joint_count() : any_length}; }
};

class Clip : public detail::Owner<qk_clip, qk_clip_destroy> {
public:
    Status create(Poses frames, double frames_per_second, const qk_clip_options *options = nullptr,
                  qk_error_info *error = nullptr) {
        detail::Count rows, joints;
        return adopt(qk_clip_create, rows, joints, made, rows(joints, frames), frames_per_second,
                     options, error);
    }
    Status create_from_tracks(const Skeleton &skeleton, Span<const qk_track> tracks,
                              const qk_clip_options *options = nullptr,
                              qk_error_info *error = nullptr) {
        return adopt(qk_clip_create_from_tracks, tracks.count, made, skeleton.get(), tracks.first,
                     options, error);
    }
    size_t joint_count() const { return qk_clip_joint_count(get()); }
    double duration() const { return qk_clip_duration(get()); }
};

using Indices = View<qk_indices>;

/// Unsigned integers: a range of them, or one member of each of its objects.
template <class Range, class... Member>
Indices indices(Range &&range, Member... member) {
    auto run = detail::run_of(range, member...);
    static_assert(std::is_unsigned_v<typename decltype(run)::Item>, "indices are unsigned");
    return {qk_indices_of(run.first, run.stride, sizeof *run.first), run.count};
}

/// What each character plays.
using Playback = View<qk_playback>;

/// `clips` holds what each Clip's get() returns. Without `which`, all play the first.
inline Playback playback(Span<const qk_clip *const> clips, Indices which, Floats times) {
    if (which.fault) times.fault = which.fault;
    detail::agree(times.count, which.count, times.fault);
    return {qk_playback_of(clips.first, clips.count, which.raw, times.raw), times.count,
            times.fault};
}

/// A layer of clips or of poses, with an optional weight per character and mask per joint.
struct Layer : Grid<qk_layer> {
    Layer(Playback source, Floats weights = {}, qk_layer_mode mode = QK_LAYER_BLEND,
          Floats mask = {})
        : Grid({}, source.count, any_length, source.fault) {
        raw.playback = source.raw;
        finish(weights, mode, mask);
    }
    Layer(Poses source, Floats weights = {}, qk_layer_mode mode = QK_LAYER_BLEND, Floats mask = {})
        : Grid({}, source.rows, source.columns, source.fault) {
        raw.poses = source.raw;
        finish(weights, mode, mask);
    }

private:
    void finish(Floats weights, qk_layer_mode mode, Floats mask) {
        raw.size = sizeof raw;
        raw.mode = mode;
        raw.weights = detail::joined(rows, weights, fault);
        raw.mask = detail::joined(columns, mask, fault);
    }
};

/// Rows of 3x4 or 4x4 matrices to write.
struct AffineGridMut : Grid<qk_matrix_grid_mut> {
    qk_matrix_shape shape = QK_MAT4;

    AffineGridMut() = default;
    template <int Rows>
    AffineGridMut(MatrixGridMut<Rows, 4> g)
        : Grid(g.raw, g.rows, g.columns, g.fault), shape(detail::shape_of<Rows, 4>()) {}
};

/// What Kernels::animate writes. Set those that you want.
struct Outputs {
    PosesMut local, model;
    AffineGridMut matrices, skinning;
};

/// The rates that Kernels::sample writes. Set those that you want.
struct Velocities {
    Vec3GridMut angular, linear, scale;
};

/// As qk_two_bone_goals. All but the targets are optional.
struct TwoBoneGoals {
    Vec3s targets;
    Vec3s poles = {};
    Floats weights = {};
    FloatsMut reached = {};
    float softening = 0;

    /// The C struct, with the length that its views agree on.
    View<qk_two_bone_goals> view() const {
        View<qk_two_bone_goals> all;
        all.raw.size = sizeof all.raw;
        all.raw.softening = softening;
        all.raw.targets = detail::joined(all.count, targets, all.fault);
        all.raw.poles = detail::joined(all.count, poles, all.fault);
        all.raw.weights = detail::joined(all.count, weights, all.fault);
        all.raw.reached = detail::joined(all.count, reached, all.fault);
        return all;
    }
};

/// Scratch memory: any array or vector of plain data.
struct Scratch {
    void *memory;
    size_t size;

    Scratch(void *first, size_t bytes) : memory(first), size(bytes) {}
    template <class Range, class = decltype(std::data(std::declval<Range &>()))>
    Scratch(Range &range)
        : Scratch(std::data(range), std::size(range) * sizeof *std::data(range)) {}
};

}  // namespace qk

#endif
