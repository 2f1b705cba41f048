// Skeletons, clips, and the arguments of calls on them. Include quatkern.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_RIG_HPP
#define QUATKERN_RIG_HPP

#include <initializer_list>
#include <new>
#include <optional>

#include "handles.hpp"
#include "skin.hpp"
#include "stages.hpp"

namespace qk {

namespace detail {

/// An optional array argument of a joint sort. An empty one becomes a null pointer of the expected
/// length.
template <class T>
Span<T> or_null(Span<T> out, size_t joints) {
    return out.count > 0 ? out : Span<T>(nullptr, joints);
}

}  // namespace detail

/// Sorts joints so that each comes after its parent.
/// The outputs have an entry for each parent, or are empty if they are not wanted.
inline Result sort_parents_first(Span<int32_t> out_parents, Span<uint32_t> out_old_of_new,
                                 Span<uint32_t> out_new_of_old, detail::ListArgument<int32_t> parents,
                                 qk_error_info *error = nullptr) {
    detail::Count joints;
    const auto optional = [&](auto out) { return joints(detail::or_null(out, parents.count)); };
    return detail::call(qk_sort_parents_first, joints, optional(out_parents),
                        optional(out_old_of_new), optional(out_new_of_old), joints(parents), error);
}

/// Sorts joints for level of detail. The outputs, and `skin_reach`, may be empty.
inline Result sort_by_importance(Span<int32_t> out_parents, Span<uint32_t> out_old_of_new,
                                 Span<uint32_t> out_new_of_old, detail::ListArgument<int32_t> parents,
                                 Transforms rest, detail::ListArgument<float> skin_reach = {},
                                 qk_error_info *error = nullptr) {
    detail::Count joints;
    const auto optional = [&](auto out) { return joints(detail::or_null(out, parents.count)); };
    return detail::call(qk_sort_by_importance, joints, optional(out_parents), optional(out_old_of_new),
                        optional(out_new_of_old), joints(parents), joints(rest), optional(skin_reach),
                        error);
}

class Skeleton : public detail::Owner<qk_skeleton, qk_skeleton_destroy> {
public:
    Result create(detail::ListArgument<int32_t> parents, Transforms rest, qk_error_info *error = nullptr) {
        detail::Count joints;
        return adopt(qk_skeleton_create, joints, made, joints(parents), joints(rest), error);
    }
    size_t joint_count() const { return qk_skeleton_joint_count(get()); }
    int32_t parent(size_t joint) const { return qk_skeleton_parent(get(), joint); }
    Result rest(TransformsMut out) const {
        return detail::call(qk_skeleton_rest, detail::joints_of(*this)(out), get());
    }
    /// The bytes of scratch memory that a call on this skeleton needs.
    size_t scratch_size(size_t layer_count = 0) const {
        return qk_scratch_size(joint_count(), layer_count);
    }
};

/// Float curves, as in qk_curve_track: a row of values per key, or three for glTF cubic, and a
/// column per curve.
struct CurveTrack {
    uint32_t first = 0;
    Floats times;
    FloatGrid values;
    qk_interpolation interpolation = QK_INTERPOLATION_LINEAR;

