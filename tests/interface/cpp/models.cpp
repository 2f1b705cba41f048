// The stored models against their stored results, and each method against its C call.
#include <fstream>
#include <string>

#include "check.hpp"

static std::string folder;
static std::vector<float> frames, numbers;
static qk::QuatGrid poses;
static qk::JointModels models;
static qk::BlendSpace space;
static qk::Eigenpostures postures;

static std::vector<float> stored(const char *name) {
    std::ifstream file(folder + "/" + name + ".txt");
    std::vector<float> values;
    for (float value; file >> value;) values.push_back(value);
    CHECK(!values.empty());
    return values;
}

static bool wrote_numbers(const std::vector<float> &wanted) {
    for (size_t i = 0; i < wanted.size(); ++i) {
        if (!near(written.numbers[0][i], wanted[i], 1e-4)) return false;
    }
    return true;
}

static bool wrote_rotations(const std::vector<float> &wanted) {
    for (size_t i = 0; i < wanted.size(); i += 4) {
        const Quat q{wanted[i], wanted[i + 1], wanted[i + 2], wanted[i + 3]};
        if (!same_rotation(written.bones[0][i / 4].rotation, q, 1e-4)) return false;
    }
    return true;
}

/// Loads the model, and then once more from the parameters that it gives.
template <class Model>
static void load(Model &model, const char *name) {
    Model first;
    auto error = qk::info<qk_error_info>();
    CHECK(first.from_parameters(stored(name), &error));
    CHECK(model.from_parameters(first.parameters()));
}

static qk::BlendSpaceInputs examples() {
    qk::QuatGrid roots = poses;
    roots.columns = 1;
    return {qk::rows_of(qk::floats(numbers), 2), roots};
}

static void check_stored() {
    load(models, "joint_models");
    CHECK(models.joint_count() == joints);
    CHECK(kernels.mahalanobis_distance(grid(out.x), models, poses));
    CHECK(wrote_numbers(stored("distances")));

    load(space, "blend_space");
    CHECK(space.example_count() == rows && space.joint_count() == joints);
    CHECK(space.number_count() == 2 && space.rotation_count() == 1);
    CHECK(kernels.blend_space_poses(grid(out.q), {}, space, examples()) && wrote_rotations(frames));
    const float query[] = {0.3f, 0.6f};
    const qk::QuatGrid root(poses.raw, 1, 1);
    CHECK(kernels.blend_space_poses(grid(out.q).slice_rows(0, 1), {}, space,
                                    {qk::rows_of(qk::floats(query), 2), root}));
    CHECK(wrote_rotations(stored("blended")));

    load(postures, "eigenpostures");
    CHECK(postures.joint_count() == joints && postures.component_count() == 3);
    CHECK(postures.error_curve().size() > 3);
    CHECK(postures.error_curve().data()[3] < postures.error_curve().data()[0]);
    const auto coefficients = qk::rows_of(out.x.slice(0, 3 * rows), 3);
    CHECK(kernels.encode_postures(coefficients, postures, poses));
    CHECK(kernels.decode_postures(grid(out.q), postures, coefficients));
    CHECK(wrote_numbers(stored("coefficients")) && wrote_rotations(stored("decoded")));
}

static void check_building() {
    qk_joint_model list[2], wanted{};
    wanted.size = sizeof wanted;
    const float rest[4] = {0.6f, 0, 0, 0.8f}, axis[3] = {0, 1, 0};
    CHECK(qk::hinge(list[1], rest, axis, -0.2f, 1.0f));
    CHECK(qk_joint_model_hinge(&wanted, rest, axis, -0.2f, 1.0f) == QK_OK);
    CHECK(std::memcmp(&list[1], &wanted, sizeof wanted) == 0);
    CHECK(models.joint(list[0], 1));

    qk::JointModels made;
    uint32_t freedom = 0;
    float hinge[3];
    CHECK(made.create(list) && made.joint_count() == 2 && made.joint(wanted, 1));
    CHECK(qk::degrees_of_freedom(freedom, hinge, wanted) && freedom == 1);
    CHECK(near(std::fabs(hinge[1]), 1));

    auto locking = qk::defaults(qk_joint_fit_options_init);
    locking.lock_threshold = 0.01f;
    CHECK(made.fit(poses, &locking) && made.joint_count() == joints && made.joint(wanted, 3));
    CHECK(wanted.lock_threshold == 0.01f);
    CHECK(qk::degrees_of_freedom(freedom, hinge, wanted) && freedom == 1);

    qk::BlendSpace fitted;
    auto widths = qk::defaults(qk_blend_space_fit_options_init);
    CHECK(fitted.fit(examples(), poses, &widths));
    CHECK(kernels.blend_space_poses(grid(out.q), {}, fitted, examples()) &&
          wrote_rotations(frames));
    widths.width = -1;
    CHECK(fitted.fit(examples(), poses, &widths) == QK_ERROR_INVALID_OPTION);

    qk::Eigenpostures few;
    auto keep = qk::defaults(qk_eigenposture_fit_options_init);
    keep.max_components = 2;
    CHECK(few.fit(poses, &keep) && few.joint_count() == joints && few.component_count() == 2);
}

