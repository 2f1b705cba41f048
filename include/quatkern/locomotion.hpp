// Mixes of clips for locomotion: their weights, cycles and layers. Include quatkern.hpp rather than
// this file.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef QUATKERN_LOCOMOTION_HPP
#define QUATKERN_LOCOMOTION_HPP

#include "rig.hpp"

namespace qk {

class ClipSpace : public detail::Owner<qk_clip_space, qk_clip_space_destroy> {
public:
    Result create(FloatGrid positions, Indices clips = {}, qk_error_info *error = nullptr) {
        detail::Count rows, dimensions;
        return adopt(qk_clip_space_create, rows, dimensions, made, rows(dimensions, positions),
                     rows(clips), error);
    }
    size_t dimension_count() const { return qk_clip_space_dimension_count(get()); }
    size_t slot_count() const { return qk_clip_space_slot_count(get()); }
};

class Cycles : public detail::Owner<qk_cycles, qk_cycles_destroy> {
public:
    Result create(detail::ListArgument<const qk_clip *> clips, detail::ListArgument<uint32_t> marker_ids = {},
                  qk_error_info *error = nullptr) {
        return adopt(qk_cycles_create, clips.count, marker_ids.count, made, clips.first,
                     marker_ids.first, error);
    }
    size_t period() const { return qk_cycles_period(get()); }
};

using Mixes = View<qk_mixes>;

/// Views each character's mix, which is an array of qk_mixed_clip. Pass a range of such arrays, or
/// a range of your own objects and a pointer to the member that is the array.
template <class Range, class... Member>
Mixes mixes(Range &&range, Member... member) {
    const auto objects = detail::strided(std::forward<Range>(range), member...);
    static_assert(std::is_same_v<decltype(std::data(*objects.first)), qk_mixed_clip *> &&
                      std::is_aggregate_v<typename decltype(objects)::Item>,
                  "a mix is an array or a std::array of qk_mixed_clip that can be written");
    return {{objects.count ? std::data(*objects.first) : nullptr, sizeof *objects.first / sizeof(qk_mixed_clip),
             objects.stride},
            objects.count};
}

/// The blend layer that plays one slot of the mixes. `clips` is not copied, so it must outlive the
/// layer.
inline Layer mixed_layer(Span<const qk_clip *const> clips, Mixes all, size_t slot) {
    if (slot >= all.raw.slot_count && !all.fault) all.fault = QK_ERROR_INDEX_OUT_OF_RANGE;
    const qk_layer raw = qk_mixed_layer(clips.first, clips.count, all.raw, slot);
    return {Playback(raw.playback, all.count, all.fault), Floats(raw.weights, all.count)};
}

}  // namespace qk

#endif
