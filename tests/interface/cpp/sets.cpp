// The methods on whole sets and tracks, each against its C call.
#include "check.hpp"

static void check_means() {
    LIKE_C(kernels.mean(written.rotation, a.q, b.x, &written.mean_info),
           qk_mean(backend, count, written.rotation, a.q.raw, b.x.raw, &written.mean_info));
    LIKE_C(kernels.mean(written.rotation, a.q),
           qk_mean(backend, count, written.rotation, a.q.raw, qk_floats_none(), nullptr));
    LIKE_C(kernels.hemispherize(out.q, written.rotation, a.q, b.x, &written.mean_info),
           qk_hemispherize(backend, count, out.q.raw, written.rotation, a.q.raw, b.x.raw,
                           &written.mean_info));

    qk_mean_accumulator sum{}, other{}, wanted{};
    CHECK(kernels.accumulate(sum, a.q, b.x) && kernels.accumulate(other, c.q));
    CHECK(qk_accumulate(backend, count, &wanted, a.q.raw, b.x.raw) == QK_OK);
    CHECK(std::memcmp(&sum, &wanted, sizeof sum) == 0);
    CHECK(qk::merge(sum, other) && sum.count == 2 * count && other.count == count);
    LIKE_C(kernels.accumulated_mean(written.rotation, sum, &written.mean_info),
           qk_accumulated_mean(backend, written.rotation, &sum, &written.mean_info));
}

static void check_averages() {
    auto options = qk::defaults(qk_average_options_init);
    options.method = QK_AVERAGE_SASQUATCH;
    qk_average_info *info = &written.average_info;
    LIKE_C(kernels.average(written.rotation, a.q, b.x, &options, info),
           qk_average(backend, count, written.rotation, a.q.raw, b.x.raw, &options, info));
    LIKE_C(kernels.average_angle(written.number, a.x, b.x, 0.25f, info),
           qk_average_angle(backend, count, &written.number, a.x.raw, b.x.raw, 0.25f, info));

    const auto pose = out.q.slice(0, joints);
    const auto angles = out.x.slice(0, joints), doubt = extra.x.slice(0, joints);
    const auto poses = grid(a.q);
    const auto weights = grid(b.x);
    LIKE_C(kernels.mean_poses(pose, doubt, poses, weights),
           qk_mean_poses(backend, rows, joints, pose.raw, doubt.raw, poses.raw, weights.raw));
    LIKE_C(kernels.average_poses(pose, doubt, poses, weights, &options),
           qk_average_poses(backend, rows, joints, pose.raw, doubt.raw, poses.raw, weights.raw,
                            &options));
    LIKE_C(kernels.slime_poses_from_logs(pose, grid(a.v), weights, c.q.slice(0, joints)),
           qk_slime_poses_from_logs(backend, rows, joints, pose.raw, grid(a.v).raw, weights.raw,
                                    c.q.raw));
    LIKE_C(kernels.average_angle_poses(angles, doubt, grid(a.x), weights, 0.25f),
           qk_average_angle_poses(backend, rows, joints, angles.raw, doubt.raw, grid(a.x).raw,
                                  weights.raw, 0.25f));
}

static void check_tracks() {
    LIKE_C(kernels.unroll(out.q, a.q), qk_unroll(backend, count, out.q.raw, a.q.raw));
    LIKE_C(kernels.unroll_poses(grid(out.q), grid(a.q)),
           qk_unroll_poses(backend, rows, joints, grid(out.q).raw, grid(a.q).raw));

    double stamps[] = {0, 0.25, 0.4, 0.7, 1};
    const qk::Floats key_times = qk::floats(stamps);
    const auto rotations = a.q.slice(0, 5);
    const auto points = a.v.slice(0, 5);
    auto options = qk::defaults(qk_resample_options_init);
    options.interpolation = QK_INTERPOLATION_LINEAR;
    LIKE_C(kernels.resample(out.q, out.v, key_times, rotations, b.x, &options),
           qk_resample(backend, count, 5, out.q.raw, out.v.raw, key_times.raw, rotations.raw,
                       b.x.raw, &options, nullptr));
    LIKE_C(kernels.resample_vectors(out.v, extra.v, key_times, points, b.x, &options),
           qk_resample_vectors(backend, count, 5, out.v.raw, extra.v.raw, key_times.raw, points.raw,
                               b.x.raw, &options, nullptr));

    auto error = qk::info<qk_error_info>();
    stamps[3] = 0.3;
    CHECK(kernels.resample(out.q, {}, key_times, rotations, b.x, nullptr, &error) ==
          QK_ERROR_UNSORTED_TIMES);
    CHECK(error.has_index && error.index == 3);
    stamps[2] = 0.1;
    CHECK(!kernels.resample_vectors(out.v, {}, key_times, points, b.x, nullptr, &error));
    CHECK(error.index == 2);
}

void check_sets() {
    check_means();
    check_averages();
    check_tracks();
}
