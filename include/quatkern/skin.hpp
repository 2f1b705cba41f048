// Meshes, and palettes of dual quaternions. Include quatkern.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_SKIN_HPP
#define QUATKERN_SKIN_HPP

#include "handles.hpp"

namespace qk {

namespace detail {

template <class Raw, class Vectors, class Signs>
struct Attributes {
    Vectors positions;
    Vectors normals = {};
    Vectors tangents = {};
    Signs handedness = {};

    /// The C struct, with the length that its views agree on.
    View<Raw> view() const {
        View<Raw> all;
        all.raw.size = sizeof all.raw;
        all.raw.positions = joined(all.count, positions, all.fault);
        all.raw.normals = joined(all.count, normals, all.fault);
        all.raw.tangents = joined(all.count, tangents, all.fault);
        all.raw.handedness = joined(all.count, handedness, all.fault);
        return all;
    }
};

/// The type of the items of an array or a std::array, or else the type itself.
template <class T, class = void>
struct ItemOf {
    using Type = std::remove_cv_t<std::remove_extent_t<T>>;
};
template <class T>
struct ItemOf<T, std::void_t<typename T::value_type>> {
    using Type = typename T::value_type;
};

template <class Joints, class Weights>
View<qk_influences> influences_of(Strided<Joints> joints, Strided<Weights> weights) {
    using Index = typename ItemOf<Joints>::Type;
    using Weight = typename ItemOf<Weights>::Type;
    constexpr size_t index_size = sizeof(Index), per_vertex = sizeof(Joints) / index_size;
    static_assert(std::is_same_v<Index, uint8_t> || std::is_same_v<Index, uint16_t>,
                  "joints are uint8_t or uint16_t");
    static_assert(std::is_same_v<Weight, float> || std::is_same_v<Weight, uint8_t> ||
                      std::is_same_v<Weight, uint16_t>,
                  "weights are float, uint8_t or uint16_t");
    static_assert(per_vertex <= 16 && sizeof(Weights) == per_vertex * sizeof(Weight),
                  "a vertex has from 1 to 16 joints, and a weight for each");
    constexpr qk_weight_type type = sizeof(Weight) == 1   ? QK_WEIGHT_U8
                                    : sizeof(Weight) == 2 ? QK_WEIGHT_U16
                                                          : QK_WEIGHT_F32;
    View<qk_influences> all({qk_indices_of(joints.first, joints.stride, index_size), weights.first,
                             weights.stride, type, per_vertex},
                            joints.count);
    agree(all.count, weights.count, all.fault);
    return all;
}

}  // namespace detail

/// A mesh in its bind pose: positions, and optionally normals, tangents and their handedness.
using Vertices = detail::Attributes<qk_vertices, Vec3s, Floats>;
/// The outputs of skinning. Attributes that are omitted are not computed.
using VerticesMut = detail::Attributes<qk_vertices_mut, Vec3sMut, FloatsMut>;

using Influences = View<qk_influences>;

/// Joints and weights from two ranges with an array for each vertex.
template <class Joints, class Weights>
Influences influences(Joints &&joints, Weights &&weights) {
    return detail::influences_of(detail::strided(std::forward<Joints>(joints)),
                                 detail::strided(std::forward<Weights>(weights)));
}

/// Joints and weights from two arrays in each object of a range:
/// qk::influences(mesh, &Vertex::joints, &Vertex::weights).
template <class Range, class Joints, class Weights>
Influences influences(Range &&vertices, Joints joints, Weights weights) {
    static_assert(detail::lasts<Range>, "a view of a temporary would dangle; name the range first");
    return detail::influences_of(detail::strided(vertices, joints), detail::strided(vertices, weights));
}

/// A copy of a mesh that is checked once, and is quick to skin; see qk_prepared_mesh_create.
class PreparedMesh : public detail::Owner<qk_prepared_mesh, qk_prepared_mesh_destroy> {
public:
    Result create(const Vertices &mesh, Influences influences, size_t entry_count,
                  qk_error_info *error = nullptr) {
        detail::Count vertices;
        return adopt(qk_prepared_mesh_create, vertices, entry_count, made,
                     vertices(detail::by_pointer(mesh.view())), vertices(influences), error);
    }
    size_t vertex_count() const { return qk_prepared_mesh_vertex_count(get()); }
    size_t entry_count() const { return qk_prepared_mesh_entry_count(get()); }
};

/// Palettes of dual quaternions to write; see qk_dual_quat_grid_mut.
struct DualQuatGridMut {
    QuatGridMut real, dual;
    MatrixGridMut<3, 3> stretches = {};

    /// The C struct, with the size that its grids agree on.
    Grid<qk_dual_quat_grid_mut> grid() const {
        detail::Count rows, entries;
        qk_status fault = QK_OK;
        const qk_dual_quat_grid_mut raw{rows.join(entries, real, fault),
                                        rows.join(entries, dual, fault),
                                        rows.join(entries, stretches, fault)};
        return {raw, rows.value, entries.value, fault};
    }
    /// Returns `count` rows from `first`, to give a job its own characters.
    [[nodiscard]] DualQuatGridMut slice_rows(size_t first, size_t count) const {
        return {real.slice_rows(first, count), dual.slice_rows(first, count),
                stretches.slice_rows(first, count)};
    }
};

}  // namespace qk

#endif
