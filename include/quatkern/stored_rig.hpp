// A stored rig: a skeleton with its names, skins and curves. Include quatkern.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_STORED_RIG_HPP
#define QUATKERN_STORED_RIG_HPP

#include "rig.hpp"

namespace qk {
namespace detail {

/// A skeleton whose handle belongs to a rig, and so is never destroyed here.
class LentSkeleton : public Skeleton {
public:
    LentSkeleton() = default;
    LentSkeleton(LentSkeleton &&) = default;
    LentSkeleton &operator=(LentSkeleton &&other) noexcept {
        qk_skeleton *const handle = other.owned();
        other.overwrite(nullptr);
        overwrite(handle);
        return *this;
    }
    ~LentSkeleton() { overwrite(nullptr); }

    void borrow_from(const qk_rig *rig) {
        const qk_skeleton *handle = nullptr;
        if (qk_rig_skeleton(&handle, rig) == QK_OK) overwrite(const_cast<qk_skeleton *>(handle));
    }
};

}  // namespace detail

/// See qk_rig. The skeleton, skins, options and names that it returns last as long as the rig.
class Rig : public detail::Owner<qk_rig, qk_rig_destroy> {
    using Names = detail::ListArgument<const char *>;

public:
    Result from_bytes(const void *bytes, size_t size, qk_error_info *error = nullptr) {
        return with_skeleton(adopt(qk_rig_from_bytes, size, made, bytes, error));
    }
    Result create(const Skeleton &skeleton, Names joint_names, qk_error_info *error = nullptr) {
        return with_skeleton(adopt(qk_rig_create, joint_names.count, made, skeleton.get(), joint_names.first, error));
    }
    Result set_skins(Names names, detail::ListArgument<Skin> skins, qk_error_info *error = nullptr) {
        if (names.count != skins.count) return QK_ERROR_LENGTH_MISMATCH;
        qk_skin *const raw = new (std::nothrow) qk_skin[skins.count];
        qk_status fault = raw ? QK_OK : QK_ERROR_OUT_OF_MEMORY;
        for (size_t i = 0; i < skins.count && !fault; ++i) raw[i] = skins.first[i].raw, fault = skins.first[i].fault;
        if (!fault) fault = qk_rig_set_skins(skins.count, owned(), names.first, raw, error);
        delete[] raw;
        return fault;
    }
    Result set_curves(Names names, Floats rest = {}, Indices joints = {}, qk_error_info *error = nullptr) {
        detail::Count curves{names.count};
        return detail::call(qk_rig_set_curves, curves, owned(), names.first, curves(rest), curves(joints), error);
    }
    Result set_marker_names(Names names, qk_error_info *error = nullptr) {
        return qk_rig_set_marker_names(names.count, owned(), names.first, error);
    }
    /// Writes the rig's stored form to `out`, and its size to `out_size`. With a `capacity` of 0,
    /// it only sets `out_size`, so that you can allocate the buffer.
    Result to_bytes(void *out, size_t capacity, size_t &out_size) const {
        return qk_rig_to_bytes(capacity, out, &out_size, get());
    }

    const Skeleton &skeleton() const & { return skeleton_; }
    void skeleton() const && = delete;

    size_t skin_count() const { return qk_rig_skin_count(get()); }
    size_t curve_count() const { return qk_rig_curve_count(get()); }
    size_t marker_count() const { return qk_rig_marker_count(get()); }

    const char *joint_name(size_t joint) const { return qk_rig_joint_name(get(), joint); }
    const char *skin_name(size_t skin) const { return qk_rig_skin_name(get(), skin); }
    const char *curve_name(size_t curve) const { return qk_rig_curve_name(get(), curve); }
    const char *marker_name(uint32_t id) const { return qk_rig_marker_name(get(), id); }

    /// Finds a joint by name. `out` may be any integer that can hold a joint index, such as an
    /// entry of a Limb's joints.
    template <class Integer>
    Result find_joint(Integer &out, const char *name) const {
        static_assert(std::is_integral_v<Integer> && sizeof out >= 2, "a joint needs 16 bits");
        size_t joint = 0;
        const Result result = qk_rig_find_joint(&joint, get(), name);
        if (result) out = static_cast<Integer>(joint);
        return result;
    }
    Result find_skin(size_t &out, const char *name) const { return qk_rig_find_skin(&out, get(), name); }
    Result find_curve(size_t &out, const char *name) const { return qk_rig_find_curve(&out, get(), name); }
    Result find_marker(uint32_t &out, const char *name) const { return qk_rig_find_marker(&out, get(), name); }

    /// Returns a skin, whose `count` is the number of entries in its palette. If `index` is out of
    /// range, the error is reported by the call that you pass the skin to.
    Skin skin(size_t index) const & {
        Skin skin;
        skin.raw.size = sizeof skin.raw;
        skin.fault = qk_rig_skin(&skin.raw, get(), index);
        skin.count = skin.raw.entry_count;
        return skin;
    }
    void skin(size_t) const && = delete;

    /// Each curve's rest value and joint, for an output of Kernels::blend_curves with every curve.
    CurveOptions curve_options() const & {
        qk_curve_options raw = {};
        raw.size = sizeof raw;
        const qk_status fault = qk_rig_curve_options(&raw, get());
        return {nullptr, {raw.rest, curve_count(), fault}, {raw.joints, curve_count(), fault}};
    }
    void curve_options() const && = delete;

    Result fill_mask(Span<float> mask, const char *name, float weight = 1) const {
        return qk_rig_fill_mask(mask.count, mask.first, get(), name, weight);
    }
    Result partners(Span<uint32_t> out) const { return qk_rig_partners(out.count, out.first, get()); }

private:
    Result with_skeleton(Result made_rig) {
        skeleton_.borrow_from(get());
        return made_rig;
    }

    detail::LentSkeleton skeleton_;
};

}  // namespace qk

#endif
