// Skeletons, clips, layers, kinematics and two-bone IK, each against its C call.
#include "check.hpp"

static qk::Skeleton skeleton;
static qk::Clip from_frames, from_tracks;
static std::vector<unsigned char> memory;

static const qk::Transforms roots = d.t.slice(0, rows);
static const qk_kinematics_options c_roots{sizeof c_roots, 0, 0, roots.raw};
static const uint16_t which[rows] = {0, 1, 1, 0, 1, 0, 0, 1};
static const qk_clip *clips[2];

static qk::Playback playback() {
    return qk::playback(clips, qk::indices(which), a.x.slice(0, rows));
}
static qk_playback c_playback() { return {clips, 2, qk_indices_of(which, 2, 2), a.x.raw}; }

static void check_builders() {
    auto error = qk::info<qk_error_info>();
    const int32_t parents[] = {QK_NO_PARENT, 0, 1, 2}, wrong[] = {QK_NO_PARENT, 0, 9, 2};
    CHECK(skeleton.create(wrong, a.t.slice(0, joints), &error) == QK_ERROR_PARENT_OUT_OF_RANGE);
    CHECK(!skeleton && skeleton.get() == nullptr && error.index == 2);
    CHECK(skeleton.create(parents, a.t.slice(0, joints)) && skeleton);
    CHECK(skeleton.joint_count() == joints && skeleton.parent(3) == 2);
    CHECK(skeleton.rest(out.t.slice(0, joints)));
    CHECK(near(written.bones[0][2].translation, a.bones[2].translation));
    CHECK(skeleton.scratch_size(3) == qk_scratch_size(joints, 3));
    memory.resize(skeleton.scratch_size(3));

    auto options = qk::defaults(qk_clip_options_init);
    options.root_motion = QK_ROOT_MOTION_FULL;
    CHECK(from_frames.create_from_frames(grid(b.t), 5.0, &options, &error));
    CHECK(from_frames.joint_count() == joints && near(from_frames.duration(), 1.4));

    const float times[] = {0, 0.5f, 2};
    const qk_track tracks[] = {{sizeof(qk_track), 1, QK_CHANNEL_ROTATION, QK_INTERPOLATION_LINEAR,
                                3, qk_floats_array(times), c.q.raw, qk_vec3s_none()}};
    options = qk::defaults(qk_clip_options_init);
    options.duration = 3;
    qk::Clip made;
    CHECK(made.create_from_tracks(skeleton, tracks, &options, &error));
    from_tracks = std::move(made);
    CHECK(from_tracks.joint_count() == joints && from_tracks.duration() == 3);
    clips[0] = from_frames.get();
    clips[1] = from_tracks.get();
}

static void check_poses() {
    LIKE_C(
        kernels.transforms_to_matrices(grid(out.m), grid(a.t)),
        qk_transforms_to_matrices(backend, rows, joints, grid(out.m).raw, QK_MAT4, grid(a.t).raw));
    LIKE_C(kernels.make_additive(grid(out.t), grid(a.t), grid(b.t), QK_FRAME_WORLD),
           qk_make_additive(backend, rows, joints, grid(out.t).raw, grid(a.t).raw, grid(b.t).raw,
                            QK_FRAME_WORLD));
    LIKE_C(kernels.posture_distances(out.x.slice(0, rows), a.q.slice(0, joints), grid(b.q),
                                     c.x.slice(0, joints)),
           qk_posture_distances(backend, rows, joints, out.x.raw, a.q.raw, grid(b.q).raw, c.x.raw));
}

