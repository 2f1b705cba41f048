// Tests of quatkern.hpp.
#include <array>
#include <cmath>
#include <cstdio>
#include <quatkern.hpp>
#include <vector>

namespace {

int failures = 0;
#define EXPECT(holds) ((holds) || (std::printf("line %d: %s\n", __LINE__, #holds), ++failures))
#define EXPECT_STATUS(call, expected) EXPECT((call) == (expected))

using Quat = std::array<float, 4>;
using Vec3 = std::array<float, 3>;
struct Bone {
    Vec3 position;
    Quat rotation;
    double weight;
};

const qk::Kernels kernels;
const Quat identity{0, 0, 0, 1};

Quat about_z(float angle) { return {0, 0, std::sin(angle / 2), std::cos(angle / 2)}; }

template <class Floats>
bool near(const Floats &a, const Floats &b) {
    bool close = true;
    for (std::size_t i = 0; i < a.size(); ++i) close = close && std::fabs(a[i] - b[i]) < 2e-6f;
    return close;
}

void constness_follows_the_range() {
    std::vector<Bone> bones;
    const auto &fixed = bones;
    static_assert(std::is_same_v<decltype(qk::xyzw(bones, &Bone::rotation)), qk::QuatsMut>);
    static_assert(std::is_same_v<decltype(qk::xyzw(fixed, &Bone::rotation)), qk::Quats>);
    static_assert(std::is_same_v<decltype(qk::xyzw(qk::one(identity))), qk::Quats>);
    static_assert(std::is_convertible_v<qk::QuatsMut, qk::Quats>);
    static_assert(!std::is_convertible_v<qk::Quats, qk::QuatsMut>);
    static_assert(!std::is_convertible_v<qk::Vec3sMut, qk::Quats>);
    static_assert(!std::is_convertible_v<qk::MatricesMut<3, 3>, qk::MatricesMut<4, 4>>);
    static_assert(!std::is_convertible_v<const std::vector<int> &, qk::Span<int>>);
    EXPECT(kernels.normalize(qk::xyzw(bones, &Bone::rotation), qk::xyzw(fixed, &Bone::rotation)));
}

void every_kind_of_range_is_viewed() {
    Bone bones[2] = {{{1, 2, 3}, identity, 0.25}, {{4, 5, 6}, identity, 0.75}};
    const auto rotations = qk::xyzw(bones, &Bone::rotation);
    const Quat turned = about_z(2);
    EXPECT(kernels.slerp(rotations, rotations, qk::xyzw(qk::one(turned)),
                         qk::floats(bones, &Bone::weight)));
    EXPECT(near(bones[0].rotation, about_z(0.5f)) && near(bones[1].rotation, about_z(1.5f)));

    std::vector<double> x(2), y(2), z(2), w(2);
    EXPECT(kernels.pow(qk::arrays(x, y, z, w), rotations, 2));
    float real_first[2][4];
    EXPECT(kernels.copy(qk::wxyz(qk::Span(real_first, 2)), qk::arrays(x, y, z, w)));
    EXPECT(std::fabs(real_first[1][0] - std::cos(1.5f)) < 1e-6f && real_first[1][3] == static_cast<float>(z[1]));

    float padded[2][3][4] = {}, columns[2][9];
    EXPECT(kernels.to_matrix(qk::row_major<3, 3>(padded), rotations));
    EXPECT(kernels.copy(qk::column_major<3, 3>(columns), qk::row_major<3, 3>(padded)));
    EXPECT(std::fabs(padded[1][1][0] - std::sin(1.5f)) < 1e-6f && columns[1][1] == padded[1][1][0]);
}

void lengths_are_checked() {
    std::vector<Quat> three(3, about_z(1)), four(4, identity);
    std::vector<float> x(3), y(3), z(3), w(4);
    const auto out = qk::xyzw(three);
    EXPECT_STATUS(kernels.mul(out, out, qk::xyzw(four)), QK_ERROR_LENGTH_MISMATCH);
    EXPECT_STATUS(kernels.pow(out, out, qk::floats(w)), QK_ERROR_LENGTH_MISMATCH);
    EXPECT_STATUS(kernels.copy(out, qk::arrays(x, y, z, w)), QK_ERROR_LENGTH_MISMATCH);
    EXPECT_STATUS(kernels.copy(out, qk::xyzw(four).slice(2, 3)), QK_ERROR_INDEX_OUT_OF_RANGE);
    EXPECT_STATUS(kernels.mean_poses(out, {}, qk::rows_of(qk::xyzw(four), 3)),
                  QK_ERROR_LENGTH_MISMATCH);
    EXPECT_STATUS(kernels.mean_poses(out, {}, qk::rows_of(qk::xyzw(four), 2)),
                  QK_ERROR_LENGTH_MISMATCH);
    EXPECT(three[0] == about_z(1));

    EXPECT(kernels.copy(qk::xyzw(four).slice(1, 3), out));
    EXPECT(four[0] == identity && four[3] == about_z(1));
    float blocks[64] = {};
    const qk::Quats blocked(qk_quats_blocks(blocks), 16);
    EXPECT_STATUS(kernels.copy(out, blocked.slice(3, 3)), QK_ERROR_INSIDE_BLOCK);
}

void an_array_of_doubles_picks_the_calls_in_doubles() {
    const double half = 0.5 + 1e-9, halves[] = {0.5, 0.5 + 2e-9}, weights[] = {3, 3};
    std::array<double, 4> turns[2];
    for (int i = 0; i < 2; ++i) turns[i] = {0, 0, std::sin(halves[i]), std::cos(halves[i])};
    const auto q = qk::xyzw<double>(turns);
    const auto w = qk::floats(weights);
    const auto is_between = [&](const double (&found)[4]) {
        return std::abs(found[2] - std::sin(half)) < 1e-14;
    };
    double mean[4], streamed[4], average[4], fitted[4], angle = 0;
    qk_mean_accumulator sums{};
    EXPECT(kernels.mean(mean, q, w) && is_between(mean));
    EXPECT(kernels.accumulate(sums, q) && kernels.accumulated_mean(streamed, sums));
    EXPECT(is_between(streamed) && kernels.average(average, q, w) && is_between(average));
    EXPECT(kernels.average_angle(angle, qk::floats(halves), w, 0));
    EXPECT(std::abs(angle - half) < 1e-14);

    using Point = std::array<double, 3>;
    const Point from[] = {{1, 0, 0}, {0, 0, 1}}, far[] = {{5e6, 0, 0}, {5e6, 0, 0}};
    const Point to[] = {{std::cos(2 * half), std::sin(2 * half), 0}, {0, 0, 1}};
    EXPECT(kernels.fit_rotation(fitted, qk::xyz<double>(from), qk::xyz<double>(to)));
    Point moved[2];
    const auto placed = qk::transforms(qk::xyzw<double>(qk::one(fitted)), qk::xyz<double>(far));
    EXPECT(kernels.transform_points(qk::xyz<double>(moved), placed, qk::xyz<double>(from)));
    EXPECT(is_between(fitted) && std::abs(moved[0][0] - 5e6 - to[0][0]) < 1e-8);
}

void shared_values_alone_count_as_one() {
    const Quat turned = about_z(1);
    const auto shared = qk::xyzw(qk::one(turned));
    float mean[4];
    qk_mean_accumulator sums{};
    EXPECT(kernels.accumulate(sums, shared, 2.0f) && kernels.accumulated_mean(mean, sums));
    EXPECT(near(Quat{mean[0], mean[1], mean[2], mean[3]}, turned));
    Quat pose[1];
    EXPECT(kernels.mean_poses(qk::xyzw(pose), {}, qk::every_row(shared)) && near(pose[0], turned));

    const float speeds[] = {0, 3};
    const Quat examples[] = {identity, turned};
    qk::BlendSpace space;
    EXPECT(space.fit(qk::per_row(qk::floats(speeds)), qk::rows_of(qk::xyzw(examples), 1)));
    EXPECT(space.number_count() == 1 && space.rotation_count() == 0);

    const int32_t none = QK_NO_PARENT;
    const Vec3 offsets[2] = {};
    EXPECT_STATUS(qk::Skeleton().create(qk::one(none), qk::transforms(shared, qk::xyz(offsets))),
                  QK_ERROR_LENGTH_MISMATCH);
}

void grids_and_options_arrive() {
    const Quat poses[] = {about_z(0), about_z(1), about_z(1), about_z(3)};
    const float weights[] = {3, 1};
    Quat blend[2];
    auto options = qk::defaults(qk_average_options_init);
    options.method = QK_AVERAGE_SASQUATCH;
    EXPECT(kernels.average_poses(qk::xyzw(blend), {}, qk::rows_of(qk::xyzw(poses), 2),
                                 qk::per_row(qk::floats(weights)), &options));
    EXPECT(near(blend[0], about_z(0.25f)) && near(blend[1], about_z(1.5f)));

    const double key_times[] = {0, 1, 1, 3};
    auto error = qk::info<qk_error_info>();
    EXPECT_STATUS(kernels.resample(qk::xyzw(blend), {}, qk::floats(key_times), qk::xyzw(poses), 0.5,
                                   nullptr, &error),
                  QK_ERROR_REPEATED_TIME);
    EXPECT(error.has_index && error.index == 2);
}

void a_log_is_integrated_smoothed_and_fitted() {
    const Quat start = about_z(3);
    const Vec3 spin{0, 0, 2};
    Quat track[3], smooth[3];
    EXPECT(kernels.integrate_track(qk::xyzw(track), qk::xyzw(qk::Span(&start, 1)),
                                   qk::xyz(qk::one(spin)), 0.25, QK_FRAME_BODY));
    const float window[] = {1, 2, 1};
    EXPECT(kernels.smooth_track(qk::xyzw(smooth), {}, qk::xyzw(track), qk::floats(window)));
    EXPECT(near(track[2], about_z(4.5f)) && near(smooth[1], about_z(4)));

    const Vec3 from[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, to[] = {{0, 2, 0}, {-2, 0, 0}, {0, 0, 2}};
    float turn[4];
    EXPECT(kernels.fit_rotation(turn, qk::xyz(from), qk::xyz(to)) && turn[2] > 0.707f);
    Quat rotation[1];
    Vec3 translation[1], scale[1];
    const auto out = qk::transforms(qk::xyzw(rotation), qk::xyz(translation), qk::xyz(scale));
    auto fit = qk::info<qk_fit_info>();
    EXPECT(kernels.fit_transform(out, qk::xyz(from), qk::xyz(to), {}, QK_FIT_SCALED, &fit));
    EXPECT(rotation[0][2] > 0.707f && near(scale[0], Vec3{2, 2, 2}) && fit.residual < 1e-6f);
    EXPECT(kernels.fit_transforms(out, {}, {}, qk::rows_of(qk::xyz(to), 3),
                                  qk::rows_of(qk::xyz(from), 3), {}, QK_FIT_RIGID));
    EXPECT(rotation[0][2] < -0.707f && near(scale[0], Vec3{1, 1, 1}));
}

struct Joint {
    Quat rotation;
    Vec3 translation;
};

template <class Range>
auto transforms_of(Range &joints) {
    return qk::transforms(qk::xyzw(joints, &Joint::rotation), qk::xyz(joints, &Joint::translation));
}

// Two bones of length 1 along x, and two frames in which the first turns from 0 to 1 rad.
const int32_t parents[] = {QK_NO_PARENT, 0, 1};
const std::vector<Joint> rest = {
    {identity, {0, 0, 0}}, {identity, {1, 0, 0}}, {identity, {1, 0, 0}}};
const std::vector<Joint> frames = {rest[0], rest[1], rest[2], {about_z(1), {0, 0, 0}},
                                   rest[1], rest[2]};

void owners_move_and_survive_failure() {
    static_assert(!std::is_copy_constructible_v<qk::Skeleton>);
    qk::Skeleton skeleton;
    EXPECT(!skeleton && skeleton.create(parents, transforms_of(rest)));
    EXPECT_STATUS(skeleton.create(parents, transforms_of(frames)), QK_ERROR_LENGTH_MISMATCH);
    const qk::Skeleton moved = std::move(skeleton);
    EXPECT(!skeleton && moved.joint_count() == 3 && moved.parent(2) == 1);

    std::vector<Joint> three(3), two(2);
    EXPECT(moved.rest(transforms_of(three)) && three[2].translation == rest[2].translation);
    EXPECT_STATUS(moved.rest(transforms_of(two)), QK_ERROR_LENGTH_MISMATCH);
    EXPECT_STATUS(skeleton.rest(transforms_of(two)), QK_ERROR_NULL_POINTER);
}

void a_clip_is_built_from_rotations() {
    qk::Skeleton skeleton;
    qk::Clip clip;
    EXPECT(skeleton.create(parents, transforms_of(rest)));
    const auto turns = qk::rows_of(qk::xyzw(frames, &Joint::rotation), 3);
    EXPECT(clip.create_from_rotations(skeleton, turns, {}, 1) && clip.start() == 0);
    const Vec3 path[] = {{0, 0, 0}, {0, 0, 2}}, too_long[3] = {};
    EXPECT_STATUS(clip.create_from_rotations(skeleton, turns, qk::xyz(too_long), 1),
                  QK_ERROR_LENGTH_MISMATCH);
    auto options = qk::defaults(qk_clip_options_init);
    options.root_motion = QK_ROOT_MOTION_GROUND;
    options.heading = QK_HEADING_NONE;
    EXPECT(clip.create_from_rotations(skeleton, turns, qk::xyz(path), 1, &options));
    const qk_clip *clips[] = {clip.get()};
    const float from[] = {0}, to[] = {0.5f};
    std::vector<Joint> step(1);
    EXPECT(kernels.root_motion(transforms_of(step), qk::playback(clips, {}, qk::floats(from)),
                               qk::floats(to)));
    EXPECT(near(step[0].translation, Vec3{0, 0, 1}));
}

void nodes_are_sorted_and_decomposed() {
    const int32_t children_first[] = {2, -1, 1};
    int32_t sorted[3];
    uint32_t old_of_new[3], new_of_old[3];
    EXPECT(qk::sort_parents_first(sorted, old_of_new, new_of_old, children_first));
    EXPECT(sorted[2] == 1 && old_of_new[0] == 1 && new_of_old[0] == 2);

    const float quarter_turn[1][12] = {{0, -1, 0, 1, 1, 0, 0, 2, 0, 0, 1, 3}};
    std::vector<Joint> node(1);
    float shear[] = {9};
    EXPECT(kernels.decompose(qk::rows_of(transforms_of(node), 1), qk::rows_of(qk::floats(shear), 1),
                             qk::rows_of(qk::row_major<3, 4>(quarter_turn), 1)));
    EXPECT(near(node[0].translation, Vec3{1, 2, 3}) && shear[0] < 1e-6f);
    EXPECT(near(node[0].rotation, about_z(1.5707964f)));
}

void a_crowd_is_animated() {
    qk::Skeleton skeleton;
    qk::Clip clip;
    EXPECT(skeleton.create(parents, transforms_of(rest)));
    EXPECT(clip.create_from_frames(qk::rows_of(transforms_of(frames), 3), 1));
    const qk_clip *clips[] = {clip.get()};
    const float times[] = {0.25f, 1}, three_weights[] = {1, 1, 1};
    const uint8_t which[] = {0, 0};
    const qk::Playback playing = qk::playback(clips, qk::indices(which), qk::floats(times));
    std::vector<char> scratch(skeleton.scratch_size(2));
    std::vector<Joint> local(6), model(6);
    std::vector<Vec3> spins(6);
    float matrices[6][12];
    const qk::PosesMut poses = qk::rows_of(transforms_of(local), 3),
                       placed = qk::rows_of(transforms_of(model), 3);

    qk::Outputs out;
    out.matrices = qk::rows_of(qk::row_major<3, 4>(matrices), 3);
    EXPECT(kernels.animate(out, skeleton, {qk::Layer(playing)}, scratch));
    EXPECT(std::fabs(matrices[5][7] - 2 * std::sin(1.0f)) < 2e-6f);
    EXPECT_STATUS(
        kernels.animate(out, skeleton, {qk::Layer(playing, qk::floats(three_weights))}, scratch),
        QK_ERROR_LENGTH_MISMATCH);

    // The second character alone, and only its first two joints.
    const uint8_t joint_counts[] = {3, 2};
    qk::AnimateOptions detail;
    detail.joint_counts = qk::indices(joint_counts);
    qk::Crowd crowd;
    EXPECT(crowd.create(out, skeleton, {qk::Layer(playing)}, detail));
    const float second = matrices[4][7];
    matrices[1][7] = matrices[4][7] = matrices[5][7] = 9;
    EXPECT(kernels.animate_range(crowd, 1, 1, scratch));
    EXPECT(matrices[1][7] == 9 && matrices[4][7] == second && matrices[5][7] == 9);
    EXPECT_STATUS(kernels.animate_range(crowd, 1, 2, scratch), QK_ERROR_INDEX_OUT_OF_RANGE);
    EXPECT(crowd.create(out, skeleton, {qk::Layer(playing)}) && kernels.animate_range(crowd, 0, 2, scratch));
    EXPECT(std::fabs(matrices[5][7] - 2 * std::sin(1.0f)) < 2e-6f);

    // Through a buffer, with the second character in a job of its own.
    qk::PoseBuffer buffer;
    qk::Outputs buffered;
    buffered.local = buffer.poses_mut();
    EXPECT_STATUS(kernels.animate(buffered, skeleton, {qk::Layer(playing)}, scratch), QK_ERROR_NULL_POINTER);
    EXPECT(buffer.create(2, 3));
    buffered.local = buffer.poses_mut();
    EXPECT(kernels.animate(buffered, skeleton, {qk::Layer(playing)}, scratch));
    matrices[5][7] = 9;
    EXPECT(kernels.local_to_matrices(out.matrices.slice_rows(1, 1), skeleton, buffer.poses().slice_rows(1, 1), scratch));
    EXPECT(std::fabs(matrices[5][7] - 2 * std::sin(1.0f)) < 2e-6f);

    qk::Velocities velocities;
    velocities.angular = qk::rows_of(qk::xyz(spins), 3);
    EXPECT(kernels.sample(poses, velocities, playing, scratch) && near(spins[0], Vec3{0, 0, 1}));
    EXPECT(kernels.blend(poses, skeleton,
                         {qk::Layer(poses), qk::Layer(qk::every_row(transforms_of(rest)))},
                         scratch));
    EXPECT(near(local[3].rotation, about_z(0.5f)));

    const Vec3 target{1, 1, 0};
    const qk::Limb limbs[] = {{{0, 1, 2}, {qk::xyz(qk::one(target))}, {0, 0, 1}}};
    EXPECT(kernels.two_bone_ik(poses, skeleton, limbs[0]));
    EXPECT(kernels.local_to_model(placed, skeleton, poses, scratch) &&
           near(model[5].translation, target));
    EXPECT_STATUS(
        kernels.local_to_model(qk::rows_of(transforms_of(model), 2), skeleton, poses, scratch),
        QK_ERROR_LENGTH_MISMATCH);

    float skinned[6][16];
    float binds[3][12];
    const std::vector<Joint> unmoved(3, rest[0]);
    EXPECT(kernels.transforms_to_matrices(qk::rows_of(qk::row_major<3, 4>(binds), 3),
                                          qk::every_row(transforms_of(unmoved))));
    const qk::Skin skin(qk::row_major<3, 4>(binds));
    EXPECT(kernels.skinning_matrices(qk::rows_of(qk::column_major<4, 4>(skinned), 3),
                                     qk::rows_of(qk::row_major<3, 4>(matrices), 3), skin, scratch));
    EXPECT(skinned[5][13] == matrices[5][7]);

    // The second character alone, as one job, with every option.
    const std::vector<Joint> roots = {rest[0], rest[1]};
    const std::vector<qk::Layer> layers(2, qk::Layer(playing.slice(1, 1)));
    qk::AnimateOptions options{nullptr, limbs, {transforms_of(roots).slice(1, 1)}, skin};
    qk::Outputs job;
    job.skinning = qk::rows_of(qk::column_major<4, 4>(skinned), 3);
    job.skinning = job.skinning.slice_rows(1, 1);
    static_assert(!std::is_convertible_v<std::vector<qk::Limb>, qk::Limbs>);
    EXPECT(kernels.animate(job, skeleton, layers, scratch, options));
    EXPECT(near(Vec3{skinned[5][12], skinned[5][13], skinned[5][14]}, target) &&
           skinned[3][12] == 1 && skinned[0][12] == 0);
    options.kinematics.roots = transforms_of(roots);
    EXPECT_STATUS(kernels.animate(job, skeleton, layers, scratch, options),
                  QK_ERROR_LENGTH_MISMATCH);
}

void a_transition_fades_from_the_old_pose() {
    qk::Skeleton skeleton;
    EXPECT(skeleton.create(parents, transforms_of(rest)));
    const qk::Poses both = qk::rows_of(transforms_of(frames), 3), still = both.slice_rows(0, 1);
    const size_t size = qk::transition_size(3);
    std::vector<float> memory(2 * size);
    const qk::FloatGridMut states = qk::rows_of(qk::floats(memory), size);
    const float ago[] = {-2}, durations[] = {0, 2}, elapsed[] = {0, 1};
    const uint8_t second[] = {1};
    const auto from = qk::MovingPoses{both.slice_rows(1, 1)}.with_nearby(still, qk::floats(ago));
    EXPECT_STATUS(kernels.start_transitions(states, from, {still}), QK_ERROR_LENGTH_MISMATCH);
    EXPECT(kernels.start_transitions(states, from, {still}, qk::indices(second)));

    std::vector<Joint> local(6, rest[0]);
    qk::Outputs out;
    out.local = qk::rows_of(transforms_of(local), 3);
    qk::AnimateOptions options;
    options.transitions = {states, qk::floats(durations), qk::floats(elapsed)};
    std::vector<char> scratch(skeleton.scratch_size());
    EXPECT(kernels.animate(out, skeleton, {}, scratch, options));
    EXPECT(local[0].rotation == identity && near(local[3].rotation, about_z(0.625f)));
    EXPECT(kernels.apply_transitions(out.local, {}, options.transitions));
    EXPECT(near(local[3].rotation, about_z(1.25f)));
    options.transitions.states = qk::rows_of(qk::floats(memory).slice(0, 16), 8);
    EXPECT_STATUS(kernels.animate(out, skeleton, {}, scratch, options), QK_ERROR_LENGTH_MISMATCH);
}

void each_character_has_its_own_mask() {
    qk::Skeleton skeleton;
    EXPECT(skeleton.create(parents, transforms_of(rest)));
    std::vector<Joint> local(6, rest[0]);
    const qk::PosesMut out = qk::rows_of(transforms_of(local), 3);
    const float masks[] = {1, 1, 1, 0.5f, 0, 0};
    uint8_t which[] = {1, 0};
    const qk::Layer turned(qk::every_row(transforms_of(frames).slice(3, 3)), {}, QK_LAYER_OVERRIDE);
    const qk::Layer masked = turned.with_masks(qk::rows_of(qk::floats(masks), 3), qk::indices(which));
    std::vector<char> scratch(skeleton.scratch_size(1));
    EXPECT(kernels.blend(out, skeleton, {masked}, scratch));
    EXPECT(near(local[0].rotation, about_z(0.5f)) && near(local[3].rotation, about_z(1)));
    which[1] = 2;
    EXPECT_STATUS(kernels.blend(out, skeleton, {masked}, scratch), QK_ERROR_INDEX_OUT_OF_RANGE);
}

void a_joint_is_aimed() {
    qk::Skeleton skeleton;
    EXPECT(skeleton.create(parents, transforms_of(rest)));
    std::vector<Joint> local = rest;
    qk::Outputs out;
    out.local = qk::rows_of(transforms_of(local), 3);
    const uint32_t chain[] = {0, 2};
    const float shares[] = {0, 1}, too_few[] = {1};
    const Vec3 targets[] = {{3, 1, 0}};
    float misses[] = {9};
    using AimJoints = decltype(qk::Aim::joints);
    static_assert(std::is_constructible_v<AimJoints, std::vector<uint32_t> &>);
    static_assert(!std::is_constructible_v<AimJoints, std::vector<uint32_t>>);
    qk::Aim aims[] = {{chain, {1, 0, 0}, qk::xyz(targets), shares}};
    aims[0].misses = qk::floats(misses);
    EXPECT(kernels.aim_ik(out.local, skeleton, aims[0]));
    EXPECT(near(local[2].rotation, about_z(std::atan(1.0f))) && misses[0] < 1e-6f);

    qk::AnimateOptions options;
    options.aims = aims;
    aims[0].shares = {};
    std::vector<char> scratch(skeleton.scratch_size());
    EXPECT(kernels.animate(out, skeleton, {}, scratch, options));
    EXPECT(near(local[0].rotation, about_z(std::atan(1.0f) / 2)) && misses[0] < 1e-6f);
    aims[0].shares = too_few;
    EXPECT_STATUS(kernels.animate(out, skeleton, {}, scratch, options), QK_ERROR_LENGTH_MISMATCH);
}

void models_are_fitted_rebuilt_and_used() {
    const Quat recorded[] = {about_z(-0.5f), about_z(0), about_z(0.5f)};
    const qk::QuatGrid examples = qk::rows_of(qk::xyzw(recorded), 1);
    Quat pose[] = {about_z(2)};
    const qk::QuatGridMut out = qk::rows_of(qk::xyzw(pose), 1);

    qk::JointModels fitted, models;
    EXPECT(fitted.fit(examples) && models.from_parameters(fitted.parameters()));
    EXPECT(kernels.project_to_limits(out, models, out) &&
           std::fabs(pose[0][2] - recorded[2][2]) < 1e-4f);
    EXPECT_STATUS(kernels.project_to_limits(out, models, examples), QK_ERROR_LENGTH_MISMATCH);

    const float inputs[] = {0, 1, 2}, query[] = {0};
    qk::BlendSpace space;
    EXPECT(space.fit({qk::rows_of(qk::floats(inputs), 1)}, examples) && space.example_count() == 3);
    EXPECT(kernels.blend_space_poses(out, {}, space, {qk::rows_of(qk::floats(query), 1)}) &&
           near(pose[0], recorded[0]));

    qk::Eigenpostures postures;
    EXPECT(postures.fit(examples) && postures.error_curve().size() == 4);
    std::vector<float> coefficients(postures.component_count());
    const qk::FloatGridMut encoded = qk::rows_of(qk::floats(coefficients), coefficients.size());
    EXPECT(
        kernels.encode_postures(encoded, postures, qk::every_row(qk::xyzw(qk::one(recorded[2])))));
    EXPECT(kernels.decode_postures(out, postures, encoded) && near(pose[0], recorded[2]));
}

void a_chain_reaches_its_goal() {
    qk::Skeleton skeleton;
    qk::Chain chain;
    EXPECT(skeleton.create(parents, transforms_of(rest)) && chain.create(skeleton, 0, 2));
    std::vector<Joint> local = rest;
    const qk::Poses poses = qk::rows_of(transforms_of(local), 3);
    const Vec3 goals[] = {{1, 1, 0}};
    Vec3 reached[1];
    EXPECT(kernels.solve_chain(qk::rows_of(qk::xyzw(local, &Joint::rotation), 3), {}, {}, chain,
                               poses, qk::xyz(goals)));
    EXPECT(kernels.chain_effectors(qk::xyz(reached), chain, poses) && chain.joints().size() == 3);
    EXPECT(std::hypot(reached[0][0] - 1, reached[0][1] - 1, reached[0][2]) < 2e-3f);
}

void curves_and_markers_play_with_a_clip() {
    qk::Skeleton skeleton;
    qk::Clip clip;
    const double times[] = {0, 2};
    const float values[] = {0, 1, 1, 0}, from[] = {0.5f}, to[] = {3}, at_rest[] = {9, 9, 7};
    EXPECT(skeleton.create(parents, transforms_of(rest)));
    auto options = qk::defaults(qk_clip_options_init);
    options.duration = 2;
    options.ends = QK_ENDS_LOOP;
    EXPECT(clip.create_from_tracks(skeleton, {}, &options));
    qk::CurveTrack tracks[] = {{0, qk::floats(times), qk::rows_of(qk::floats(values), 4)}};
    EXPECT_STATUS(clip.set_curves(tracks), QK_ERROR_LENGTH_MISMATCH);
    tracks[0].values = qk::rows_of(qk::floats(values), 2);
    const qk_marker markers[] = {{1.5, 8}, {0.25, 7}};
    qk_marker first;
    EXPECT(clip.set_curves(tracks) && clip.set_markers(markers) && clip.marker(first, 0));
    EXPECT(clip.curve_count() == 2 && clip.marker_count() == 2 && first.id == 7);

    const qk_clip *clips[] = {clip.get()};
    const auto playback = qk::playback(clips, {}, qk::floats(from));
    Vec3 curves;
    const auto out = qk::rows_of(qk::floats(curves), 3);
    EXPECT(kernels.sample_curves(out, playback) && curves == (Vec3{0.25f, 0.75f, 0}));
    std::vector<char> scratch(skeleton.scratch_size(2));
    const qk::Layer added{playback, {}, QK_LAYER_ADDITIVE_BODY};
    EXPECT(kernels.blend_curves(out, skeleton, {playback, added}, scratch,
                                {nullptr, qk::floats(at_rest)}));
    EXPECT(curves == (Vec3{0.5f, 1.5f, 7}));

    qk_passed_marker passed[4];
    size_t count = 0;
    EXPECT(kernels.passed_markers(passed, count, playback, qk::floats(to)) && count == 2);
    EXPECT(passed[0].id == 8 && passed[1].id == 7 && passed[1].time == 2.25);
}

void a_pose_is_mirrored_and_retargeted() {
    const auto view = [](auto &bones) {
        return qk::transforms(qk::xyzw(bones, &Bone::rotation), qk::xyz(bones, &Bone::position));
    };
    const int32_t fork[] = {QK_NO_PARENT, 0, 0}, line[] = {QK_NO_PARENT, 0};
    Bone legs[] = {{{0, 1, 0}, identity, 0}, {{1, -1, 0}, identity, 0}, {{-1, -1, 0}, identity, 0}};
    Bone stilt[] = {{{0, 2, 0}, identity, 0}, {{0, -2, 0}, identity, 0}};
    qk::Skeleton biped, tall;
    EXPECT(biped.create(fork, view(legs)) && tall.create(line, view(stilt)));
    std::vector<char> scratch(biped.scratch_size());

    qk::Mirror mirror;
    const uint8_t partners[] = {0, 2, 1};
    EXPECT_STATUS(mirror.create(biped, {}, qk::indices(partners), {0, 0, 1}), QK_ERROR_NOT_SYMMETRIC);
    EXPECT(mirror.create(biped, {}, qk::indices(partners), {1, 0, 0}) && mirror.joint_count() == 3);
    legs[0].position[0] = 3;
    legs[1].rotation = about_z(1);
    const auto pose = qk::rows_of(view(legs), 3);
    EXPECT(kernels.mirror_poses(pose, mirror, pose, scratch));
    EXPECT(near(legs[0].position, {-3, 1, 0}) && near(legs[2].rotation, about_z(-1)));
    Bone lean[] = {{{}, identity, 0}, {{1, 0, 0}, about_z(1), 0}, {{}, identity, 0}};
    const auto differences = qk::rows_of(view(lean), 3);
    EXPECT(kernels.mirror_additive(differences, mirror, differences, QK_FRAME_BODY, scratch));
    EXPECT(near(lean[2].position, {-1, 0, 0}) && near(lean[2].rotation, about_z(-1)));
    Bone step[] = {{{1, 0, 1}, about_z(1), 0}};
    EXPECT(kernels.mirror_root_motion(view(step), mirror, view(step)));
    EXPECT(near(step[0].position, {-1, 0, 1}) && near(step[0].rotation, about_z(-1)));

    qk::Retarget retarget;
    const int32_t sources[] = {0, 2};
    EXPECT_STATUS(retarget.create(tall, biped, fork, 0), QK_ERROR_LENGTH_MISMATCH);
    EXPECT(retarget.create(tall, biped, sources, 0) && retarget.travel_scale() == 2);
    EXPECT(kernels.retarget_root_motion(view(step), retarget, view(step)) && near(step[0].position, {-2, 0, 2}));
    EXPECT(retarget.joint_count() == 2 && retarget.source_joint_count() == 3);
    EXPECT(kernels.retarget_poses(qk::rows_of(view(stilt), 2), retarget, pose, scratch));
    EXPECT(near(stilt[0].position, {-6, 2, 0}) && near(stilt[1].rotation, about_z(-1)));
}

void a_mesh_is_skinned() {
    struct Vertex {
        Vec3 position, normal;
        uint8_t joints[2];
        std::array<uint16_t, 2> weights;
    };
    std::vector<Vertex> mesh{{{1, 0, 0}, {0, 1, 0}, {0, 1}, {{100, 300}}}};
    using Matrix = std::array<float, 12>;
    const Matrix still{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    const Matrix palette[] = {still, {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 4}}, binds[] = {still, still};
    Vec3 positions[1], normals[1];
    std::vector<char> scratch(qk_scratch_size(2, 0));
    auto error = qk::info<qk_error_info>();
    const auto skin = [&](qk::Influences influences) {
        return kernels.skin_vertices(
            {qk::xyz(positions), qk::xyz(normals)},
            {qk::xyz(mesh, &Vertex::position), qk::xyz(mesh, &Vertex::normal)}, influences,
            qk::row_major<3, 4>(palette), QK_SKINNING_DUAL_QUAT, scratch, &error);
    };
    EXPECT(skin(qk::influences(mesh, &Vertex::joints, &Vertex::weights)));
    EXPECT(near(positions[0], {1, 0, 3}) && near(normals[0], {0, 1, 0}));
    const uint16_t second[] = {0, 1};
    const float full[] = {0, 1};
    EXPECT(skin(qk::influences(second, full).slice(1, 1)) && near(positions[0], {1, 0, 4}));
    const uint16_t beyond[] = {2};
    const float whole[] = {1}, halves[] = {0.5f, 0.5f};
    EXPECT_STATUS(skin(qk::influences(beyond, whole)), QK_ERROR_INDEX_OUT_OF_RANGE);
    EXPECT(error.has_index && error.index == 0);
    EXPECT_STATUS(skin(qk::influences(beyond, halves)), QK_ERROR_LENGTH_MISMATCH);

    qk::PreparedMesh prepared;
    const auto skin_from = [&](size_t first) {
        return kernels.skin_mesh({qk::xyz(positions)}, prepared, first, qk::row_major<3, 4>(palette),
                                 QK_SKINNING_LINEAR, scratch);
    };
    EXPECT_STATUS(skin_from(0), QK_ERROR_NULL_POINTER);
    const Vec3 pair[] = {{1, 0, 0}, {0, 2, 0}};
    EXPECT_STATUS(prepared.create({qk::xyz(pair)}, qk::influences(beyond, whole), 3), QK_ERROR_LENGTH_MISMATCH);
    EXPECT(prepared.create({qk::xyz(pair)}, qk::influences(second, full), 2));
    EXPECT(prepared.vertex_count() == 2 && prepared.entry_count() == 2);
    EXPECT(skin_from(1) && near(positions[0], {0, 2, 4}));
    EXPECT_STATUS(skin_from(2), QK_ERROR_INDEX_OUT_OF_RANGE);

    Quat real[2], dual[2];
    const qk::DualQuatGridMut out{qk::rows_of(qk::xyzw(real), 2), qk::rows_of(qk::xyzw(dual), 2)};
    EXPECT(kernels.skinning_dual_quats(out.slice_rows(0, 1),
                                       qk::rows_of(qk::row_major<3, 4>(palette), 2),
                                       qk::row_major<3, 4>(binds), scratch));
    EXPECT(near(real[1], identity) && near(dual[1], {0, 0, 2, 0}));

    // At rest, one unit along y.
    qk::Skeleton skeleton;
    const int32_t chain[] = {QK_NO_PARENT, 0};
    const Quat turns[] = {identity, identity};
    const Vec3 offsets[] = {{0, 0, 0}, {0, 1, 0}};
    EXPECT(skeleton.create(chain, qk::transforms(qk::xyzw(turns), qk::xyz(offsets))));
    qk::Outputs frame;
    qk::AnimateOptions stages;
    frame.dual_quats = out;
    stages.skin = qk::Skin(qk::row_major<3, 4>(binds));
    std::vector<char> room(skeleton.scratch_size(0));
    EXPECT(kernels.animate(frame, skeleton, {}, room, stages));
    EXPECT(near(real[1], identity) && near(dual[1], {0, 0.5f, 0, 0}));
}

void clips_are_mixed_by_speed() {
    qk::Skeleton skeleton;
    qk::Clip walk, run;
    EXPECT(skeleton.create(parents, transforms_of(rest)));
    auto options = qk::defaults(qk_clip_options_init);
    options.ends = QK_ENDS_LOOP;
    options.root_motion = QK_ROOT_MOTION_GROUND;
    options.close_loop = 1;
    const Vec3 path[] = {{0, 0, 0}, {0, 0, 2}};
    const auto still = qk::rows_of(qk::xyzw(qk::one(identity)), 3);
    EXPECT(walk.create_from_rotations(skeleton, still, qk::xyz(path), 0.5, &options));
    EXPECT(run.create_from_rotations(skeleton, still, qk::xyz(path), 1, &options));
    const qk_clip *clips[] = {walk.get(), run.get()};
    const float speeds[] = {1, 2};
    qk::ClipSpace space;
    qk::Cycles cycles;
    EXPECT(space.create(qk::rows_of(qk::floats(speeds), 1)) && cycles.create(clips));
    EXPECT(space.dimension_count() == 1 && space.slot_count() == 2 && cycles.period() == 1);

    struct Walker {
        float speed, phase;
        qk_mixed_clip mix[2];
    } walkers[] = {{0, 0, {}}, {1.75f, 0.5f, {}}};
    const qk::Mixes mixes = qk::mixes(walkers, &Walker::mix);
    const auto queries = qk::rows_of(qk::floats(walkers, &Walker::speed), 1);
    EXPECT(kernels.locomotion_weights(mixes, space, queries));
    EXPECT_STATUS(kernels.locomotion_weights(mixes.slice(1, 1), space, queries),
                  QK_ERROR_LENGTH_MISMATCH);
    EXPECT(walkers[1].mix[0].clip == 1 && walkers[1].mix[0].weight == 0.75f);
    EXPECT(kernels.advance_phases(qk::floats(walkers, &Walker::phase), mixes, cycles, 0.5 / 1.75));
    EXPECT(std::abs(walkers[1].phase - 0.75f) < 1e-6f && std::abs(walkers[1].mix[1].time - 1.5) < 1e-6);
    const qk_marker footfall[] = {{1.25, 7}};
    const uint32_t feet[] = {7};
    qk_passed_marker landed[2];
    size_t landings = 0;
    EXPECT(walk.set_markers(footfall) && cycles.create(clips, feet));
    EXPECT(kernels.passed_footfalls(landed, landings, cycles, mixes));
    EXPECT(landings == 1 && landed[0].character == 1 && landed[0].id == 7);
    std::vector<Joint> steps(1), poses(6);
    EXPECT(kernels.blend_root_motion(transforms_of(steps), clips, mixes.slice(1, 1)));
    EXPECT(near(steps[0].translation, Vec3{0, 0, 0.5f}));
    std::vector<char> scratch(skeleton.scratch_size(2));
    const auto out = qk::rows_of(transforms_of(poses), 3);
    const qk::Layer first = qk::mixed_layer(clips, mixes, 0);
    EXPECT(kernels.blend(out, skeleton, {first, qk::mixed_layer(clips, mixes, 1)}, scratch));
    EXPECT_STATUS(kernels.blend(out, skeleton, {first, qk::mixed_layer(clips, mixes, 2)}, scratch),
                  QK_ERROR_INDEX_OUT_OF_RANGE);
}

void a_clip_is_cooked_stored_and_loaded() {
    qk::Skeleton skeleton;
    qk::Clip source, cooked, copy, in_place;
    EXPECT(skeleton.create(parents, transforms_of(rest)));
    auto options = qk::defaults(qk_clip_options_init);
    options.duration = 2;
    EXPECT(source.create_from_tracks(skeleton, {}, &options));
    const void *bytes = nullptr;
    size_t size = 0;
    EXPECT_STATUS(source.bytes(bytes, size), QK_ERROR_NOT_COOKED);
    qk_cook_info info{};
    info.size = sizeof info;
    EXPECT(cooked.cook(source, skeleton, 1e-3f, 0.03f, nullptr, &info) && cooked.bytes(bytes, size));
    EXPECT(info.bytes == size && info.error <= 1e-3f && cooked.size() >= size);
    EXPECT_STATUS(copy.from_bytes(bytes, size - 1), QK_ERROR_TRUNCATED);
    EXPECT(copy.from_bytes(bytes, size) && in_place.from_bytes_in_place(bytes, size));
    EXPECT(copy.duration() == 2 && in_place.joint_count() == skeleton.joint_count());

    float done = 0;
    auto watched = qk::defaults(qk_cook_options_init);
    watched.progress = [](void *context, float share) { *static_cast<float *>(context) = share; };
    watched.context = &done;
    qk::Clip again;
    EXPECT(again.cook(source, skeleton, 1e-3f, 0.03f, &watched) && done == 1);
    const std::vector<int32_t> all_roots(skeleton.joint_count(), -1);
    qk::Skeleton other;
    EXPECT(other.create(all_roots, transforms_of(rest)) && copy.check_skeleton(skeleton));
    EXPECT_STATUS(copy.check_skeleton(other), QK_ERROR_WRONG_SKELETON);
    const qk_marker footfall[] = {{1.25, 7}};
    EXPECT(copy.set_markers(footfall) && copy.bytes(bytes, size) && size > info.bytes);
}

}  // namespace

int main() {
    EXPECT(qk::check_version());
    constness_follows_the_range();
    every_kind_of_range_is_viewed();
    lengths_are_checked();
    an_array_of_doubles_picks_the_calls_in_doubles();
    shared_values_alone_count_as_one();
    grids_and_options_arrive();
    a_log_is_integrated_smoothed_and_fitted();
    owners_move_and_survive_failure();
    a_clip_is_built_from_rotations();
    nodes_are_sorted_and_decomposed();
    a_mesh_is_skinned();
    a_pose_is_mirrored_and_retargeted();
    a_crowd_is_animated();
    each_character_has_its_own_mask();
    a_joint_is_aimed();
    a_transition_fades_from_the_old_pose();
    models_are_fitted_rebuilt_and_used();
    a_chain_reaches_its_goal();
    curves_and_markers_play_with_a_clip();
    clips_are_mixed_by_speed();
    a_clip_is_cooked_stored_and_loaded();
    return failures != 0;
}
