// What the parts of the C++ program share.
#ifndef CHECK_HPP
#define CHECK_HPP

#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <vector>

#include "quatkern.hpp"

using Quat = std::array<float, 4>;
using Vec3 = std::array<float, 3>;
using Mat4 = std::array<float, 16>;

struct Bone {
    Quat rotation;
    Vec3 translation, scale;
};

inline int failures = 0;

inline void check(bool holds, const char *what, const char *file, int line) {
    if (!holds) std::printf("%s:%d: %s\n", file, line, what);
    failures += !holds;
}
#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

inline bool near(double a, double b, double bound = 1e-5) { return std::fabs(a - b) <= bound; }

template <size_t N>
bool near(const std::array<float, N> &a, const std::array<float, N> &b, double bound = 1e-5) {
    for (size_t i = 0; i < N; ++i) {
        if (!near(a[i], b[i], bound)) return false;
    }
    return true;
}

inline bool same_rotation(const Quat &a, const Quat &b, double bound = 1e-5) {
    return near(a, b, bound) || near(a, Quat{-b[0], -b[1], -b[2], -b[3]}, bound);
}

/// Numbers that never repeat, so that no two arguments are alike.
inline float draw(float low, float high) {
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return low + (high - low) * static_cast<float>(state >> 8) / 16777216.0f;
}

inline Quat draw_rotation() {
    Quat q{draw(-1, 1), draw(-1, 1), draw(-1, 1), draw(-1.5f, 1.5f)};
    const float length = std::sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (float &component : q) component /= length;
    return q;
}

inline Vec3 draw_vector(float low, float high) {
    return {draw(low, high), draw(low, high), draw(low, high)};
}

template <class Bones>
auto transforms_of(Bones &bones) {
    return qk::transforms(qk::xyzw(bones, &Bone::rotation), qk::xyz(bones, &Bone::translation),
                          qk::xyz(bones, &Bone::scale));
}

/// Every view has `count` elements, and every grid has `rows` by `joints`.
constexpr size_t rows = 8, joints = 4, count = rows * joints;

template <class View>
auto grid(View view) {
    return qk::rows_of(view, joints);
}

/// Inputs of each type, unlike those of any other `Inputs`.
struct Inputs {
    std::array<Bone, count> bones;
    std::array<float, count> numbers;
    std::array<Mat4, count> matrices;

    const qk::Quats q = qk::xyzw(bones, &Bone::rotation);
    const qk::Vec3s v = qk::xyz(bones, &Bone::translation), scale = qk::xyz(bones, &Bone::scale);
    const qk::Floats x = qk::floats(numbers);
    const qk::Transforms t = transforms_of(bones);
    const qk::Matrices<4, 4> m = qk::column_major<4, 4>(matrices);

    Inputs() {
        for (Bone &bone : bones) bone = {draw_rotation(), draw_vector(-1, 1), draw_vector(1, 1.2f)};
        for (float &number : numbers) number = draw(0.1f, 0.9f);
        // Symmetric, with positive eigenvalues.
        for (Mat4 &matrix : matrices) {
            const Quat p = draw_rotation(), r = draw_rotation();
            for (size_t i = 0; i < 16; ++i)
                matrix[i] = 2 * p[i / 4] * p[i % 4] + r[i / 4] * r[i % 4];
        }
    }
};

/// Everything that a call may write.
struct Written {
    std::array<Bone, count> bones[2];
    std::array<float, count> numbers[2];
    std::array<Mat4, count> matrices[2];
    float rotation[4], number;
    qk_mean_info mean_info;
    qk_average_info average_info;
};
inline Written written;

/// Views of one half of `written`.
struct Results {
    const size_t half;
    const qk::QuatsMut q = qk::xyzw(written.bones[half], &Bone::rotation);
    const qk::Vec3sMut v = qk::xyz(written.bones[half], &Bone::translation);
    const qk::FloatsMut x = qk::floats(written.numbers[half]);
    const qk::TransformsMut t = transforms_of(written.bones[half]);
    const qk::MatricesMut<4, 4> m = qk::column_major<4, 4>(written.matrices[half]);
};
inline const Results out{0}, extra{1};
inline const Inputs a, b, c, d;

constexpr qk_backend backend = QK_SIMD4;
inline constexpr qk::Kernels kernels(backend);

inline void clear_written() {
    std::memset(&written, 0, sizeof written);
    written.mean_info = qk::info<qk_mean_info>();
    written.average_info = qk::info<qk_average_info>();
}

inline bool written_is(const Written &other) {
    return std::memcmp(&written, &other, sizeof written) == 0;
}

/// Both calls succeed, write something, and write the same.
#define LIKE_C(cpp_call, c_call)                            \
    do {                                                    \
        clear_written();                                    \
        const Written untouched = written;                  \
        CHECK((c_call) == QK_OK && !written_is(untouched)); \
        const Written from_c = written;                     \
        clear_written();                                    \
        CHECK((cpp_call) && written_is(from_c));            \
    } while (false)

void check_views();
void check_elements();
void check_sets();
void check_rig();
void check_stored_rig();
void check_models(const char *folder);

#endif
