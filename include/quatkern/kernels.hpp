// The operations. Include quatkern.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_KERNELS_HPP
#define QUATKERN_KERNELS_HPP

#include "frame.hpp"
#include "locomotion.hpp"
#include "models.hpp"
#include "plain_pointers.hpp"
#include "retarget.hpp"
#include "skin.hpp"

namespace qk {

/// A choice of back end, whose methods are the operations.
class Kernels {
    using Count = detail::Count;
    qk_backend backend_;

    template <class Function, class... Arguments>
    Status call(Function function, const Arguments &...arguments) const {
        return detail::call(function, backend_, arguments...);
    }
    /// A call whose views all have one length.
    template <class Function, class... Arguments>
    Status each(Function function, const Arguments &...arguments) const {
        Count count;
        return call(function, count, count(arguments)...);
    }

public:
    constexpr explicit Kernels(qk_backend backend = QK_FASTEST) : backend_(backend) {}
    constexpr qk_backend backend() const { return backend_; }
    /// The instructions in use on this CPU.
    const char *name() const { return qk_backend_name(backend_); }

    // Most methods follow from their Rust signatures. One that is declared below is left out.
#include "generated/methods.inc"

    // Copies

    Status copy(QuatsMut out, Quats input) const { return each(qk_copy_quats, out, input); }
    Status copy(Vec3sMut out, Vec3s input) const { return each(qk_copy_vec3s, out, input); }
    Status copy(FloatsMut out, Floats input) const { return each(qk_copy_floats, out, input); }
    template <int Rows, int Columns>
    Status copy(MatricesMut<Rows, Columns> out,
                typename detail::Undeduced<Matrices<Rows, Columns>>::Type input) const {
        return each(qk_copy_matrices, out, input, detail::shape_of<Rows, Columns>());
    }

    // The average of one set, or of a stream

    Status mean(float (&out_xyzw)[4], Quats q, const Numbers &weights = {},
                qk_mean_info *info = nullptr) const {
        return each(qk_mean, +out_xyzw, q, weights, info);
    }
    Status accumulate(qk_mean_accumulator &accumulator, Quats q,
                      const Numbers &weights = {}) const {
        return each(qk_accumulate, &accumulator, q, weights);
    }
    Status accumulated_mean(float (&out_xyzw)[4], const qk_mean_accumulator &accumulator,
                            qk_mean_info *info = nullptr) const {
        return call(qk_accumulated_mean, +out_xyzw, &accumulator, info);
    }
    Status average(float (&out_xyzw)[4], Quats q, const Numbers &weights = {},
                   const qk_average_options *options = nullptr,
                   qk_average_info *info = nullptr) const {
        return each(qk_average, +out_xyzw, q, weights, options, info);
    }
    Status average_angle(float &out_angle, const Numbers &angles, const Numbers &weights,
                         float smoothing, qk_average_info *info = nullptr) const {
        return each(qk_average_angle, &out_angle, angles, weights, smoothing, info);
    }
    Status hemispherize(QuatsMut out, float *mean_xyzw, Quats q, const Numbers &weights = {},
                        qk_mean_info *info = nullptr) const {
        return each(qk_hemispherize, out, mean_xyzw, q, weights, info);
    }

    // Fits of one set, and integrating a track

    Status fit_rotation(float (&out_xyzw)[4], Vec3s from, Vec3s to, const Numbers &weights = {},
                        qk_mean_info *info = nullptr) const {
        return each(qk_fit_rotation, +out_xyzw, from, to, weights, info);
    }
    Status fit_transform(TransformsMut out, Vec3s from, Vec3s to, const Numbers &weights = {},
                         qk_fit_kind kind = QK_FIT_RIGID, qk_fit_info *info = nullptr) const {
        Count count, one{1};
        return call(qk_fit_transform, count, one(out), count(from), count(to), count(weights), kind,
                    info);
    }
    Status integrate_track(QuatsMut out, Quats start, Vec3s velocities, const Numbers &durations,
                           qk_frame frame) const {
        Count count, one{1};
        return call(qk_integrate_track, count, count(out), one(start), count(velocities),
                    count(durations), frame);
    }

    // Poses, clips and layers. Layers come as an array, a vector or in braces.