static void check_joint_models() {
    const auto q = grid(out.q);
    const auto x = grid(out.x);
    const auto p = grid(a.q), r = grid(b.q);
    const qk_joint_models *handle = models.get();
    LIKE_C(kernels.to_scaled_tangents(grid(out.v), models, p),
           qk_to_scaled_tangents(backend, rows, joints, grid(out.v).raw, handle, p.raw));
    LIKE_C(kernels.from_scaled_tangents(q, models, grid(a.v)),
           qk_from_scaled_tangents(backend, rows, joints, q.raw, handle, grid(a.v).raw));
    LIKE_C(kernels.mahalanobis_between(x, models, p, r),
           qk_mahalanobis_between(backend, rows, joints, x.raw, handle, p.raw, r.raw));
    LIKE_C(kernels.joint_density(x, models, poses),
           qk_joint_density(backend, rows, joints, x.raw, handle, poses.raw));
    LIKE_C(kernels.within_limits(x, models, poses),
           qk_within_limits(backend, rows, joints, x.raw, handle, poses.raw));
    auto limit = qk::defaults(qk_limit_options_init);
    limit.projection = QK_PROJECT_RADIAL;
    LIKE_C(kernels.project_to_limits(q, models, p, &limit),
           qk_project_to_limits(backend, rows, joints, q.raw, handle, p.raw, &limit));
    LIKE_C(kernels.pull_to_means(q, models, p, grid(b.x)),
           qk_pull_to_means(backend, rows, joints, q.raw, handle, p.raw, grid(b.x).raw));
    LIKE_C(kernels.random_rotations(out.q, 7, 11),
           qk_random_rotations(backend, count, out.q.raw, 7, 11));
    LIKE_C(kernels.random_poses(q, models, 7, 11),
           qk_random_poses(backend, rows, joints, q.raw, handle, 7, 11));
    LIKE_C(kernels.random_motion(q, models, a.q.slice(0, joints), b.x.slice(0, rows), 7),
           qk_random_motion(backend, rows, joints, q.raw, handle, a.q.raw, b.x.raw, 7));
}

static void check_spaces() {
    auto options = qk::defaults(qk_blend_space_options_init);
    options.method = QK_BLEND_SPACE_SASQUATCH;
    const auto values = qk::rows_of(a.x.slice(0, 2 * rows), 2);
    const auto turns = qk::rows_of(a.q.slice(0, rows), 1);
    const qk_blend_space_inputs queries{values.raw, 2, turns.raw, 1};
    LIKE_C(kernels.blend_space_poses(grid(out.q), out.x.slice(0, rows), space, {values, turns},
                                     &options),
           qk_blend_space_poses(backend, rows, joints, grid(out.q).raw, out.x.raw, space.get(),
                                queries, &options));
    const auto weights = qk::rows_of(out.x, rows);
    LIKE_C(kernels.blend_space_weights(weights, space,
                                       {values.slice_rows(0, 4), turns.slice_rows(0, 4)}, &options),
           qk_blend_space_weights(backend, 4, rows, weights.raw, space.get(), queries, &options));
    LIKE_C(
        kernels.project_postures(grid(out.q), postures, grid(a.q)),
        qk_project_postures(backend, rows, joints, grid(out.q).raw, postures.get(), grid(a.q).raw));
}

static void check_chains() {
    const int32_t parents[] = {QK_NO_PARENT, 0, 1, 2};
    qk::Skeleton skeleton;
    qk::Chain chain;
    auto build = qk::defaults(qk_chain_build_options_init);
    build.effector[1] = 0.5f;
    CHECK(skeleton.create(parents, a.t.slice(0, joints)) && chain.create(skeleton, 1, 3, &build));
    CHECK(chain.joints().size() == 3 && chain.joints().data()[0] == 1);

    const Bone still{{0, 0, 0, 1}, {1, 0, 0}, {1, 1, 1}};
    const Bone straight[] = {still, still, still, still};
    CHECK(kernels.chain_effectors(out.v.slice(0, 1), chain, grid(transforms_of(straight))));
    CHECK(near(written.bones[0][0].translation, Vec3{2, 0.5f, 0}));

    auto options = qk::defaults(qk_chain_options_init);
    auto style = qk::defaults(qk_expressive_options_init);
    options.models = models.get();
    style.postures = postures.get();
    const auto q = grid(out.q);
    const auto misses = out.x.slice(0, rows), angles = extra.x.slice(0, rows);
    const auto start = grid(b.t);
    const auto goals = c.v.slice(0, rows);
    const auto facing = d.q.slice(0, rows);
    LIKE_C(kernels.solve_chain(q, misses, angles, chain, start, goals, facing, &options),
           qk_solve_chain(backend, rows, joints, q.raw, misses.raw, angles.raw, chain.get(),
                          start.raw, goals.raw, facing.raw, &options));
    LIKE_C(
        kernels.solve_expressive(q, misses, angles, chain, start, goals, facing, &options, &style),
        qk_solve_expressive(backend, rows, joints, q.raw, misses.raw, angles.raw, chain.get(),
                            start.raw, goals.raw, facing.raw, &options, &style));
}

void check_models(const char *path) {
    folder = path;
    frames = stored("poses");
    numbers = stored("inputs");
    poses = grid(qk::Quats(qk_quats_xyzw(frames.data()), frames.size() / 4));
    check_stored();
    check_building();
    check_joint_models();
    check_spaces();
    check_chains();
}