    /// The C struct, whose sizes have been checked.
    qk_curve_track checked(qk_status &fault) const {
        const size_t keys = times.count == any_length ? 1 : times.count;
        const size_t curves = values.columns == any_length ? 1 : values.columns;
        detail::Count rows{keys * (interpolation == QK_INTERPOLATION_GLTF_CUBIC ? 3 : 1)}, columns;
        if (!fault) fault = curves > QK_CLIP_MAX_CURVES ? QK_ERROR_TOO_LARGE : times.fault;
        return {sizeof(qk_curve_track), first, static_cast<uint32_t>(curves), interpolation, keys,
                times.raw, rows.join(columns, values, fault)};
    }
};

class Clip : public detail::Owner<qk_clip, qk_clip_destroy> {
public:
    Result create_from_frames(Poses frames, double frames_per_second,
                              const qk_clip_options *options = nullptr,
                              qk_error_info *error = nullptr) {
        detail::Count rows, joints;
        return adopt(qk_clip_create_from_frames, rows, joints, made, rows(joints, frames),
                     frames_per_second, options, error);
    }
    /// See qk_clip_create_from_rotations. Pass `{}` to omit `root_translations`.
    Result create_from_rotations(const Skeleton &skeleton, QuatGrid rotations,
                                 Vec3s root_translations, double frames_per_second,
                                 const qk_clip_options *options = nullptr,
                                 qk_error_info *error = nullptr) {
        detail::Count rows, joints = detail::joints_of(skeleton);
        return adopt(qk_clip_create_from_rotations, rows, made, skeleton.get(),
                     rows(joints, rotations), rows(root_translations), frames_per_second, options,
                     error);
    }
    Result create_from_tracks(const Skeleton &skeleton, detail::ListArgument<qk_track> tracks,
                              const qk_clip_options *options = nullptr,
                              qk_error_info *error = nullptr) {
        return adopt(qk_clip_create_from_tracks, tracks.count, made, skeleton.get(), tracks.first,
                     options, error);
    }
    /// Makes this clip a cooked copy of `source`, which may be this clip itself; see qk_clip_cook.
    Result cook(const Clip &source, const Skeleton &skeleton, float tolerance, float skin_distance,
                const qk_cook_options *options = nullptr, qk_cook_info *info = nullptr) {
        return adopt(qk_clip_cook, made, source.get(), skeleton.get(), tolerance, skin_distance,
                     options, info);
    }
    Result from_bytes(const void *bytes, size_t size, qk_error_info *error = nullptr) {
        return adopt(qk_clip_from_bytes, size, made, bytes, error);
    }
    /// Loads a cooked clip without copying it. Keep the bytes alive and unchanged for as long as
    /// the clip.
    Result from_bytes_in_place(const void *bytes, size_t size, qk_error_info *error = nullptr) {
        return adopt(qk_clip_from_bytes_in_place, size, made, bytes, error);
    }
    Result bytes(const void *&out, size_t &out_size) const {
        return qk_clip_bytes(&out, &out_size, get());
    }
    size_t size() const { return qk_clip_size(get()); }
    Result check_skeleton(const Skeleton &skeleton) const {
        return qk_clip_check_skeleton(get(), skeleton.get());
    }
    size_t joint_count() const { return qk_clip_joint_count(get()); }
    double start() const { return qk_clip_start(get()); }
    double duration() const { return qk_clip_duration(get()); }

