// The operations. Include quatkern.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_KERNELS_HPP
#define QUATKERN_KERNELS_HPP

#include "models.hpp"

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
    /// A call whose grids all have one size.
    template <class Function, class... Arguments>
    Status each_pose(Function function, const Arguments &...arguments) const {
        Count rows, joints;
        return call(function, rows, joints, rows(joints, arguments)...);
    }
    /// A call that changes the space of poses.
    template <class Function, class... Out>
    Status stage(Function function, const Skeleton &skeleton, Poses poses, Scratch scratch,
                 const KinematicsOptions &options, const Out &...out) const {
        Count rows, joints = skeleton.joints();
        const auto all = options.view();
        return call(function, rows, rows(joints, out)..., skeleton.get(), rows(joints, poses),
                    rows(View(&all.raw, all.count, all.fault)), scratch.memory, scratch.size);
    }

public:
    constexpr explicit Kernels(qk_backend backend = QK_FASTEST) : backend_(backend) {}
    constexpr qk_backend backend() const { return backend_; }
    /// The instructions in use on this CPU.
    const char *name() const { return qk_backend_name(backend_); }

    // Algebra

    Status mul(QuatsMut out, Quats a, Quats b) const { return each(qk_mul, out, a, b); }
    Status conjugate_mul(QuatsMut out, Quats a, Quats b) const {
        return each(qk_conjugate_mul, out, a, b);
    }
    Status mul_conjugate(QuatsMut out, Quats a, Quats b) const {
        return each(qk_mul_conjugate, out, a, b);
    }
    Status conjugate(QuatsMut out, Quats q) const { return each(qk_conjugate, out, q); }
    Status inverse(QuatsMut out, Quats q) const { return each(qk_inverse, out, q); }
    Status dot(FloatsMut out, Quats a, Quats b) const { return each(qk_dot, out, a, b); }
    Status normalize(QuatsMut out, Quats q) const { return each(qk_normalize, out, q); }
    Status normalize_near_unit(QuatsMut out, Quats q) const {
        return each(qk_normalize_near_unit, out, q);
    }
    Status normalize_blow(QuatsMut out, Quats q) const { return each(qk_normalize_blow, out, q); }
    Status rotate(Vec3sMut out, Quats q, Vec3s v) const { return each(qk_rotate, out, q, v); }
    Status make_positive(QuatsMut out, Quats q) const { return each(qk_make_positive, out, q); }
    Status align(QuatsMut out, Quats q, Quats reference) const {
        return each(qk_align, out, q, reference);
    }

    // Angles and directions

    Status angle_between(FloatsMut out, Quats a, Quats b) const {
        return each(qk_angle_between, out, a, b);
    }
    Status chordal_distance(FloatsMut out, Quats a, Quats b) const {
        return each(qk_chordal_distance, out, a, b);
    }
    Status sine_distance(FloatsMut out, Quats a, Quats b) const {
        return each(qk_sine_distance, out, a, b);
    }
    Status rotation_between(QuatsMut out, Vec3s from, Vec3s to) const {
        return each(qk_rotation_between, out, from, to);
    }
    Status rotate_towards(QuatsMut out, Quats a, Quats b, const Numbers &max_angle) const {
        return each(qk_rotate_towards, out, a, b, max_angle);
    }
    Status swing_twist(QuatsMut swing, QuatsMut twist, Quats q, Vec3s axis) const {
        return each(qk_swing_twist, swing, twist, q, axis);
    }

    // Exponentials and angular velocity

    Status sinc(FloatsMut out, const Numbers &x) const { return each(qk_sinc, out, x); }
    Status exp(QuatsMut out, Vec3s half_angle) const { return each(qk_exp, out, half_angle); }
    Status log(Vec3sMut out, Quats q) const { return each(qk_log, out, q); }
    Status log_between(Vec3sMut out, Quats a, Quats b) const {
        return each(qk_log_between, out, a, b);
    }
    Status pow(QuatsMut out, Quats q, const Numbers &exponent) const {
        return each(qk_pow, out, q, exponent);
    }
    Status from_rotation_vector(QuatsMut out, Vec3s v) const {
        return each(qk_from_rotation_vector, out, v);
    }
    Status to_rotation_vector(Vec3sMut out, Quats q) const {
        return each(qk_to_rotation_vector, out, q);
    }
    Status angular_velocity(Vec3sMut out, Quats a, Quats b, const Numbers &duration,
                            qk_frame frame) const {
        return each(qk_angular_velocity, out, a, b, duration, frame);
    }
    Status integrate(QuatsMut out, Quats q, Vec3s velocity, const Numbers &duration,
                     qk_frame frame) const {
        return each(qk_integrate, out, q, velocity, duration, frame);
    }
    Status integrate_cheap(QuatsMut out, Quats q, Vec3s velocity, const Numbers &duration,
                           qk_frame frame) const {
        return each(qk_integrate_cheap, out, q, velocity, duration, frame);
    }

    // Interpolation

    Status slerp(QuatsMut out, Quats a, Quats b, const Numbers &t) const {
        return each(qk_slerp, out, a, b, t);
    }
    Status nlerp(QuatsMut out, Quats a, Quats b, const Numbers &t) const {
        return each(qk_nlerp, out, a, b, t);
    }
    Status nlerp_blow(QuatsMut out, Quats a, Quats b, const Numbers &t) const {
        return each(qk_nlerp_blow, out, a, b, t);
    }
    Status nlerp_corrected(QuatsMut out, Quats a, Quats b, const Numbers &t,
                           qk_speed_correction correction) const {
        return each(qk_nlerp_corrected, out, a, b, t, correction);
    }

    // Conversions

    Status to_matrix(MatricesMut<3, 3> out, Quats q) const { return each(qk_to_matrix, out, q); }
    Status from_matrix(QuatsMut out, Matrices<3, 3> m) const {
        return each(qk_from_matrix, out, m);
    }
    Status from_euler(QuatsMut out, Vec3s angles, qk_euler_order order, qk_frame frame) const {
        return each(qk_from_euler, out, angles, order, frame);
    }
    Status to_euler(Vec3sMut angles, Quats q, qk_euler_order order, qk_frame frame) const {
        return each(qk_to_euler, angles, q, order, frame);
    }
    Status copy(QuatsMut out, Quats input) const { return each(qk_copy_quats, out, input); }
    Status copy(Vec3sMut out, Vec3s input) const { return each(qk_copy_vec3s, out, input); }
    Status copy(FloatsMut out, Floats input) const { return each(qk_copy_floats, out, input); }
    template <int Rows, int Columns>
    Status copy(MatricesMut<Rows, Columns> out,
                typename detail::Undeduced<Matrices<Rows, Columns>>::Type input) const {
        return each(qk_copy_matrices, out, input, detail::shape_of<Rows, Columns>());
    }

    // The eigenvector mean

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
    Status mean_poses(QuatsMut out, FloatsMut doubt, QuatGrid poses, FloatGrid weights = {}) const {
        Count pose_count, joint_count;
        return call(qk_mean_poses, pose_count, joint_count, joint_count(out), joint_count(doubt),
                    pose_count(joint_count, poses), pose_count(joint_count, weights));
    }
    Status add_outer_product(MatricesMut<4, 4> out, Matrices<4, 4> sums, Quats q,
                             const Numbers &weights = {}) const {
        return each(qk_add_outer_product, out, sums, q, weights);
    }
    Status eigenvector(QuatsMut out, FloatsMut doubt, Matrices<4, 4> matrices,
                       const qk_squaring_options *options = nullptr) const {
        return each(qk_eigenvector, out, doubt, matrices, options);
    }
    Status power_iteration(QuatsMut out, FloatsMut residual, Matrices<4, 4> matrices, Quats start,
                           const qk_power_options *options = nullptr) const {
        return each(qk_power_iteration, out, residual, matrices, start, options);
    }

    // Averages

    Status average(float (&out_xyzw)[4], Quats q, const Numbers &weights = {},
                   const qk_average_options *options = nullptr,
                   qk_average_info *info = nullptr) const {
        return each(qk_average, +out_xyzw, q, weights, options, info);
    }
    Status average_poses(QuatsMut out, FloatsMut doubt, QuatGrid poses, FloatGrid weights = {},
                         const qk_average_options *options = nullptr) const {
        Count pose_count, joint_count;
        return call(qk_average_poses, pose_count, joint_count, joint_count(out), joint_count(doubt),
                    pose_count(joint_count, poses), pose_count(joint_count, weights), options);
    }
    Status slime_poses_from_logs(QuatsMut out, Vec3Grid logs, FloatGrid weights,
                                 Quats reference) const {
        Count pose_count, joint_count;
        return call(qk_slime_poses_from_logs, pose_count, joint_count, joint_count(out),
                    pose_count(joint_count, logs), pose_count(joint_count, weights),
                    joint_count(reference));
    }
    Status average_angle(float &out_angle, const Numbers &angles, const Numbers &weights,
                         float smoothing, qk_average_info *info = nullptr) const {
        return each(qk_average_angle, &out_angle, angles, weights, smoothing, info);
    }
    Status average_angle_poses(FloatsMut out, FloatsMut doubt, FloatGrid angles, FloatGrid weights,
                               float smoothing) const {
        Count pose_count, joint_count;
        return call(qk_average_angle_poses, pose_count, joint_count, joint_count(out),
                    joint_count(doubt), pose_count(joint_count, angles),
                    pose_count(joint_count, weights), smoothing);
    }
    Status hemispherize(QuatsMut out, float *mean_xyzw, Quats q, const Numbers &weights = {},
                        qk_mean_info *info = nullptr) const {
        return each(qk_hemispherize, out, mean_xyzw, q, weights, info);
    }
    Status unroll(QuatsMut out, Quats track) const { return each(qk_unroll, out, track); }
    Status unroll_poses(QuatGridMut out, QuatGrid poses) const {
        return each_pose(qk_unroll_poses, out, poses);
    }

    // Splines

    Status catmull_rom(QuatsMut out, Vec3sMut velocity, Quats q0, Quats q1, Quats q2, Quats q3,
                       const Numbers &t) const {
        return each(qk_catmull_rom, out, velocity, q0, q1, q2, q3, t);
    }
    Status catmull_rom_timed(QuatsMut out, Vec3sMut velocity, Quats q0, Quats q1, Quats q2,
                             Quats q3, const Numbers &t, const Numbers &before,
                             const Numbers &duration, const Numbers &after,
                             qk_spline_form form) const {
        return each(qk_catmull_rom_timed, out, velocity, q0, q1, q2, q3, t, before, duration, after,
                    form);
    }
    Status hermite(QuatsMut out, Vec3sMut velocity, Quats a, Quats b, Vec3s velocity_a,
                   Vec3s velocity_b, const Numbers &t, const Numbers &duration,
                   qk_spline_form form) const {
        return each(qk_hermite, out, velocity, a, b, velocity_a, velocity_b, t, duration, form);
    }
    Status gltf_cubic(QuatsMut out, Vec3sMut velocity, Quats a, Quats b, Quats tangent_a,
                      Quats tangent_b, const Numbers &t, const Numbers &duration) const {
        return each(qk_gltf_cubic, out, velocity, a, b, tangent_a, tangent_b, t, duration);
    }
    Status squad_control(QuatsMut out, Quats previous, Quats key, Quats next) const {
        return each(qk_squad_control, out, previous, key, next);
    }
    Status squad(QuatsMut out, Quats a, Quats b, Quats control_a, Quats control_b,
                 const Numbers &t) const {
        return each(qk_squad, out, a, b, control_a, control_b, t);
    }
    Status catmull_rom_vectors(Vec3sMut out, Vec3sMut velocity, Vec3s p0, Vec3s p1, Vec3s p2,
                               Vec3s p3, const Numbers &t, qk_vector_space space) const {
        return each(qk_catmull_rom_vectors, out, velocity, p0, p1, p2, p3, t, space);
    }
    Status catmull_rom_vectors_timed(Vec3sMut out, Vec3sMut velocity, Vec3s p0, Vec3s p1, Vec3s p2,
                                     Vec3s p3, const Numbers &t, const Numbers &before,
                                     const Numbers &duration, const Numbers &after,
                                     qk_vector_space space) const {
        return each(qk_catmull_rom_vectors_timed, out, velocity, p0, p1, p2, p3, t, before,
                    duration, after, space);
    }
    Status hermite_vectors(Vec3sMut out, Vec3sMut velocity, Vec3s a, Vec3s b, Vec3s velocity_a,
                           Vec3s velocity_b, const Numbers &t, const Numbers &duration,
                           qk_vector_space space) const {
        return each(qk_hermite_vectors, out, velocity, a, b, velocity_a, velocity_b, t, duration,
                    space);
    }

    // Whole tracks

    Status resample(QuatsMut out, Vec3sMut velocity, const Numbers &key_times, Quats keys,
                    const Numbers &times, const qk_resample_options *options = nullptr,
                    qk_error_info *error = nullptr) const {
        Count count, key_count;
        return call(qk_resample, count, key_count, count(out), count(velocity),
                    key_count(key_times), key_count(keys), count(times), options, error);
    }
    Status resample_vectors(Vec3sMut out, Vec3sMut velocity, const Numbers &key_times, Vec3s keys,
                            const Numbers &times, const qk_resample_options *options = nullptr,
                            qk_error_info *error = nullptr) const {
        Count count, key_count;
        return call(qk_resample_vectors, count, key_count, count(out), count(velocity),
                    key_count(key_times), key_count(keys), count(times), options, error);
    }

    // Poses

    Status compose_transforms(TransformsMut out, Transforms a, Transforms b) const {
        return each(qk_compose_transforms, out, a, b);
    }
    Status invert_transforms(TransformsMut out, Transforms a) const {
        return each(qk_invert_transforms, out, a);
    }
    Status transforms_to_matrices(AffineGridMut out, Poses poses) const {
        return each_pose(qk_transforms_to_matrices, out, out.shape, poses);
    }
    Status make_additive(PosesMut out, Poses poses, Poses reference, qk_frame frame) const {
        return each_pose(qk_make_additive, out, poses, reference, frame);
    }
    Status posture_distances(FloatsMut out, Quats one, QuatGrid many, Floats weights = {}) const {
        Count rows, joints;
        return call(qk_posture_distances, rows, joints, rows(out), joints(one), rows(joints, many),
                    joints(weights));
    }

    // Clips and layers. Layers come as an array, a vector or in braces.

    Status sample(PosesMut out, const Velocities &velocities, Playback playback, Scratch scratch,
                  qk_error_info *error = nullptr) const {
        Count rows, joints;
        qk_status &fault = playback.fault;
        const qk_velocities rates{sizeof rates, rows.join(joints, velocities.angular, fault),
                                  rows.join(joints, velocities.linear, fault),
                                  rows.join(joints, velocities.scale, fault)};
        const bool wanted =
            rates.angular.row.lanes || rates.linear.row.lanes || rates.scale.row.lanes;
        return call(qk_sample, rows, joints, rows(joints, out), wanted ? &rates : nullptr,
                    rows(playback), scratch.memory, scratch.size, error);
    }
    Status root_motion(TransformsMut out, Playback from, const Numbers &to,
                       qk_error_info *error = nullptr) const {
        return each(qk_root_motion, out, from, to, error);
    }
    Status blend(PosesMut out, const Skeleton &skeleton, Layers layers, Scratch scratch,
                 const qk_blend_options *options = nullptr, qk_error_info *error = nullptr) const {
        Count rows, joints = skeleton.joints();
        qk_layer stack[max_layers];
        layers.join(stack, rows, joints, out.fault);
        return call(qk_blend, rows, layers.count, rows(joints, out), skeleton.get(), +stack,
                    options, scratch.memory, scratch.size, error);
    }
    Status animate(const Outputs &out, const Skeleton &skeleton, Layers layers, Scratch scratch,
                   const AnimateOptions &options = {}, qk_error_info *error = nullptr) const {
        if (options.limbs.count > QK_MAX_LIMBS) return QK_ERROR_TOO_LARGE;
        Count rows, joints = skeleton.joints(), entries;
        qk_status fault = QK_OK;
        qk_layer stack[max_layers];
        layers.join(stack, rows, joints, fault);
        qk_two_bone_goals goals[QK_MAX_LIMBS];
        qk_limb limbs[QK_MAX_LIMBS];
        for (size_t i = 0; i < options.limbs.count; ++i) {
            goals[i] = detail::joined(rows.value, options.limbs.first[i].goals.view(), fault);
            limbs[i] = options.limbs.first[i].with(goals[i]);
        }
        const auto kinematics = detail::joined(rows.value, options.kinematics.view(), fault);
        const qk_skin skin = detail::joined(entries.value, options.skin, fault);
        const qk_animate_options stages{sizeof stages, static_cast<uint32_t>(options.limbs.count),
                                        limbs,         options.blend,
                                        &kinematics,   skin.size ? &skin : nullptr};
        const qk_outputs outputs{sizeof outputs,
                                 out.matrices.shape,
                                 out.skinning.shape,
                                 rows.join(joints, out.local, fault),
                                 rows.join(joints, out.model, fault),
                                 rows.join(joints, out.matrices, fault),
                                 rows.join(entries, out.skinning, fault)};
        return fault ? fault
                     : call(qk_animate, rows, layers.count, &outputs, skeleton.get(), +stack,
                            &stages, scratch.memory, scratch.size, error);
    }

    // Kinematics and two-bone IK

    Status local_to_model(PosesMut out, const Skeleton &skeleton, Poses local, Scratch scratch,
                          const KinematicsOptions &options = {}) const {
        return stage(qk_local_to_model, skeleton, local, scratch, options, out);
    }
    Status model_to_local(PosesMut out, const Skeleton &skeleton, Poses model, Scratch scratch,
                          const KinematicsOptions &options = {}) const {
        return stage(qk_model_to_local, skeleton, model, scratch, options, out);
    }
    Status local_to_matrices(AffineGridMut out, const Skeleton &skeleton, Poses local,
                             Scratch scratch, const KinematicsOptions &options = {}) const {
        return stage(qk_local_to_matrices, skeleton, local, scratch, options, out, out.shape);
    }
    template <class Raw, int Rows>
    Status skinning_matrices(AffineGridMut out, Grid<Raw, Rows, 4> model, const Skin &skin,
                             Scratch scratch, qk_error_info *error = nullptr) const {
        Count rows, joints, entries;
        return call(qk_skinning_matrices, rows, joints, rows(entries, out), out.shape,
                    rows(joints, Grid<qk_matrix_grid, Rows, 4>(model)),
                    entries(View(&skin.raw, skin.count, skin.fault)), scratch.memory, scratch.size,
                    error);
    }
    Status two_bone_turns(QuatsMut out_upper, QuatsMut out_lower, Vec3s starts, Vec3s middles,
                          Vec3s ends, Vec3s hinges, const TwoBoneGoals &goals) const {
        const auto all = goals.view();
        return each(qk_two_bone_turns, out_upper, out_lower, starts, middles, ends, hinges,
                    View(&all.raw, all.count, all.fault));
    }
    Status two_bone_ik(PosesMut local, const Skeleton &skeleton, const Limb &limb,
                       Transforms roots = {}, qk_error_info *error = nullptr) const {
        Count rows, joints = skeleton.joints();
        const auto all = limb.goals.view();
        const qk_limb raw = limb.with(all.raw);
        return call(qk_two_bone_ik, rows, rows(joints, local), skeleton.get(),
                    rows(View(&raw, all.count, all.fault)), rows(roots), error);
    }

    // Joint models

    Status to_scaled_tangents(Vec3GridMut out, const JointModels &models, QuatGrid poses) const {
        return each_pose(qk_to_scaled_tangents, out, models.get(), poses);
    }
    Status from_scaled_tangents(QuatGridMut out, const JointModels &models,
                                Vec3Grid tangents) const {
        return each_pose(qk_from_scaled_tangents, out, models.get(), tangents);
    }
    Status mahalanobis_distance(FloatGridMut out, const JointModels &models, QuatGrid poses) const {
        return each_pose(qk_mahalanobis_distance, out, models.get(), poses);
    }
    Status mahalanobis_between(FloatGridMut out, const JointModels &models, QuatGrid a,
                               QuatGrid b) const {
        return each_pose(qk_mahalanobis_between, out, models.get(), a, b);
    }
    Status joint_density(FloatGridMut out, const JointModels &models, QuatGrid poses) const {
        return each_pose(qk_joint_density, out, models.get(), poses);
    }
    Status within_limits(FloatGridMut out, const JointModels &models, QuatGrid poses) const {
        return each_pose(qk_within_limits, out, models.get(), poses);
    }
    Status project_to_limits(QuatGridMut out, const JointModels &models, QuatGrid poses,
                             const qk_limit_options *options = nullptr) const {
        return each_pose(qk_project_to_limits, out, models.get(), poses, options);
    }
    Status pull_to_means(QuatGridMut out, const JointModels &models, QuatGrid poses,
                         FloatGrid strength) const {
        return each_pose(qk_pull_to_means, out, models.get(), poses, strength);
    }
    Status random_rotations(QuatsMut out, uint64_t seed, uint64_t first = 0) const {
        return each(qk_random_rotations, out, seed, first);
    }
    Status random_poses(QuatGridMut out, const JointModels &models, uint64_t seed,
                        uint64_t first = 0) const {
        return each_pose(qk_random_poses, out, models.get(), seed, first);
    }
    Status random_motion(QuatGridMut out, const JointModels &models, Quats start,
                         const Numbers &times, uint64_t seed) const {
        Count rows, joints;
        return call(qk_random_motion, rows, joints, rows(joints, out), models.get(), joints(start),
                    rows(times), seed);
    }

    // Blend spaces and eigenpostures

    Status blend_space_poses(QuatGridMut out, FloatsMut residual, const BlendSpace &space,
                             BlendSpaceInputs queries,
                             const qk_blend_space_options *options = nullptr) const {
        Count rows, joints;
        return call(qk_blend_space_poses, rows, joints, rows(joints, out), rows(residual),
                    space.get(), rows(queries), options);
    }
    Status blend_space_weights(FloatGridMut out, const BlendSpace &space, BlendSpaceInputs queries,
                               const qk_blend_space_options *options = nullptr) const {
        Count rows, examples;
        return call(qk_blend_space_weights, rows, examples, rows(examples, out), space.get(),
                    rows(queries), options);
    }
    Status encode_postures(FloatGridMut out, const Eigenpostures &postures, QuatGrid poses) const {
        Count rows, joints{postures ? postures.joint_count() : any_length}, components;
        return call(qk_encode_postures, rows, joints, components, rows(components, out),
                    postures.get(), rows(joints, poses));
    }
    Status decode_postures(QuatGridMut out, const Eigenpostures &postures,
                           FloatGrid coefficients) const {
        Count rows, joints, components;
        return call(qk_decode_postures, rows, joints, components, rows(joints, out), postures.get(),
                    rows(components, coefficients));
    }
    Status project_postures(QuatGridMut out, const Eigenpostures &postures, QuatGrid poses) const {
        return each_pose(qk_project_postures, out, postures.get(), poses);
    }

    // Chain IK

    Status chain_effectors(Vec3sMut out, const Chain &chain, Poses poses) const {
        Count rows, joints;
        return call(qk_chain_effectors, rows, joints, rows(out), chain.get(), rows(joints, poses));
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
