// Plays and skins a character from the files that `quatkern cook` writes, with no importer.
//
//     shipped [RIG.qkrig CLIP.qkclip]
//
// It prints the box around the skinned mesh, the markers that pass and the first curves. Without
// arguments it plays the small figure that the tests keep.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <quatkern.hpp>
#include <string>
#include <vector>

namespace {

using Vec3 = std::array<float, 3>;
using Matrix = std::array<float, 12>;  // four columns of three

struct Vertex {
    Vec3 position;
    uint16_t joints[1];  // entries of the skin's palette, as in glTF's JOINTS_0
    float weights[1];
};

const int STEPS = 4;
const size_t CURVES_SHOWN = 4;
const qk::Kernels kernels;

void check(qk::Result result, const std::string &what) {
    if (result) return;
    std::fprintf(stderr, "%s: %s\n", what.c_str(), result.message());
    std::exit(EXIT_FAILURE);
}

// A rig and a clip both copy what they need from the bytes.
template <class Asset>
Asset load(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        std::perror(path.c_str());
        std::exit(EXIT_FAILURE);
    }
    const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
    Asset asset;
    check(asset.from_bytes(bytes.data(), bytes.size()), path);
    return asset;
}

// An engine ships its meshes in its own format. This one stands in for them, with a vertex where
// each joint of the skin is in the bind pose: the point that its inverse bind takes to the origin.
std::vector<Vertex> stand_in_mesh(const qk::Skin &skin) {
    const auto *binds = static_cast<const float *>(skin.raw.inverse_binds.first);
    const auto volume = [](const float *a, const float *b, const float *c) {
        return a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0]);
    };
    std::vector<Vertex> mesh;
    for (size_t entry = 0; entry < std::min<size_t>(skin.count, 65536); ++entry) {
        const float *x = binds + 12 * entry, *y = x + 3, *z = x + 6, *t = x + 9, scale = -1 / volume(x, y, z);
        const Vec3 position = {scale * volume(t, y, z), scale * volume(x, t, z), scale * volume(x, y, t)};
        if (std::isfinite(scale)) mesh.push_back({position, {static_cast<uint16_t>(entry)}, {1}});
    }
    return mesh;
}

// Animates one skin's palette, skins its mesh, and prints the box around that.
void show_skin(const qk::Rig &rig, size_t index, qk::Layers layers, std::vector<char> &scratch) {
    qk::AnimateOptions options;
    options.skin = rig.skin(index);
    const std::vector<Vertex> mesh = stand_in_mesh(options.skin);
    if (mesh.empty()) return;

    std::vector<Matrix> palette(options.skin.count);
    qk::Outputs out;
    out.skinning = qk::rows_of(qk::column_major<3, 4>(palette), palette.size());
    check(kernels.animate(out, rig.skeleton(), layers, scratch, options), "animating");

    std::vector<Vec3> skinned(mesh.size());
    check(kernels.skin_vertices({qk::xyz(skinned)}, {qk::xyz(mesh, &Vertex::position)},
                                qk::influences(mesh, &Vertex::joints, &Vertex::weights),
                                qk::column_major<3, 4>(palette), QK_SKINNING_LINEAR, scratch),
          "skinning");
    std::printf("  skin \"%s\":", rig.skin_name(index));
    for (size_t axis = 0; axis < 3; ++axis) {
        const auto before = [axis](const Vec3 &a, const Vec3 &b) { return a[axis] < b[axis]; };
        const auto [low, high] = std::minmax_element(skinned.begin(), skinned.end(), before);
        std::printf(" %c %.2f to %.2f", "xyz"[axis], static_cast<double>((*low)[axis]), static_cast<double>((*high)[axis]));
    }
    std::printf("\n");
}

// A curve that the clip does not animate has the rig's rest value, such as a default morph weight.
void show_curves(const qk::Rig &rig, qk::Layers layers, std::vector<char> &scratch) {
    std::vector<float> values(rig.curve_count());
    if (values.empty()) return;
    check(kernels.blend_curves(qk::rows_of(qk::floats(values), values.size()), rig.skeleton(), layers, scratch,
                               rig.curve_options()),
          "blending curves");
    for (size_t curve = 0; curve < std::min(values.size(), CURVES_SHOWN); ++curve)
        std::printf("  curve \"%s\": %.2f\n", rig.curve_name(curve), static_cast<double>(values[curve]));
}

}  // namespace

int main(int argc, char **argv) {
    if (argc != 1 && argc != 3) {
        std::fprintf(stderr, "usage: shipped [RIG.qkrig CLIP.qkclip]\n");
        return EXIT_FAILURE;
    }
    const std::string source = __FILE__;
    const std::string samples = source.substr(0, source.find_last_of("/\\") + 1) + "../tests/rigs/samples/";
    const auto rig = load<qk::Rig>(argc == 3 ? argv[1] : samples + "version-1.qkrig");
    const auto clip = load<qk::Clip>(argc == 3 ? argv[2] : samples + "figure-walk.qkclip");
    const qk_clip *const clips[] = {clip.get()};

    size_t most = rig.skeleton().joint_count();
    for (size_t skin = 0; skin < rig.skin_count(); ++skin) most = std::max(most, rig.skin(skin).count);
    std::vector<char> scratch(qk_scratch_size(most, 1));
    std::vector<qk_passed_marker> passed(clip.marker_count() + 1);

    const double step = (clip.duration() - clip.start()) / STEPS;
    for (int frame = 0; frame < STEPS; ++frame) {
        const double time = clip.start() + frame * step, next = time + step;
        const qk::Playback playback = qk::playback(clips, {}, qk::floats(qk::one(time)));
        const qk::Layer layers[] = {{playback}};
        std::printf("at %.2f s\n", time);
        for (size_t skin = 0; skin < rig.skin_count(); ++skin) show_skin(rig, skin, layers, scratch);
        show_curves(rig, layers, scratch);

        size_t count = 0;
        check(kernels.passed_markers(passed, count, playback, qk::floats(qk::one(next))), "finding markers");
        for (size_t i = 0; i < count; ++i) {
            const char *name = rig.marker_name(passed[i].id);
            std::printf("  marker \"%s\" at %.2f s\n", name ? name : "", passed[i].time);
        }
    }
}
