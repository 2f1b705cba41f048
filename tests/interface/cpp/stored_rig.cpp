// Building, storing and searching a rig, and feet on uneven ground.
#include "check.hpp"

static const char *const NAMES[] = {"Hips", "LeftUpLeg", "LeftLeg", "LeftFoot", "RightUpLeg", "RightLeg", "RightFoot"};
static const int32_t PARENTS[] = {QK_NO_PARENT, 0, 1, 2, 0, 4, 5};
static const Vec3 OFFSETS[] = {{0, 1, 0},     {0.1f, 0, 0},     {0, -0.4f, 0.3f}, {0, -0.4f, -0.3f},
                               {-0.1f, 0, 0}, {0, -0.4f, 0.3f}, {0, -0.4f, -0.3f}};
static const Quat NO_TURN = {0, 0, 0, 1};
static const qk::Transforms rest = qk::transforms(qk::xyzw(qk::one(NO_TURN)), qk::xyz(OFFSETS));

static std::vector<char> stored_rig() {
    qk::Skeleton skeleton;
    qk::Rig rig;
    CHECK(!rig && !rig.skeleton() && rig.create(skeleton, NAMES) == QK_ERROR_NULL_POINTER);
    CHECK(skeleton.create(PARENTS, rest) && rig.create(skeleton, NAMES));

    const float inverse_binds[][3][4] = {{{1, 0, 0, 7}, {0, 1, 0, 8}, {0, 0, 1, 9}}}, defaults[] = {0.25f};
    const uint8_t foot[] = {3};
    const char *const shoe[] = {"shoe"}, *const lace[] = {"lace"}, *const steps[] = {"left", "right"};
    const qk::Skin skins[] = {{qk::row_major<3, 4>(inverse_binds), qk::indices(foot)}};
    CHECK(rig.set_skins(steps, skins) == QK_ERROR_LENGTH_MISMATCH && rig.set_skins(shoe, skins));
    CHECK(rig.set_curves(steps, qk::floats(defaults)) == QK_ERROR_LENGTH_MISMATCH);
    CHECK(rig.set_curves(lace, qk::floats(defaults), qk::indices(foot)) && rig.set_marker_names(steps));

    size_t size = 0;
    CHECK(rig.to_bytes(nullptr, 0, size));
    std::vector<char> bytes(size);
    CHECK(rig.to_bytes(bytes.data(), bytes.size(), size));
    return bytes;
}

static void check_names(const qk::Rig &rig) {
    size_t skin = 9, curve = 9;
    uint32_t joint = 9, marker = 9, partners[7];
    CHECK(rig.find_joint(joint, "Tail") == QK_ERROR_NAME_NOT_FOUND && joint == 9);
    CHECK(rig.find_joint(joint, "LeftFoot") && joint == 3 && rig.joint_name(7) == nullptr);
    CHECK(rig.find_skin(skin, rig.skin_name(0)) && skin == 0 && rig.skin_count() == 1);
    CHECK(rig.find_curve(curve, rig.curve_name(0)) && curve == 0 && rig.curve_count() == 1);
    CHECK(rig.find_marker(marker, rig.marker_name(1)) && marker == 1 && rig.marker_count() == 2);
    float mask[7] = {};
    CHECK(rig.fill_mask(mask, "LeftLeg") && mask[1] == 0 && mask[3] == 1 && mask[4] == 0);
    CHECK(rig.partners(partners) && partners[0] == 0 && partners[2] == 5);

    uint32_t old_of_new[7];
    CHECK(qk::sort_by_importance({}, old_of_new, {}, PARENTS, rest) && old_of_new[2] == 4);
}

static void check_feet(const qk::Rig &rig) {
    const Vec3 step_down = {0, -0.25f, 0}, level = {};
    const Quat tilt = {0.6f, 0, 0, 0.8f};
    const qk::Limb limbs[] = {qk::Limb::on_ground(1, 2, 3, qk::xyz(qk::one(step_down)), qk::xyzw(qk::one(tilt))),
                              qk::Limb::on_ground(4, 5, 6, qk::xyz(qk::one(level)), {})};
    float drop[1] = {}, value[1] = {};
    const qk::Legs legs{0, {0, 1, 0}, limbs, {}, qk::floats(drop)};

    Bone local[7], model[7];
    Mat4 palette[1];
    std::vector<char> scratch(rig.skeleton().scratch_size(1));
    const qk::Layer layers[] = {{qk::rows_of(rest, 7)}};
    qk::Outputs out;
    out.model = qk::rows_of(transforms_of(model), 7);
    out.skinning = qk::rows_of(qk::column_major<4, 4>(palette), 1);
    qk::AnimateOptions options;
    options.legs = legs;
    options.skin = rig.skin(1);
    CHECK(kernels.animate(out, rig.skeleton(), layers, scratch, options) == QK_ERROR_INDEX_OUT_OF_RANGE);
    options.skin = rig.skin(0);
    CHECK(kernels.animate(out, rig.skeleton(), layers, scratch, options) && near(drop[0], 0.25));
    CHECK(near(model[3].translation, Vec3{0.1f, -0.05f, 0}) && same_rotation(model[3].rotation, tilt));
    CHECK(near(model[6].translation, Vec3{-0.1f, 0.2f, 0}) && same_rotation(model[6].rotation, NO_TURN));
    CHECK(near(palette[0][12], 7.1) && near(palette[0][13], -0.05 + 0.28 * 8 - 0.96 * 9));

    CHECK(rig.skeleton().rest(transforms_of(local)));
    CHECK(kernels.plant_feet(qk::rows_of(transforms_of(local), 7), rig.skeleton(), legs));
    CHECK(near(local[0].translation[1], 0.75) && same_rotation(local[3].rotation, tilt));

    CHECK(kernels.blend_curves(qk::rows_of(qk::floats(value), 1), rig.skeleton(), layers, scratch, rig.curve_options()));
    CHECK(value[0] == 0.25f);
}

void check_stored_rig() {
    const std::vector<char> bytes = stored_rig();
    qk::Rig loaded, rig;
    CHECK(loaded.from_bytes(bytes.data(), bytes.size()) && rig.from_bytes(bytes.data(), bytes.size()));
    CHECK(loaded.from_bytes(bytes.data(), 20) == QK_ERROR_TRUNCATED && loaded.skeleton().joint_count() == 7);
    rig = qk::Rig(std::move(loaded));
    CHECK(!loaded && !loaded.skeleton() && rig.skeleton().parent(6) == 5);
    check_names(rig);
    check_feet(rig);
}