    Status posture_distances(FloatsMut out, Quats one, QuatGrid many, Floats weights = {}) const {
        Count rows, joints;
        return call(qk_posture_distances, rows, joints, rows(out), joints(one), rows(joints, many),
                    joints(weights));
    }
    Status encode_postures(FloatGridMut out, const Eigenpostures &postures, QuatGrid poses) const {
        Count rows, joints{postures ? postures.joint_count() : any_length}, components;
        return call(qk_encode_postures, rows, joints, components, rows(components, out),
                    postures.get(), rows(joints, poses));
    }
    Status sample(PosesMut out, const Velocities &velocities, Playback playback, Scratch scratch,
                  qk_error_info *error = nullptr) const {
        Count rows, joints;
        const qk_velocities rates = velocities.join(rows, joints, playback.fault);
        const bool wanted =
            rates.angular.row.lanes || rates.linear.row.lanes || rates.scale.row.lanes;
        return call(qk_sample, rows, joints, rows(joints, out), wanted ? &rates : nullptr,
                    rows(playback), scratch.memory, scratch.size, error);
    }
    Status blend(PosesMut out, const Skeleton &skeleton, detail::LayerList layers, Scratch scratch,
                 const qk_blend_options *options = nullptr, qk_error_info *error = nullptr) const {
        Count rows, joints = skeleton.joints();
        return detail::with_layers(layers, rows, joints, [&](const qk_layer *raw) {
            return call(qk_blend, rows, layers.count, rows(joints, out), skeleton.get(), raw,
                        options, scratch.memory, scratch.size, error);
        });
    }
    Status sample_curves(FloatGridMut out, Playback playback, qk_error_info *error = nullptr) const {
        Count rows, curves;
        return call(qk_sample_curves, rows, curves, rows(curves, out), rows(playback), error);
    }
    Status blend_curves(FloatGridMut out, const Skeleton &skeleton, detail::LayerList layers, Scratch scratch,
                        const CurveOptions &options = {}, qk_error_info *error = nullptr) const {
        Count rows, curves, joints = skeleton.joints();
        const qk_curve_options raw{sizeof raw, options.blend,
                                   detail::joined(curves.value, options.rest, out.fault),
                                   detail::joined(curves.value, options.joints, out.fault)};
        return detail::with_layers(layers, rows, joints, [&](const qk_layer *raw_layers) {
            return call(qk_blend_curves, rows, curves, layers.count, rows(curves, out),
                        skeleton.get(), raw_layers, &raw, scratch.memory, scratch.size, error);
        });
    }
    /// `count` gets the number of those that were written to `out`.
    Status passed_markers(Span<qk_passed_marker> out, size_t &count, Playback from, Floats to,
                          qk_error_info *error = nullptr) const {
        Count rows;
        return call(qk_passed_markers, rows, out.count, out.first, &count, rows(from), rows(to), error);
    }
    Status animate(const Outputs &out, const Skeleton &skeleton, detail::LayerList layers, Scratch scratch,
                   const AnimateOptions &options = detail::no_stages, qk_error_info *error = nullptr) const {
        return detail::with_frame(out, skeleton, layers, options, [&](const Count &rows, auto... frame) {
            return call(qk_animate, rows, layers.count, frame..., scratch.memory, scratch.size, error);
        });
    }
    Status animate_range(const Crowd &crowd, size_t first, size_t count, Scratch scratch,
                         qk_error_info *error = nullptr) const {
        return qk_animate_range(backend_, crowd.get(), first, count, scratch.memory, scratch.size, error);
    }
    template <class Raw, int Rows>
    Status skinning_matrices(AffineGridMut out, Grid<Raw, Rows, 4> model, const Skin &skin,
                             Scratch scratch, qk_error_info *error = nullptr) const {
        Count rows, joints, entries;
        return call(qk_skinning_matrices, rows, joints, rows(entries, out), out.shape,
                    rows(joints, Grid<qk_matrix_grid, Rows, 4>(model)),
                    entries(detail::by_pointer(skin)), scratch.memory, scratch.size, error);
    }
    template <class Raw, int Rows>
    Status skinning_dual_quats(const DualQuatGridMut &out, Grid<Raw, Rows, 4> model,
                               const Skin &skin, Scratch scratch,
                               qk_error_info *error = nullptr) const {
        Count rows, joints, entries;
        return call(qk_skinning_dual_quats, rows, joints, rows(entries, out.grid()),
                    rows(joints, Grid<qk_matrix_grid, Rows, 4>(model)),
                    entries(detail::by_pointer(skin)), scratch.memory, scratch.size, error);
    }
    template <class Raw, int Rows>
    Status skin_vertices(const VerticesMut &out, const Vertices &mesh, Influences influences,
                         View<Raw, Rows, 4> palette, qk_skinning_method method, Scratch scratch,
                         qk_error_info *error = nullptr) const {
        Count vertices, entries{palette.count == any_length ? 1 : palette.count};
        return call(qk_skin_vertices, vertices, entries, vertices(detail::by_pointer(out.view())),
                    vertices(detail::by_pointer(mesh.view())), vertices(influences),
                    entries(Matrices<Rows, 4>(palette)), method, scratch.memory, scratch.size, error);
    }

