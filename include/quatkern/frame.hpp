// The C form of a frame's arguments, and a frame that is checked once.
// Include quatkern.hpp rather than this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_FRAME_HPP
#define QUATKERN_FRAME_HPP

#include "rig.hpp"

namespace qk {
namespace detail {

/// The default options of a frame, which then need not be made or converted for each call.
inline const AnimateOptions no_stages{};
/// Their C form.
inline constexpr qk_animate_options only_layers = [] {
    qk_animate_options stages{};
    stages.size = sizeof stages;
    stages.layer_stride = sizeof(Layer);
    return stages;
}();

/// Calls `work` with a stack array of `Most` C structs. It is never inlined, so that a large array
/// takes stack only when it is the one in use.
template <class T, size_t Most, class Work>
#ifdef _MSC_VER
__declspec(noinline)
#else
__attribute__((noinline))
#endif
Result in_room(Work &work) {
    T room[Most];
    return work(+room);
}

/// Calls `work` with a stack array for `count` C structs, up to `Most`. A small count gets a small
/// array, which spares a fiber's stack.
template <class T, size_t Most, class Work>
Result with_room(size_t count, Work work) {
    constexpr size_t few = 6;
    if (count > Most) return QK_ERROR_TOO_LARGE;
    return count == 0     ? work(static_cast<T *>(nullptr))
           : count <= few ? in_room<T, few>(work)
                          : in_room<T, Most>(work);
}

/// Calls `work` with the limbs as an array of C structs, each of which points to its goals.
template <size_t Most = QK_MAX_LIMBS, class Work>
Result with_limbs(Limbs limbs, Count &rows, Work work) {
    using Goals = qk_two_bone_goals;
    return with_room<Goals, Most>(limbs.count, [&](Goals *goals) {
        return with_room<qk_limb, Most>(limbs.count, [&](qk_limb *raw) -> Result {
            qk_status fault = QK_OK;
            for (size_t i = 0; raw && goals && i < limbs.count; ++i) {
                raw[i] = limbs.first[i].join(goals[i], rows, fault);
            }
            return fault ? fault : work(raw);
        });
    });
}

/// Calls `work` with a pointer to the legs as a C struct, or with null if there are none.
template <class Work>
Result with_legs(const Legs *legs, Count &rows, Work work) {
    return with_limbs<QK_MAX_LEGS>(legs ? legs->limbs : Limbs{}, rows, [&](const qk_limb *limbs) -> Result {
        qk_status fault = QK_OK;
        qk_legs raw;
        if (legs) {
            raw = {sizeof raw,
                   legs->pelvis,
                   {legs->up[0], legs->up[1], legs->up[2]},
                   static_cast<uint32_t>(legs->limbs.count),
                   limbs,
                   joined(rows.value, legs->max_drops, fault),
                   joined(rows.value, legs->drops, fault)};
        }
        return fault ? fault : work(legs ? &raw : nullptr);
    });
}

/// Calls `work` with the aims as an array of C structs.
template <class Work>
Result with_aims(Aims aims, Count &rows, Work work) {
    return with_room<qk_aim, QK_MAX_AIMS>(aims.count, [&](qk_aim *raw) -> Result {
        qk_status fault = QK_OK;
        for (size_t i = 0; raw && i < aims.count; ++i) {
            raw[i] = joined(rows.value, aims.first[i].view(), fault);
        }
        return fault ? fault : work(raw);
    });
}

/// Calls `work` with the number of characters, and then the outputs, skeleton, layers and options
/// as C takes them.
template <class Work>
Result with_frame(const Outputs &out, const Skeleton &skeleton, LayerList layers,
                  const AnimateOptions &options, Work work) {
    Count rows, joints = joints_of(skeleton), entries;
    qk_status fault = QK_OK;
    qk_outputs outputs;
    outputs.size = sizeof outputs;
    outputs.matrix_shape = out.matrices.shape;
    outputs.skinning_shape = out.skinning.shape;
    outputs.local = rows.join(joints, out.local, fault);
    outputs.model = rows.join(joints, out.model, fault);
    outputs.matrices = rows.join(joints, out.matrices, fault);
    outputs.skinning = rows.join(entries, out.skinning, fault);
    qk_dual_quat_grid_mut dual_quats;
    outputs.dual_quats = nullptr;
    if (out.dual_quats) {
        outputs.dual_quats = &(dual_quats = rows.join(entries, out.dual_quats->grid(), fault));
    }
    const qk_layer *first_layer = layers.join(rows, joints, fault);
    const auto run = [&](const qk_animate_options *stages) {
        return work(rows, &outputs, skeleton.get(), first_layer, stages);
    };
    if (&options == &no_stages) return fault ? fault : run(&only_layers);
    const auto kinematics = joined(rows.value, options.kinematics.view(), fault);
    const qk_skin skin = joined(entries.value, options.skin, fault);
    const qk_indices joint_counts = joined(rows.value, options.joint_counts, fault);
    qk_transitions raw_transitions;
    const qk_transitions *transitions = nullptr;
    if (!options.transitions.is_omitted()) {
        transitions = &(raw_transitions = options.transitions.join(rows, joints, fault));
    }
    return fault ? fault : with_limbs(options.limbs, rows, [&](const qk_limb *limbs) {
        return with_aims(options.aims, rows, [&](const qk_aim *aims) {
            return with_legs(options.legs ? &*options.legs : nullptr, rows, [&](const qk_legs *legs) {
                const qk_animate_options stages{sizeof stages,
                                                static_cast<uint32_t>(options.limbs.count),
                                                limbs,
                                                options.blend,
                                                &kinematics,
                                                skin.size ? &skin : nullptr,
                                                joint_counts,
                                                transitions,
                                                aims,
                                                options.aims.count,
                                                legs,
                                                sizeof(Layer)};
                return run(&stages);
            });
        });
    });
}

}  // namespace detail

/// The arguments of Kernels::animate, checked once; see qk_crowd. The memory that the arguments view
/// must outlive the crowd, but the arguments themselves need not.
class Crowd : public detail::Owner<qk_crowd, qk_crowd_destroy> {
public:
    Result create(const Outputs &out, const Skeleton &skeleton, detail::LayerList layers,
                  const AnimateOptions &options = detail::no_stages, qk_error_info *error = nullptr) {
        return detail::with_frame(out, skeleton, layers, options, [&](const detail::Count &rows, auto... frame) {
            return adopt(qk_crowd_create, rows, layers.count, made, frame..., error);
        });
    }
    /// The crowd keeps the skeleton, so a temporary one would dangle.
    template <class... Rest>
    void create(const Outputs &, const Skeleton &&, detail::LayerList, const Rest &...) = delete;
};

}  // namespace qk

#endif
