// Mirrors and retargetings. Include quatkern.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_RETARGET_HPP
#define QUATKERN_RETARGET_HPP

#include "rig.hpp"

namespace qk {

class Mirror : public detail::Owner<qk_mirror, qk_mirror_destroy> {
public:
    /// See qk_mirror_create. Pass `{}` as `reference` to use the rest pose.
    Result create(const Skeleton &skeleton, Transforms reference, Indices partners,
                  const float (&normal_xyz)[3], qk_error_info *error = nullptr) {
        detail::Count joints = detail::joints_of(skeleton);
        return adopt(qk_mirror_create, made, skeleton.get(), joints(reference), joints(partners),
                     +normal_xyz, error);
    }
    size_t joint_count() const { return qk_mirror_joint_count(get()); }
};

/// How to build a Retarget; see qk_retarget_options. Set only the fields that you need.
struct RetargetOptions {
    Transforms source_reference = {}, target_reference = {};
    bool align_bones = false, center_references = false;
    float rotation[4] = {0, 0, 0, 1};
    float up[3] = {0, 0, 0};
    std::optional<float> travel_scale = {};
};

class Retarget : public detail::Owner<qk_retarget, qk_retarget_destroy> {
public:
    Result create(const Skeleton &target, const Skeleton &source, detail::ListArgument<int32_t> sources,
                  size_t hips, const RetargetOptions &options = {},
                  qk_error_info *error = nullptr) {
        detail::Count to = detail::joints_of(target), from = detail::joints_of(source);
        qk_status fault = QK_OK;
        const qk_retarget_options raw{
            sizeof raw,
            options.travel_scale.has_value(),
            options.travel_scale.value_or(0.0f),
            {options.up[0], options.up[1], options.up[2]},
            {options.rotation[0], options.rotation[1], options.rotation[2], options.rotation[3]},
            options.align_bones,
            options.center_references,
            detail::joined(from.value, options.source_reference, fault),
            detail::joined(to.value, options.target_reference, fault)};
        if (fault) return fault;
        return adopt(qk_retarget_create, made, target.get(), source.get(), to(sources), hips, &raw,
                     error);
    }
    size_t joint_count() const { return qk_retarget_joint_count(get()); }
    size_t source_joint_count() const { return qk_retarget_source_joint_count(get()); }
    double travel_scale() const { return qk_retarget_travel_scale(get()); }
};

}  // namespace qk

#endif
