// Sends views of contiguous ranges to the calls on plain pointers, which start sooner. The layout of
// a view is usually known when the program is compiled, so the choice costs nothing.
// Include quatkern.hpp or kernels.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_PLAIN_POINTERS_HPP
#define QUATKERN_PLAIN_POINTERS_HPP

#include <array>
#include <cstdint>

#include "kernels.h"

namespace qk::detail {

/// A C view of `N` components. `Float` is const for an input.
template <class Float, std::size_t N>
struct PlainView {
    std::array<Float *, N> starts;
    std::size_t stride;
    uint32_t lanes, element;

    /// Whether the view is blocks of `wanted_lanes` floats, back to back, with the components in
    /// order. With one lane, that is packed values.
    bool is_contiguous(uint32_t wanted_lanes) const {
        const auto address = [&](std::size_t c) { return reinterpret_cast<uintptr_t>(starts[c]); };
        const std::size_t run = wanted_lanes * sizeof(float);
        return element == QK_F32 && lanes == wanted_lanes && stride == N * run &&
               address(1) == address(0) + run && address(2) == address(0) + 2 * run &&
               address(N - 1) == address(0) + (N - 1) * run;
    }
    bool is_arrays() const { return element == QK_F32 && lanes == 1 && stride == sizeof(float); }
    Float *contiguous() const { return starts[0]; }
    Float *const *arrays() const { return starts.data(); }
};

/// A view of numbers, such as slerp's t. Every plain-pointer call takes one float by value, so the
/// view suits all of them if it is one number for all elements, and none of them otherwise.
struct PlainNumber {
    qk_floats view;

    bool is_contiguous(uint32_t) const { return is_arrays(); }
    bool is_arrays() const {
        const std::size_t size = view.element == QK_F64 ? sizeof(double) : sizeof(float);
        return view.stride == 0 && view.lanes == 1 && view.element <= QK_F64 && view.value &&
               reinterpret_cast<uintptr_t>(view.value) % size == 0;
    }
    float contiguous() const {
        return view.element == QK_F64 ? static_cast<float>(*static_cast<const double *>(view.value))
                                      : *static_cast<const float *>(view.value);
    }
    float arrays() const { return contiguous(); }
};

template <class Float, class Raw, class... Pointers>
PlainView<Float, sizeof...(Pointers)> plain_view(const Raw &raw, Pointers... starts) {
    return {{static_cast<Float *>(starts)...}, raw.stride, raw.lanes, raw.element};
}
inline auto plain(const qk_quats &q) { return plain_view<const float>(q, q.x, q.y, q.z, q.w); }
inline auto plain(const qk_quats_mut &q) { return plain_view<float>(q, q.x, q.y, q.z, q.w); }
inline auto plain(const qk_vec3s &v) { return plain_view<const float>(v, v.x, v.y, v.z); }
inline auto plain(const qk_vec3s_mut &v) { return plain_view<float>(v, v.x, v.y, v.z); }
inline PlainNumber plain(const qk_floats &numbers) { return {numbers}; }

/// Stands in for the C function `OnViews`, and calls whichever of its forms suits all the views.
template <auto OnViews, auto OnPacked, auto OnBlocks, auto OnArrays>
struct ByLayout {
    template <class... Views>
    qk_status operator()(qk_backend backend, std::size_t count, const Views &...views) const {
        // With no elements, a shared number may not be readable.
        if (count > 0) {
            if ((plain(views).is_contiguous(1) && ...))
                return OnPacked(backend, count, plain(views).contiguous()...);
            if ((plain(views).is_contiguous(8) && ...))
                return OnBlocks(backend, count, plain(views).contiguous()...);
            if ((plain(views).is_arrays() && ...))
                return OnArrays(backend, count, plain(views).arrays()...);
        }
        return OnViews(backend, count, views...);
    }
};

}  // namespace qk::detail

#endif