    Result set_curves(detail::ListArgument<CurveTrack> tracks, qk_error_info *error = nullptr) {
        if (tracks.count == any_length) tracks.count = 1;
        qk_curve_track *const raw = new (std::nothrow) qk_curve_track[tracks.count];
        qk_status fault = raw ? QK_OK : QK_ERROR_OUT_OF_MEMORY;
        for (size_t i = 0; i < tracks.count && !fault; ++i) raw[i] = tracks.first[i].checked(fault);
        if (!fault) fault = qk_clip_set_curves(tracks.count, owned(), raw, error);
        delete[] raw;
        return fault;
    }
    size_t curve_count() const { return qk_clip_curve_count(get()); }
    Result set_markers(detail::ListArgument<qk_marker> markers, qk_error_info *error = nullptr) {
        return qk_clip_set_markers(markers.count, owned(), markers.first, error);
    }
    size_t marker_count() const { return qk_clip_marker_count(get()); }
    Result marker(qk_marker &out, size_t index) const { return qk_clip_marker(&out, get(), index); }
};

using Indices = View<qk_indices>;

/// Unsigned integers: a range of them, or one member of each of its objects.
template <class Range, class... Member>
Indices indices(Range &&range, Member... member) {
    auto objects = detail::strided(std::forward<Range>(range), member...);
    static_assert(std::is_unsigned_v<typename decltype(objects)::Item>, "indices are unsigned");
    return {qk_indices_of(objects.first, objects.stride, sizeof *objects.first), objects.count};
}

/// What each character plays.
using Playback = View<qk_playback>;

/// `clips` is an array or vector of the handles that Clip::get() returns. It is not copied, so it
/// must outlive the playback. `which` has each character's index into it; without `which`, all play
/// the first clip.
inline Playback playback(Span<const qk_clip *const> clips, Indices which, Floats times) {
    if (which.fault) times.fault = which.fault;
    detail::agree(times.count, which.count, times.fault);
    return {qk_playback_of(clips.first, clips.count, which.raw, times.raw), times.count,
            times.fault};
}

/// All characters play one clip, which must stay where it is for as long as the playback is used.
inline Playback playback(const Clip &clip, Floats times) { return playback(clip.as_list(), {}, times); }
/// One character plays a clip at `time`, a float or a double that must outlive the playback.
template <class Number, class = std::enable_if_t<std::is_floating_point_v<std::remove_reference_t<Number>>>>
Playback playback(const Clip &clip, Number &&time) {
    return playback(clip, Floats(floats(std::forward<Number>(time))));
}
template <class Time>
void playback(const Clip &&, Time &&) = delete;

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
    /// This layer with a mask in each row of `masks`, and for each character the index of its own.
    [[nodiscard]] Layer with_masks(FloatGrid masks, Indices which) const {
        Layer layer = *this;
        detail::Count count, joints{columns};
        layer.raw.masks = count.join(joints, masks, layer.fault);
        layer.raw.mask_count = count.value == any_length ? 1 : count.value;
        layer.raw.mask_indices = detail::joined(layer.rows, which, layer.fault);
        layer.columns = joints.value;
        return layer;
    }
    /// A layer cannot be sliced. To give a job its own characters, slice the layer's source and
    /// weights, and make a layer from those.
    void slice_rows(size_t, size_t) const = delete;

private:
    void finish(Floats weights, qk_layer_mode mode, Floats mask) {
        raw.size = sizeof raw;
        raw.mode = mode;
        raw.weights = detail::joined(rows, weights, fault);
        raw.mask = detail::joined(columns, mask, fault);
    }
};

/// An array or vector of layers. It is not copied, so it must outlive this span.
using Layers = Span<const Layer>;

namespace detail {

/// The layers of a call, as its parameter: an array, a vector, or a list in braces.
struct LayerList : ListArgument<Layer> {
    using ListArgument::ListArgument;
    LayerList(std::initializer_list<Layer> list) : ListArgument(list.begin(), list.size()) {}

    /// The first layer's C struct, from which C finds the others `sizeof(Layer)` bytes apart. Their
    /// sizes must agree with `rows` and `joints`.
    const qk_layer *join(detail::Count &rows, detail::Count &joints, qk_status &fault) const {
        for (size_t i = 0; first && i < count; ++i) rows.join(joints, first[i], fault);
        return first && count > 0 ? &first->raw : nullptr;
    }
};

}  // namespace detail

/// Rows of 3x4 or 4x4 matrices to write.
struct AffineGridMut : Grid<qk_matrix_grid_mut> {
    qk_matrix_shape shape = QK_MAT4;

    AffineGridMut() = default;
    template <int Rows>
    AffineGridMut(MatrixGridMut<Rows, 4> g)
        : Grid(g.raw, g.rows, g.columns, g.fault), shape(detail::shape_of<Rows, 4>()) {}

    [[nodiscard]] AffineGridMut slice_rows(size_t first, size_t count) const {
        AffineGridMut part = *this;
        static_cast<Grid &>(part) = Grid::slice_rows(first, count);
        return part;
    }
};

/// What Kernels::animate writes. Set only the fields that you need.
struct Outputs {
    PosesMut local, model;
    AffineGridMut matrices, skinning;
    std::optional<DualQuatGridMut> dual_quats = {};
};

/// The velocities that Kernels::sample writes. Set only the fields that you need.
struct Velocities {
    Vec3GridMut angular, linear, scale;

