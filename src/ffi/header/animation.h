/** What each character plays: an index into clips, and a time. */
static inline qk_playback qk_playback_of(const qk_clip *const *clips, size_t clip_count, qk_indices indices, qk_floats times) {
    qk_playback playback = {clips, clip_count, indices, times};
    return playback;
}
/** Advances a playback to character first, to give a job its own characters. */
static inline qk_status qk_playback_start_at(qk_playback *playback, size_t first) {
    qk_status status = qk_floats_start_at(&playback->times, first);
    return status ? status : qk_indices_start_at(&playback->indices, first);
}
/** Advances mixes to character first, to give a job its own characters. */
static inline qk_status qk_mixes_start_at(qk_mixes *mixes, size_t first) {
    mixes->first = QK_CAST_(qk_mixed_clip *, qk_after_mut_(mixes->first, first * mixes->stride));
    return QK_OK;
}
/** Advances the influences of a mesh to vertex first, to give a job its own vertices. */
static inline qk_status qk_influences_start_at(qk_influences *influences, size_t first) {
    influences->weights = qk_after_(influences->weights, first * influences->weight_stride);
    return qk_indices_start_at(&influences->joints, first);
}
/** Returns a blend layer that plays one slot of each character's mix. If slot is out of range, the layer
 * has no times, so the call that takes it fails. */
static inline qk_layer qk_mixed_layer(const qk_clip *const *clips, size_t clip_count, qk_mixes mixes, size_t slot) {
#ifdef __cplusplus
    qk_layer layer = {};
#else
    qk_layer layer = {0};
#endif
    layer.size = sizeof layer;
    if (mixes.first && slot < mixes.slot_count) {
        const qk_mixed_clip *own = mixes.first + slot;
        layer.playback = qk_playback_of(clips, clip_count, qk_indices_of(&own->clip, mixes.stride, sizeof own->clip), qk_floats_of(&own->time, mixes.stride, 1, QK_F64));
        layer.weights = qk_floats_of(&own->weight, mixes.stride, 1, QK_F32);
    }
    return layer;
}
