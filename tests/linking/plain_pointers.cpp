// Contiguous ranges reach the calls on plain pointers, and every other layout reaches the calls on
// views. Either way, the results and the errors are those of the C call on views.
#include <quatkern/kernels.h>

static int calls_on_views = 0;

template <auto Function, class... Views>
qk_status counted(qk_backend backend, size_t count, Views... views) {
    ++calls_on_views;
    return Function(backend, count, views...);
}
template <auto Function, class... Views>
constexpr auto counting(qk_status (*)(qk_backend, size_t, Views...)) {
    return &counted<Function, Views...>;
}

// The C++ layer sees these in place of the calls on views. A call that succeeds without being
// counted can only have gone to a plain-pointer form.
#define qk_mul counting<qk_mul>(qk_mul)
#define qk_rotate counting<qk_rotate>(qk_rotate)
#define qk_normalize counting<qk_normalize>(qk_normalize)
#define qk_nlerp counting<qk_nlerp>(qk_nlerp)
#define qk_nlerp_blow counting<qk_nlerp_blow>(qk_nlerp_blow)
#define qk_slerp counting<qk_slerp>(qk_slerp)
#define qk_exp counting<qk_exp>(qk_exp)
#define qk_log counting<qk_log>(qk_log)
#include <quatkern/kernels.hpp>
#undef qk_mul
#undef qk_rotate
#undef qk_normalize
#undef qk_nlerp
#undef qk_nlerp_blow
#undef qk_slerp
#undef qk_exp
#undef qk_log

#include <cmath>
#include <cstdio>
#include <cstring>
#include <vector>

static int failures = 0;

static void expect(bool holds, const char *what, int line) {
    if (!holds) std::printf("line %d: %s\n", line, what);
    failures += !holds;
}
#define EXPECT(...) expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)

enum class Layout { packed, blocks, arrays, real_first, fields };

/// Room for up to 40 quaternions or vectors in any of the layouts.
struct Buffer {
    static constexpr size_t capacity = 40;
    float floats[5 * capacity];

    explicit Buffer(float seed) {
        for (float &value : floats) value = 0.5f * std::sin(seed += 1.7f);
    }
    qk::QuatsMut quats(Layout layout, size_t count) {
        float *f = floats;
        const qk_quats_mut views[] = {
            qk_quats_mut_xyzw(f), qk_quats_mut_blocks(f),
            qk_quats_mut_arrays(f, f + capacity, f + 2 * capacity, f + 3 * capacity),
            qk_quats_mut_wxyz(f), qk_quats_mut_field(f, 5 * sizeof(float))};
        return {views[static_cast<int>(layout)], count};
    }
    qk::Vec3sMut vectors(Layout layout, size_t count) {
        float *f = floats;
        const qk_vec3s_mut views[] = {qk_vec3s_mut_xyz(f), qk_vec3s_mut_blocks(f),
                                      qk_vec3s_mut_arrays(f, f + capacity, f + 2 * capacity),
                                      qk_vec3s_mut_xyz(f), qk_vec3s_mut_field(f, 4 * sizeof(float))};
        return {views[static_cast<int>(layout)], count};
    }
};

/// Both calls succeed and leave the same bytes in `out`, and the C++ one takes the expected path.
#define SAME(cpp_call, c_call)                                           \
    do {                                                                 \
        out = Buffer(9);                                                 \
        EXPECT((c_call) == QK_OK);                                       \
        const Buffer wanted = out;                                       \
        out = Buffer(9);                                                 \
        calls_on_views = 0;                                              \
        EXPECT(cpp_call);                                                \
        EXPECT(calls_on_views == !is_plain);                             \
        EXPECT(std::memcmp(out.floats, wanted.floats, sizeof out) == 0); \
    } while (false)

