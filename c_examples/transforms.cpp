// Spins the rotations inside an engine's own transforms, in place, and checks the result.
#include <quatkern.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

struct Transform {
    float position[3];
    float rotation[4];  // x, y, z, w
    float spin[3];      // radians per second, in the world frame
    unsigned id;
};

void require(bool holds, const char *what) {
    if (!holds) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::exit(EXIT_FAILURE);
    }
}

void check(qk_status status) { require(status == QK_OK, qk_status_message(status)); }

}  // namespace

int main() {
    check(qk_check_version(QK_VERSION));

    std::vector<Transform> scene(1003);
    for (unsigned i = 0; i < scene.size(); ++i) {
        scene[i] = {{1, 0, 0}, {0, 0, 0, 1}, {0, 0, 0.01f * static_cast<float>(i)}, i};
    }

    // A view is a pointer and a stride: nothing is copied, and the other fields are not touched.
    const qk_quats_mut rotations = qk_quats_mut_field(scene[0].rotation, sizeof(Transform));
    const qk_vec3s_mut positions = qk_vec3s_mut_field(scene[0].position, sizeof(Transform));
    const qk_vec3s spins = qk_vec3s_field(scene[0].spin, sizeof(Transform));

    // One second of frames, then each position swings about the origin by its rotation.
    const float step = 1.0f / 60;
    for (int frame = 0; frame < 60; ++frame) {
        check(qk_integrate(QK_FASTEST, scene.size(), rotations, qk_quats_const(rotations), spins,
                           qk_floats_one(&step), QK_FRAME_WORLD));
    }
    check(qk_rotate(QK_FASTEST, scene.size(), positions, qk_quats_const(rotations),
                    qk_vec3s_const(positions)));

    for (unsigned i = 0; i < scene.size(); ++i) {
        const Transform &object = scene[i];
        const double angle = object.spin[2];
        const double miss = std::hypot(object.position[0] - std::cos(angle),
                                       object.position[1] - std::sin(angle), object.position[2]);
        require(miss < 3e-5, "each object has turned by its spin");
        require(object.id == i, "other fields are untouched");
    }
    std::printf("spun %zu transforms in place on %s\n", scene.size(), qk_backend_name(QK_FASTEST));
}
