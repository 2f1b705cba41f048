// The class that has every operation. Include quatkern.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_ANIMATION_HPP
#define QUATKERN_ANIMATION_HPP

#include "frame.hpp"
#include "kernels.hpp"
#include "locomotion.hpp"
#include "models.hpp"
#include "retarget.hpp"
#include "skin.hpp"

namespace qk {

/// A choice of back end, whose methods are the kernels and the animation calls.
class Kernels : public CoreKernels {
public:
    constexpr explicit Kernels(qk_backend backend = QK_FASTEST) : CoreKernels(backend) {}

    // Most methods are generated from their Rust signatures. The generator skips those below.
#include "generated/animation_methods.inc"

    // Poses, clips and layers. Layers come as an array, a vector or in braces.

    Result posture_distances(FloatsMut out, Quats one, QuatGrid many, Floats weights = {}) const {
        Count rows, joints;
        return call(qk_posture_distances, rows, joints, rows(out), joints(one), rows(joints, many),
                    joints(weights));
    }
    Result encode_postures(FloatGridMut out, const Eigenpostures &postures, QuatGrid poses) const {
        Count rows, joints = detail::joints_of(postures), components;
        return call(qk_encode_postures, rows, joints, components, rows(components, out),
                    postures.get(), rows(joints, poses));
    }
    Result sample(PosesMut out, const Velocities &velocities, Playback playback, Scratch scratch,
                  qk_error_info *error = nullptr) const {
        Count rows, joints;
        const qk_velocities rates = velocities.join(rows, joints, playback.fault);
        const bool wanted =
            rates.angular.row.lanes || rates.linear.row.lanes || rates.scale.row.lanes;
        return call(qk_sample, rows, joints, rows(joints, out), wanted ? &rates : nullptr,
                    rows(playback), scratch.memory, scratch.size, error);
    }
    Result blend(PosesMut out, const Skeleton &skeleton, detail::LayerList layers, Scratch scratch,
                 const qk_blend_options *options = nullptr, qk_error_info *error = nullptr) const {
        Outputs local;
        local.local = out;
        return animate(local, skeleton, layers, scratch, AnimateOptions{options}, error);
    }
    Result sample_curves(FloatGridMut out, Playback playback, qk_error_info *error = nullptr) const {
        Count rows, curves;
        return call(qk_sample_curves, rows, curves, rows(curves, out), rows(playback), error);
    }
    Result blend_curves(FloatGridMut out, const Skeleton &skeleton, detail::LayerList layers, Scratch scratch,
                        const CurveOptions &options = {}, qk_error_info *error = nullptr) const {
        Count rows, curves, joints = detail::joints_of(skeleton);
        const qk_curve_options raw{sizeof raw, options.blend,
                                   detail::joined(curves.value, options.rest, out.fault),
                                   detail::joined(curves.value, options.joints, out.fault),
                                   sizeof(Layer)};
        const qk_layer *first_layer = layers.join(rows, joints, out.fault);
        return call(qk_blend_curves, rows, curves, layers.count, rows(curves, out), skeleton.get(),
                    first_layer, &raw, scratch.memory, scratch.size, error);
    }
    /// `count` gets the number of entries that were written to `out`.
    Result passed_markers(Span<qk_passed_marker> out, size_t &count, Playback from, Floats to,
                          qk_error_info *error = nullptr) const {
        Count rows;
        return call(qk_passed_markers, rows, out.count, out.first, &count, rows(from), rows(to), error);
    }
    Result animate(const Outputs &out, const Skeleton &skeleton, detail::LayerList layers, Scratch scratch,
                   const AnimateOptions &options = detail::no_stages, qk_error_info *error = nullptr) const {
        return detail::with_frame(out, skeleton, layers, options, [&](const Count &rows, auto... frame) {
            return call(qk_animate, rows, layers.count, frame..., scratch.memory, scratch.size, error);
        });
    }
    Result animate_range(const Crowd &crowd, size_t first, size_t count, Scratch scratch,
                         qk_error_info *error = nullptr) const {
        return qk_animate_range(backend_, crowd.get(), first, count, scratch.memory, scratch.size, error);
    }
    template <class Raw, int Rows>
    Result skinning_matrices(AffineGridMut out, Grid<Raw, Rows, 4> model, const Skin &skin,
                             Scratch scratch, qk_error_info *error = nullptr) const {
        Count rows, joints, entries;
        return call(qk_skinning_matrices, rows, joints, rows(entries, out), out.shape,
                    rows(joints, Grid<qk_matrix_grid, Rows, 4>(model)),
                    entries(detail::by_pointer(skin)), scratch.memory, scratch.size, error);
    }
    template <class Raw, int Rows>
    Result skinning_dual_quats(const DualQuatGridMut &out, Grid<Raw, Rows, 4> model,
                               const Skin &skin, Scratch scratch,
                               qk_error_info *error = nullptr) const {
        Count rows, joints, entries;
        return call(qk_skinning_dual_quats, rows, joints, rows(entries, out.grid()),
                    rows(joints, Grid<qk_matrix_grid, Rows, 4>(model)),
                    entries(detail::by_pointer(skin)), scratch.memory, scratch.size, error);
    }
    template <class Raw, int Rows>
    Result skin_mesh(const VerticesMut &out, const PreparedMesh &mesh, size_t first,
                     View<Raw, Rows, 4> palette, qk_skinning_method method, Scratch scratch,
                     qk_error_info *error = nullptr) const {
        Count vertices, entries{palette.count == any_length ? mesh.entry_count() : palette.count};
        return call(qk_skin_mesh, vertices, entries, vertices(detail::by_pointer(out.view())),
                    mesh.get(), first, entries(Matrices<Rows, 4>(palette)), method, scratch.memory,
                    scratch.size, error);
    }
    template <class Raw, int Rows>
    Result skin_vertices(const VerticesMut &out, const Vertices &mesh, Influences influences,
                         View<Raw, Rows, 4> palette, qk_skinning_method method, Scratch scratch,
                         qk_error_info *error = nullptr) const {
        Count vertices, entries{palette.count == any_length ? 1 : palette.count};
        return call(qk_skin_vertices, vertices, entries, vertices(detail::by_pointer(out.view())),
                    vertices(detail::by_pointer(mesh.view())), vertices(influences),
                    entries(Matrices<Rows, 4>(palette)), method, scratch.memory, scratch.size, error);
    }