    /// The C struct, whose sizes must agree with `rows` and `joints`.
    qk_velocities join(detail::Count &rows, detail::Count &joints, qk_status &fault) const {
        return {sizeof(qk_velocities), rows.join(joints, angular, fault),
                rows.join(joints, linear, fault), rows.join(joints, scale, fault)};
    }
};

/// Where each character's limb should go; see qk_two_bone_goals.
/// All but the targets are optional.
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

/// Three joints of a skeleton and their goals; see qk_limb.
struct Limb {
    uint32_t joints[3] = {};
    TwoBoneGoals goals;
    float hinge[3] = {};
    bool keep_end_rotation = false;
    Quats end_rotations = {};
    bool relative_targets = false;
    bool relative_rotations = false;

    /// A leg whose foot moves by `offsets` and turns by `tilts`, from wherever the animation puts it.
    static Limb on_ground(uint32_t hip, uint32_t knee, uint32_t ankle, Vec3s offsets, Quats tilts) {
        return {{hip, knee, ankle}, {offsets}, {}, true, tilts, true, true};
    }

    /// The C struct, given the C form of the goals, which must outlive it.
    qk_limb with(const qk_two_bone_goals &raw_goals) const {
        return {sizeof(qk_limb),
                {joints[0], joints[1], joints[2]},
                {hinge[0], hinge[1], hinge[2]},
                keep_end_rotation,
                &raw_goals,
                end_rotations.raw,
                relative_targets,
                relative_rotations};
    }
    /// The C struct. It also fills `raw_goals`, which must outlive it, and checks that every view's
    /// length agrees with `rows`.
    qk_limb join(qk_two_bone_goals &raw_goals, detail::Count &rows, qk_status &fault) const {
        raw_goals = detail::joined(rows.value, goals.view(), fault);
        qk_limb raw = with(raw_goals);
        raw.end_rotations = detail::joined(rows.value, end_rotations, fault);
        return raw;
    }
};

/// An array or vector of limbs. It is not copied, so it must outlive this span.
using Limbs = Span<const Limb>;

/// The legs that a character stands on, and the pelvis that sinks to let them reach; see qk_legs.
struct Legs {
    uint32_t pelvis = 0;
    float up[3] = {};
    Limbs limbs = {};
    Floats max_drops = {};
    FloatsMut drops = {};
};

/// Inverse bind matrices, 3x4 or 4x4, and optionally the joint of each.
struct Skin : View<qk_skin> {
    Skin() = default;
    template <class Raw, int Rows>
    Skin(View<Raw, Rows, 4> inverse_binds, Indices joints = {}) {
        raw.size = sizeof raw;
        raw.inverse_binds = detail::joined(count, Matrices<Rows, 4>(inverse_binds), fault);
        raw.joints = detail::joined(count, joints, fault);
        raw.entry_count = static_cast<uint32_t>(count);
        if (raw.entry_count != count && !fault) fault = QK_ERROR_LENGTH_MISMATCH;
    }
};

/// Each character's world transform, and which joints to write; see qk_kinematics_options.
struct KinematicsOptions {
    Transforms roots = {};
    std::optional<size_t> subtree = {};

    /// The C struct, with the length of the roots.
    View<qk_kinematics_options> view() const {
        return {
            {sizeof(qk_kinematics_options), subtree.has_value(), subtree.value_or(0), roots.raw},
            roots.count,
            roots.fault};
    }
};

/// The options of each stage of a frame; see qk_animate_options. Set only the fields that you need.
struct AnimateOptions {
    const qk_blend_options *blend = nullptr;
    Limbs limbs = {};
    KinematicsOptions kinematics = {};
    Skin skin = {};
    /// Level of detail: for each character, how many of the first joints to animate.
    Indices joint_counts = {};
    Transitions transitions = {};
    Aims aims = {};
    std::optional<Legs> legs = {};
};

/// The options of Kernels::blend_curves; see qk_curve_options. Set only the fields that you need.
struct CurveOptions {
    const qk_blend_options *blend = nullptr;
    Floats rest = {};
    Indices joints = {};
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