static void check_results(qk_backend backend, Layout layout, size_t n) {
    const qk::CoreKernels k(backend);
    const bool is_plain = layout <= Layout::arrays;
    Buffer out(9), first(1), second(2);
    const qk::QuatsMut q = out.quats(layout, n);
    const qk::Vec3sMut v = out.vectors(layout, n);
    const qk::Quats a = first.quats(layout, n), b = second.quats(layout, n);
    const qk::Vec3s u = second.vectors(layout, n);
    const float t = 0.3f;
    const double wide_t = 0.3;
    SAME(k.mul(q, a, b), qk_mul(backend, n, q.raw, a.raw, b.raw));
    SAME(k.mul(q, q, b), qk_mul(backend, n, q.raw, qk_quats_const(q.raw), b.raw));
    SAME(k.rotate(v, a, u), qk_rotate(backend, n, v.raw, a.raw, u.raw));
    SAME(k.normalize(q, a), qk_normalize(backend, n, q.raw, a.raw));
    SAME(k.nlerp(q, a, b, t), qk_nlerp(backend, n, q.raw, a.raw, b.raw, qk_floats_one(&t)));
    SAME(k.nlerp_blow(q, a, b, t), qk_nlerp_blow(backend, n, q.raw, a.raw, b.raw, qk_floats_one(&t)));
    SAME(k.slerp(q, a, b, t), qk_slerp(backend, n, q.raw, a.raw, b.raw, qk_floats_one(&t)));
    SAME(k.slerp(q, a, b, wide_t),
         qk_slerp(backend, n, q.raw, a.raw, b.raw, qk_floats_of(&wide_t, 0, 1, QK_F64)));
    SAME(k.exp(q, u), qk_exp(backend, n, q.raw, u.raw));
    SAME(k.log(v, a), qk_log(backend, n, v.raw, a.raw));
}

static void check_ranges() {
    using Quat = std::array<float, 4>;
    const qk::CoreKernels k;
    const std::vector<Quat> i(3, {1, 0, 0, 0}), j(3, {0, 1, 0, 0}), shorter(2, {0, 1, 0, 0});
    std::vector<Quat> out(3);
    std::vector<float> x(3, 3), y(3), z(3), w(3, 4), t(3, 1);

    calls_on_views = 0;
    EXPECT(k.mul(qk::xyzw(out), qk::xyzw(i), qk::xyzw(j)) && out[2] == Quat{0, 0, 1, 0});
    EXPECT(k.normalize(qk::arrays(x, y, z, w), qk::arrays(x, y, z, w)));
    EXPECT(std::fabs(x[2] - 0.6f) < 1e-6f && std::fabs(w[2] - 0.8f) < 1e-6f);

    const auto out_before = out;
    const auto x_before = x;
    EXPECT(k.mul(qk::xyzw(out), qk::xyzw(i), qk::xyzw(shorter)) == QK_ERROR_LENGTH_MISMATCH);
    EXPECT(k.normalize(qk::arrays(x, y, x, w), qk::arrays(t, t, t, t)) == QK_ERROR_OVERLAPPING_OUTPUT);
    EXPECT(qk::CoreKernels(1000).mul(qk::xyzw(out), qk::xyzw(j), qk::xyzw(i)) == QK_ERROR_UNKNOWN_BACKEND);
    EXPECT(out == out_before && x == x_before && calls_on_views == 0);

    // A number for each element, a shared quaternion and mixed layouts have no plain form.
    EXPECT(k.slerp(qk::xyzw(out), qk::xyzw(i), qk::xyzw(j), qk::floats(t)) && out[1][1] > 0.999f);
    EXPECT(k.mul(qk::xyzw(out), qk::xyzw(qk::one(j[0])), qk::xyzw(i)) && out[2] == Quat{0, 0, -1, 0});
    EXPECT(k.normalize(qk::xyzw(out), qk::arrays(x, y, z, w)) && std::fabs(out[2][3] - 0.8f) < 1e-6f);
    EXPECT(calls_on_views == 3);

    const qk::Quats null(qk_quats_xyzw(nullptr), 3);
    EXPECT(k.normalize(qk::xyzw(out), null) == QK_ERROR_NULL_POINTER);
    const qk::Floats no_number(qk_floats_one(nullptr), qk::any_length);
    EXPECT(k.slerp(qk::xyzw(out), qk::xyzw(i), qk::xyzw(j), no_number) == QK_ERROR_NULL_POINTER);
    out.clear();
    EXPECT(k.slerp(qk::xyzw(out), qk::xyzw(out), qk::xyzw(out), no_number));
}

int main() {
    for (qk_backend backend = QK_FASTEST; backend <= QK_FASTEST16; ++backend) {
        for (Layout layout :
             {Layout::packed, Layout::blocks, Layout::arrays, Layout::real_first, Layout::fields}) {
            for (size_t count : {1u, 8u, 9u, 16u, 31u, 40u}) check_results(backend, layout, count);
        }
    }
    check_ranges();
    std::printf("%d failures\n", failures);
    return failures != 0;
}