    template <class Raw, int Rows>
    Result decompose(PosesMut out, FloatGridMut shear, Grid<Raw, Rows, 4> matrices) const {
        Count rows, joints;
        return call(qk_decompose, rows, joints, rows(joints, out), rows(joints, shear),
                    rows(joints, Grid<qk_matrix_grid, Rows, 4>(matrices)));
    }

    // Transitions

    Result start_transitions(FloatGridMut states, const MovingPoses &from, const MovingPoses &to,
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
    Result apply_transitions(PosesMut poses, const Velocities &velocities,
                             const Transitions &transitions, qk_error_info *error = nullptr) const {
        Count rows, joints;
        qk_status fault = QK_OK;
        const qk_poses_mut out = rows.join(joints, poses, fault);
        const qk_velocities rates = velocities.join(rows, joints, fault);
        const qk_transitions raw = transitions.join(rows, joints, fault);
        return fault ? fault : call(qk_apply_transitions, rows, joints, out, &rates, &raw, error);
    }

    // Locomotion

    Result locomotion_weights(Mixes out, const ClipSpace &space, FloatGrid queries) const {
        Count rows, dimensions{space ? space.dimension_count() : any_length};
        return call(qk_locomotion_weights, rows, rows(out), space.get(), rows(dimensions, queries));
    }
    Result advance_phases(FloatsMut phases, Mixes mixes, const Cycles &cycles, const Numbers &elapsed,
                          qk_error_info *error = nullptr) const {
        return each(qk_advance_phases, phases, mixes, cycles.get(), elapsed, error);
    }
    /// `count` gets the number of entries that were written to `out`.
    Result passed_footfalls(Span<qk_passed_marker> out, size_t &count, const Cycles &cycles, Mixes mixes,
                            qk_error_info *error = nullptr) const {
        Count rows;
        return call(qk_passed_footfalls, rows, out.count, out.first, &count, cycles.get(), rows(mixes), error);
    }
    Result blend_root_motion(TransformsMut out, detail::ListArgument<const qk_clip *> clips, Mixes mixes,
                             qk_error_info *error = nullptr) const {
        Count rows;
        return call(qk_blend_root_motion, rows, clips.count, rows(out), clips.first, rows(mixes), error);
    }

    // Inverse kinematics

    Result two_bone_turns(QuatsMut out_upper, QuatsMut out_lower, Vec3s starts, Vec3s middles,
                          Vec3s ends, Vec3s hinges, const TwoBoneGoals &goals) const {
        return each(qk_two_bone_turns, out_upper, out_lower, starts, middles, ends, hinges,
                    detail::by_pointer(goals.view()));
    }
    Result two_bone_ik(PosesMut local, const Skeleton &skeleton, const Limb &limb,
                       Transforms roots = {}, qk_error_info *error = nullptr) const {
        Count rows, joints = detail::joints_of(skeleton);
        qk_two_bone_goals goals;
        const qk_limb raw = limb.join(goals, rows, local.fault);
        return call(qk_two_bone_ik, rows, rows(joints, local), skeleton.get(), &raw, rows(roots), error);
    }
    Result plant_feet(PosesMut local, const Skeleton &skeleton, const Legs &legs,
                      Transforms roots = {}, qk_error_info *error = nullptr) const {
        Count rows, joints = detail::joints_of(skeleton);
        return detail::with_legs(&legs, rows, [&](const qk_legs *raw) {
            return call(qk_plant_feet, rows, rows(joints, local), skeleton.get(), raw, rows(roots), error);
        });
    }
    Result solve_chain(QuatGridMut out, FloatsMut residual, FloatsMut angle_residual,
                       const Chain &chain, Poses poses, Vec3s goals, Quats goal_orientations = {},
                       const qk_chain_options *options = nullptr) const {
        Count rows, joints;
        return call(qk_solve_chain, rows, joints, rows(joints, out), rows(residual),
                    rows(angle_residual), chain.get(), rows(joints, poses), rows(goals),
                    rows(goal_orientations), options);
    }
    Result solve_expressive(QuatGridMut out, FloatsMut residual, FloatsMut angle_residual,
                            const Chain &chain, Poses poses, Vec3s goals, Quats goal_orientations,
                            const qk_chain_options *options,
                            const qk_expressive_options *expressive) const {
        Count rows, joints;
        return call(qk_solve_expressive, rows, joints, rows(joints, out), rows(residual),
                    rows(angle_residual), chain.get(), rows(joints, poses), rows(goals),
                    rows(goal_orientations), options, expressive);
    }
};

}  // namespace qk

#endif
