// Owners of joint limits, IK chains and learned models. Include quatkern.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_MODELS_HPP
#define QUATKERN_MODELS_HPP

#include "rig.hpp"

namespace qk {

namespace detail {

/// The array that a C accessor returns. The handle owns it, and it is empty if the handle is null.
template <class T, class Handle>
Span<const T> lent(qk_status (*lend)(const T **, size_t *, const Handle *), const Handle *handle) {
    Span<const T> array;
    lend(&array.first, &array.count, handle);
    return array;
}

/// A model that can be stored as its parameters, and rebuilt from them bit for bit.
template <class T, void (*Destroy)(T *), auto Parameters, auto FromParameters>
class Model : public Owner<T, Destroy> {
public:
    Span<const float> parameters() const { return lent(Parameters, this->get()); }
    Result from_parameters(detail::ListArgument<float> numbers, qk_error_info *error = nullptr) {
        return this->adopt(FromParameters, numbers.count, this->made, numbers.first, error);
    }
};

}  // namespace detail

class JointModels
    : public detail::Model<qk_joint_models, qk_joint_models_destroy, qk_joint_models_parameters,
                           qk_joint_models_from_parameters> {
public:
    Result create(detail::ListArgument<qk_joint_model> joints, qk_error_info *error = nullptr) {
        return adopt(qk_joint_models_create, joints.count, made, joints.first, error);
    }
    Result fit(QuatGrid poses, const qk_joint_fit_options *options = nullptr,
               qk_error_info *error = nullptr) {
        detail::Count rows, joints;
        return adopt(qk_joint_models_fit, rows, joints, made, rows(joints, poses), options, error);
    }
    size_t joint_count() const { return qk_joint_models_joint_count(get()); }
    Result joint(qk_joint_model &out, size_t index) const {
        out.size = sizeof out;
        return qk_joint_models_joint(&out, get(), index);
    }
};

inline Result hinge(qk_joint_model &out, const float (&rest_xyzw)[4], const float (&axis_xyz)[3],
                    float low, float high) {
    out.size = sizeof out;
    return qk_joint_model_hinge(&out, rest_xyzw, axis_xyz, low, high);
}

inline Result degrees_of_freedom(uint32_t &out, float (&hinge_xyz)[3],
                                 const qk_joint_model &model) {
    return qk_joint_model_degrees_of_freedom(&out, hinge_xyz, &model);
}

/// The inputs of a blend space, with a row for each example or query.
struct BlendSpaceInputs : View<qk_blend_space_inputs> {
    BlendSpaceInputs(FloatGrid numbers, QuatGrid rotations = {}) {
        detail::Count rows, number_count, rotation_count;
        raw = {rows.join(number_count, numbers, fault), detail::raw_of(number_count),
               rows.join(rotation_count, rotations, fault), detail::raw_of(rotation_count)};
        count = rows.value;
    }
};

class BlendSpace : public detail::Model<qk_blend_space, qk_blend_space_destroy,
                                        qk_blend_space_parameters, qk_blend_space_from_parameters> {
public:
    Result fit(BlendSpaceInputs inputs, QuatGrid poses,
               const qk_blend_space_fit_options *options = nullptr,
               qk_error_info *error = nullptr) {
        detail::Count rows, joints;
        return adopt(qk_blend_space_fit, rows, joints, made, rows(inputs), rows(joints, poses),
                     options, error);
    }
    size_t example_count() const { return qk_blend_space_example_count(get()); }
    size_t joint_count() const { return qk_blend_space_joint_count(get()); }
    size_t number_count() const { return qk_blend_space_number_count(get()); }
    size_t rotation_count() const { return qk_blend_space_rotation_count(get()); }
};

class Eigenpostures
    : public detail::Model<qk_eigenpostures, qk_eigenpostures_destroy, qk_eigenpostures_parameters,
                           qk_eigenpostures_from_parameters> {
public:
    Result fit(QuatGrid poses, const qk_eigenposture_fit_options *options = nullptr,
               qk_error_info *error = nullptr) {
        detail::Count rows, joints;
        return adopt(qk_eigenpostures_fit, rows, joints, made, rows(joints, poses), options, error);
    }
    size_t joint_count() const { return qk_eigenpostures_joint_count(get()); }
    size_t component_count() const { return qk_eigenpostures_component_count(get()); }
    Span<const float> error_curve() const {
        return detail::lent(qk_eigenpostures_error_curve, get());
    }
};

class Chain : public detail::Owner<qk_chain, qk_chain_destroy> {
public:
    Result create(const Skeleton &skeleton, size_t base, size_t tip,
                  const qk_chain_build_options *options = nullptr, qk_error_info *error = nullptr) {
        return adopt(qk_chain_create, made, skeleton.get(), base, tip, options, error);
    }
    Span<const size_t> joints() const { return detail::lent(qk_chain_joints, get()); }
};

}  // namespace qk

#endif