static void check_playback() {
    const auto scale_rates = grid(qk::xyz(written.bones[1], &Bone::scale));
    const auto spins = grid(qk::xyz(written.bones[1], &Bone::rotation));
    const qk::Velocities rates{spins, grid(extra.v), scale_rates};
    const qk_velocities c_rates{sizeof c_rates, spins.raw, grid(extra.v).raw, scale_rates.raw};
    LIKE_C(kernels.sample(grid(out.t), rates, playback(), memory),
           qk_sample(backend, rows, joints, grid(out.t).raw, &c_rates, c_playback(), memory.data(),
                     memory.size(), nullptr));
    LIKE_C(kernels.root_motion(out.t.slice(0, rows), playback(), b.x.slice(0, rows)),
           qk_root_motion(backend, rows, out.t.raw, c_playback(), b.x.raw, nullptr));
    CHECK(near(written.bones[0][1].translation, Vec3{}));
    CHECK(!near(written.bones[0][0].translation, Vec3{}));

    const double time = 0.625;
    const qk_playback c_one{clips, 1, {}, qk_floats_doubles(&time)};
    LIKE_C(kernels.sample(grid(out.t).slice_rows(0, 1), {}, qk::playback(from_frames, time), memory),
           qk_sample(backend, 1, joints, grid(out.t).raw, nullptr, c_one, memory.data(), memory.size(),
                     nullptr));

    auto error = qk::info<qk_error_info>();
    const auto too_few = qk::playback({clips, 1}, qk::indices(which), a.x.slice(0, rows));
    CHECK(kernels.sample(grid(out.t), {}, too_few, memory, &error) == QK_ERROR_CLIP_OUT_OF_RANGE);
    CHECK(error.index == 1);
    CHECK(!kernels.root_motion(out.t.slice(0, 3), too_few.slice(2, 3), 0.5, &error));
    CHECK(error.index == 0);
}

static void check_kinematics() {
    const qk::KinematicsOptions options{roots, 1};
    const qk_kinematics_options c_options{sizeof c_options, 1, 1, roots.raw};
    CHECK(options.view().count == rows && options.view().raw.subtree == 1);
    const qk::Scratch scratch(memory.data(), memory.size());
    const auto poses = grid(a.t);
    LIKE_C(kernels.local_to_model(grid(out.t), skeleton, poses, scratch, options),
           qk_local_to_model(backend, rows, grid(out.t).raw, skeleton.get(), poses.raw, &c_options,
                             scratch.memory, scratch.size));
    LIKE_C(kernels.model_to_local(grid(out.t), skeleton, poses, scratch, options),
           qk_model_to_local(backend, rows, grid(out.t).raw, skeleton.get(), poses.raw, &c_options,
                             scratch.memory, scratch.size));
    LIKE_C(kernels.make_model_additive(grid(out.t), skeleton, poses, grid(b.t), scratch),
           qk_make_model_additive(backend, rows, grid(out.t).raw, skeleton.get(), poses.raw, grid(b.t).raw,
                                  scratch.memory, scratch.size));
    const auto tops = grid(qk::MatricesMut<3, 4>(out.m.raw, count));
    LIKE_C(kernels.local_to_matrices(tops, skeleton, poses, scratch, options),
           qk_local_to_matrices(backend, rows, tops.raw, QK_MAT3X4, skeleton.get(), poses.raw,
                                &c_options, scratch.memory, scratch.size));
}

static const uint8_t palette[] = {3, 0};
static const qk::Skin skin(b.m.slice(0, 2), qk::indices(palette));
static const qk_skin c_skin{sizeof c_skin, 2, b.m.raw, qk_indices_of(palette, 1, 1)};
static const auto skinned = qk::rows_of(extra.m.slice(0, 2 * rows), 2);

static void check_skinning() {
    LIKE_C(kernels.skinning_matrices(skinned, grid(a.m), skin, memory),
           qk_skinning_matrices(backend, rows, joints, skinned.raw, QK_MAT4, grid(a.m).raw, &c_skin,
                                memory.data(), memory.size(), nullptr));
}

static const qk::TwoBoneGoals goals{c.v.slice(0, rows), b.v.slice(0, rows), d.x.slice(0, rows),
                                    out.x.slice(0, rows), 0.2f};
