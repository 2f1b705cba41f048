// The ways to view memory, against the values that lie there.
#include "check.hpp"

static Quat first_of(qk::Quats view) {
    Quat found[1]{};
    CHECK(kernels.copy(qk::xyzw(found), view.slice(0, 1)));
    return found[0];
}

static Vec3 first_of(qk::Vec3s view) {
    Vec3 found[1]{};
    CHECK(kernels.copy(qk::xyz(found), view.slice(0, 1)));
    return found[0];
}

static void check_layouts() {
    const Quat packed[] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    const double doubles[][4] = {{1, 2, 3, 4}};
    CHECK(first_of(qk::xyzw(packed).slice(1, 1)) == packed[1]);
    CHECK(first_of(qk::wxyz(packed)) == Quat{2, 3, 4, 1});
    CHECK(first_of(qk::xyzw<double>(doubles)) == packed[0]);
    CHECK(first_of(qk::xyz(packed).slice(1, 1)) == Vec3{5, 6, 7});
    CHECK(first_of(qk::xyzw(qk::one(packed[1]))) == packed[1]);
    CHECK(first_of(a.q.slice(3, 2)) == a.bones[3].rotation);

    const qk::Span span(packed + 1, 1);
    CHECK(span.data() == packed + 1 && span.size() == 1 && first_of(qk::xyzw(span)) == packed[1]);
    const qk::One<Quat> one = qk::one(packed[0]);
    CHECK(one.data() == packed && one.size() == qk::any_length);

    std::vector<float> x{1}, y{2}, z{3}, w{4};
    CHECK(first_of(qk::arrays(x, y, z, w)) == packed[0]);
    CHECK(first_of(qk::arrays(x, y, z)) == Vec3{1, 2, 3});

    const float by_rows[][12] = {{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}};
    std::array<float, 12> by_columns[1];
    CHECK(kernels.copy(qk::column_major<3, 4>(by_columns), qk::row_major<3, 4>(by_rows)));
    CHECK(by_columns[0] == std::array<float, 12>{1, 5, 9, 2, 6, 10, 3, 7, 11, 4, 8, 12});

    const auto unscaled = qk::transforms(a.q, b.v).slice(2, 1);
    CHECK(unscaled.count == 1 && unscaled.raw.scales.x == nullptr);
    CHECK(unscaled.raw.translations.x == &b.bones[2].translation);
}

static void check_plain_values() {
    const float half_turn[4] = {0, 0, 1, 0};
    Vec3 point{1, 2, 3};
    CHECK(kernels.rotate(qk::xyz(point), qk::xyzw(half_turn), qk::xyz(point)));
    CHECK(point == Vec3{-1, -2, 3});

    struct Body {
        struct { double x, y, z, w; } rotation;
    } body{{0, 0, 0, 2}};
    double angle = 0;
    CHECK(kernels.angle_between(qk::floats(angle), qk::quats(body, &Body::rotation), qk::xyzw(half_turn)));
    CHECK(std::fabs(angle - std::acos(-1.0)) < 1e-14);
    CHECK(qk::floats(angle).count == 1 && qk::xyzw(half_turn).count == 1);
}

static void check_numbers() {
    float found[1];
    const qk::FloatsMut result = qk::floats(found);
    CHECK(kernels.sinc(result, 0.5f) && near(found[0], std::sin(0.5) / 0.5));
    CHECK(kernels.sinc(result, 1.5) && near(found[0], std::sin(1.5) / 1.5));
    CHECK(kernels.sinc(result, 2) && near(found[0], std::sin(2.0) / 2));
    found[0] = 3;
    CHECK(kernels.sinc(result, result) && near(found[0], std::sin(3.0) / 3));
}

static void check_grids() {
    const qk::QuatGrid part = qk::rows_of(a.q, joints).slice_rows(2, 3);
    CHECK(part.rows == 3 && part.columns == joints && part.fault == QK_OK);
    CHECK(part.raw.row.x == &a.bones[2 * joints].rotation);
    CHECK(part.raw.outer_stride == joints * sizeof(Bone));

    const qk::Vec3Grid shared = qk::every_row(a.v);
    CHECK(shared.rows == qk::any_length && shared.columns == count && !shared.raw.outer_stride);
    const qk::FloatGrid each = qk::per_row(a.x);
    CHECK(each.rows == count && each.columns == qk::any_length);
    CHECK(each.raw.row.stride == 0 && each.raw.outer_stride == sizeof(float));

    const qk::MatrixGridMut<4, 4> matrices = grid(out.m);
    const qk::AffineGridMut affine = qk::AffineGridMut(matrices).slice_rows(1, 2);
    CHECK(affine.shape == QK_MAT4 && affine.rows == 2);
    CHECK(affine.raw.row.first == &written.matrices[0][joints]);
}

static void check_mistakes() {
    CHECK(kernels.mul(out.q, a.q, b.q.slice(0, 5)) == QK_ERROR_LENGTH_MISMATCH);
    CHECK(kernels.conjugate(out.q, a.q.slice(1, count)) == QK_ERROR_INDEX_OUT_OF_RANGE);
    CHECK(kernels.unroll_poses(grid(out.q), qk::rows_of(a.q, 5)) == QK_ERROR_LENGTH_MISMATCH);
}

void check_views() {
    check_layouts();
    check_plain_values();
    check_numbers();
    check_grids();
    check_mistakes();
}