    template <class Raw, int Rows>
    Status decompose(PosesMut out, FloatGridMut shear, Grid<Raw, Rows, 4> matrices) const {
        Count rows, joints;
        return call(qk_decompose, rows, joints, rows(joints, out), rows(joints, shear),
                    rows(joints, Grid<qk_matrix_grid, Rows, 4>(matrices)));
    }

    // Transitions

    Status start_transitions(FloatGridMut states, const MovingPoses &from, const MovingPoses &to,
                             Indices characters = {}, qk_error_info *error = nullptr) const {
        Count all, some, joints;
        Count &rows = characters.raw.bytes ? some : all;
        qk_status fault = QK_OK;
        const qk_moving_poses old = from.join(rows, joints, fault), next = to.join(rows, joints, fault);
        if (joints.value == any_length) joints.value = 1;
        const auto raw = detail::joined_states(all, joints, states, fault);
        const qk_indices which = detail::joined(some.value, characters, fault);
        if (some.value == any_length) some.value = 1;
        return fault ? fault : call(qk_start_transitions, all, rows, joints, raw, &old, &next, which, error);
    }
    Status apply_transitions(PosesMut poses, const Velocities &velocities,
                             const Transitions &transitions, qk_error_info *error = nullptr) const {
        Count rows, joints;
        qk_status fault = QK_OK;
        const qk_poses_mut out = rows.join(joints, poses, fault);
        const qk_velocities rates = velocities.join(rows, joints, fault);
        const qk_transitions raw = transitions.join(rows, joints, fault);
        return fault ? fault : call(qk_apply_transitions, rows, joints, out, &rates, &raw, error);
    }

    // Locomotion

    Status locomotion_weights(Mixes out, const ClipSpace &space, FloatGrid queries) const {
        Count rows, dimensions{space ? space.dimension_count() : any_length};
        return call(qk_locomotion_weights, rows, rows(out), space.get(), rows(dimensions, queries));
    }
    Status advance_phases(FloatsMut phases, Mixes mixes, const Cycles &cycles, const Numbers &elapsed,
                          qk_error_info *error = nullptr) const {
        return each(qk_advance_phases, phases, mixes, cycles.get(), elapsed, error);
    }
    /// `count` gets the number of those that were written to `out`.
    Status passed_footfalls(Span<qk_passed_marker> out, size_t &count, const Cycles &cycles, Mixes mixes,
                            qk_error_info *error = nullptr) const {
        Count rows;
        return call(qk_passed_footfalls, rows, out.count, out.first, &count, cycles.get(), rows(mixes), error);
    }
    Status blend_root_motion(TransformsMut out, detail::ListArgument<const qk_clip *> clips, Mixes mixes,
                             qk_error_info *error = nullptr) const {
        Count rows;
        return call(qk_blend_root_motion, rows, clips.count, rows(out), clips.first, rows(mixes), error);
    }

    // Inverse kinematics

    Status two_bone_turns(QuatsMut out_upper, QuatsMut out_lower, Vec3s starts, Vec3s middles,
                          Vec3s ends, Vec3s hinges, const TwoBoneGoals &goals) const {
        return each(qk_two_bone_turns, out_upper, out_lower, starts, middles, ends, hinges,
                    detail::by_pointer(goals.view()));
    }
    Status two_bone_ik(PosesMut local, const Skeleton &skeleton, const Limb &limb,
                       Transforms roots = {}, qk_error_info *error = nullptr) const {
        Count rows, joints = skeleton.joints();
        const auto all = limb.goals.view();
        const qk_limb raw = limb.with(all.raw);
        return call(qk_two_bone_ik, rows, rows(joints, local), skeleton.get(),
                    rows(View(&raw, all.count, all.fault)), rows(roots), error);
    }
    Status solve_chain(QuatGridMut out, FloatsMut residual, FloatsMut angle_residual,
                       const Chain &chain, Poses poses, Vec3s goals, Quats goal_orientations = {},
                       const qk_chain_options *options = nullptr) const {
        Count rows, joints;
        return call(qk_solve_chain, rows, joints, rows(joints, out), rows(residual),
                    rows(angle_residual), chain.get(), rows(joints, poses), rows(goals),
                    rows(goal_orientations), options);
    }
    Status solve_expressive(QuatGridMut out, FloatsMut residual, FloatsMut angle_residual,
                            const Chain &chain, Poses poses, Vec3s goals, Quats goal_orientations,
                            const qk_chain_options *options,
                            const qk_expressive_options *expressive) const {
        Count rows, joints;
        return call(qk_solve_expressive, rows, joints, rows(joints, out), rows(residual),
                    rows(angle_residual), chain.get(), rows(joints, poses), rows(goals),
                    rows(goal_orientations), options, expressive);
    }
};

inline Status merge(qk_mean_accumulator &accumulator, const qk_mean_accumulator &other) {
    return qk_mean_accumulator_merge(&accumulator, &other);
}

}  // namespace qk

#endif