static const qk_two_bone_goals c_goals{sizeof c_goals, 0.2f, c.v.raw, b.v.raw, d.x.raw, out.x.raw};
static const qk::Limb limb{{1, 2, 3}, goals, {0.6f, 0, 0.8f}, true};
static const qk_limb c_limb{sizeof c_limb, {1, 2, 3}, {0.6f, 0, 0.8f}, 1, &c_goals};

static void check_limbs() {
    CHECK(goals.view().count == rows && goals.view().raw.reached.value == out.x.raw.value);
    CHECK(limb.with(c_goals).goals == &c_goals && limb.with(c_goals).joints[2] == 3);
    const auto starts = a.v.slice(0, rows), middles = a.v.slice(rows, rows);
    const auto ends = d.v.slice(0, rows), hinges = d.v.slice(rows, rows);
    LIKE_C(kernels.two_bone_turns(out.q.slice(0, rows), extra.q.slice(0, rows), starts, middles,
                                  ends, hinges, goals),
           qk_two_bone_turns(backend, rows, out.q.raw, extra.q.raw, starts.raw, middles.raw,
                             ends.raw, hinges.raw, &c_goals));
    const auto posed = [] {
        written.bones[0] = a.bones;
        return grid(out.t);
    };
    LIKE_C(kernels.two_bone_ik(posed(), skeleton, limb, roots),
           qk_two_bone_ik(backend, rows, posed().raw, skeleton.get(), &c_limb, roots.raw, nullptr));
}

static void check_layers() {
    const auto weights = b.x.slice(0, rows), mask = c.x.slice(0, joints);
    const qk::Layer layers[] = {{playback(), weights, QK_LAYER_BLEND, mask},
                                {grid(c.t)},
                                {grid(d.t), weights, QK_LAYER_OVERRIDE, mask}};
    const qk_layer c_layers[] = {
        {sizeof(qk_layer), QK_LAYER_BLEND, c_playback(), {}, weights.raw, mask.raw},
        {sizeof(qk_layer), QK_LAYER_BLEND, {}, grid(c.t).raw, {}, {}},
        {sizeof(qk_layer), QK_LAYER_OVERRIDE, {}, grid(d.t).raw, weights.raw, mask.raw}};
    auto blend = qk::defaults(qk_blend_options_init);
    blend.rest_threshold = 3;
    LIKE_C(kernels.blend(grid(out.t), skeleton, {layers[0], layers[1], layers[2]}, memory, &blend),
           qk_blend(backend, rows, 3, grid(out.t).raw, skeleton.get(), c_layers, &blend,
                    memory.data(), memory.size(), nullptr));
    const std::vector<qk::Layer> many(40, layers[1]);
    const std::vector<qk_layer> c_many(many.size(), c_layers[1]);
    std::vector<char> more_memory(skeleton.scratch_size(many.size()));
    LIKE_C(kernels.blend(grid(out.t), skeleton, many, more_memory),
           qk_blend(backend, rows, many.size(), grid(out.t).raw, skeleton.get(), c_many.data(), nullptr,
                    more_memory.data(), more_memory.size(), nullptr));

    const qk::Limb limbs[] = {limb};
    const qk::AnimateOptions options{&blend, qk::Limbs(limbs), {roots}, skin};
    const qk_animate_options c_options{sizeof c_options, 1, &c_limb, &blend, &c_roots, &c_skin};
    const auto tops = grid(qk::MatricesMut<3, 4>(out.m.raw, count));
    const qk::Outputs outputs{grid(out.t), grid(extra.t), tops, skinned};
    const qk_outputs c_outputs{sizeof c_outputs,  QK_MAT3X4, QK_MAT4,    grid(out.t).raw,
                               grid(extra.t).raw, tops.raw,  skinned.raw};
    LIKE_C(kernels.animate(outputs, skeleton, qk::Layers(layers), memory, options),
           qk_animate(backend, rows, 3, &c_outputs, skeleton.get(), c_layers, &c_options,
                      memory.data(), memory.size(), nullptr));
}

void check_rig() {
    check_builders();
    check_poses();
    check_playback();
    check_kinematics();
    check_skinning();
    check_limbs();
    check_layers();
}
