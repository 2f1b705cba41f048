// The element-wise methods, each against its C call.
#include "check.hpp"

static void check_algebra() {
    LIKE_C(kernels.mul(out.q, a.q, b.q), qk_mul(backend, count, out.q.raw, a.q.raw, b.q.raw));
    LIKE_C(kernels.conjugate_mul(out.q, a.q, b.q),
           qk_conjugate_mul(backend, count, out.q.raw, a.q.raw, b.q.raw));
    LIKE_C(kernels.mul_conjugate(out.q, a.q, b.q),
           qk_mul_conjugate(backend, count, out.q.raw, a.q.raw, b.q.raw));
    LIKE_C(kernels.conjugate(out.q, a.q), qk_conjugate(backend, count, out.q.raw, a.q.raw));
    LIKE_C(kernels.dot(out.x, a.q, b.q), qk_dot(backend, count, out.x.raw, a.q.raw, b.q.raw));
    LIKE_C(kernels.rotate(out.v, a.q, b.v), qk_rotate(backend, count, out.v.raw, a.q.raw, b.v.raw));
    LIKE_C(kernels.make_positive(out.q, a.q), qk_make_positive(backend, count, out.q.raw, a.q.raw));
    LIKE_C(kernels.align(out.q, a.q, b.q), qk_align(backend, count, out.q.raw, a.q.raw, b.q.raw));

    // On unit input these calls all agree with each other or with the conjugate, which would hide
    // a method that calls the wrong one.
    const Quat too_short{0.1f, 0.2f, 0.3f, 0.8f};
    const qk::Quats q = qk::xyzw(qk::one(too_short));
    LIKE_C(kernels.inverse(out.q, q), qk_inverse(backend, count, out.q.raw, q.raw));
    LIKE_C(kernels.normalize(out.q, q), qk_normalize(backend, count, out.q.raw, q.raw));
    LIKE_C(kernels.normalize_near_unit(out.q, q),
           qk_normalize_near_unit(backend, count, out.q.raw, q.raw));
    LIKE_C(kernels.normalize_blow(out.q, q), qk_normalize_blow(backend, count, out.q.raw, q.raw));
}

static void check_geometry() {
    LIKE_C(kernels.angle_between(out.x, a.q, b.q),
           qk_angle_between(backend, count, out.x.raw, a.q.raw, b.q.raw));
    LIKE_C(kernels.chordal_distance(out.x, a.q, b.q),
           qk_chordal_distance(backend, count, out.x.raw, a.q.raw, b.q.raw));
    LIKE_C(kernels.sine_distance(out.x, a.q, b.q),
           qk_sine_distance(backend, count, out.x.raw, a.q.raw, b.q.raw));
    LIKE_C(kernels.rotation_between(out.q, a.v, b.v),
           qk_rotation_between(backend, count, out.q.raw, a.v.raw, b.v.raw));
    LIKE_C(kernels.rotate_towards(out.q, a.q, b.q, c.x),
           qk_rotate_towards(backend, count, out.q.raw, a.q.raw, b.q.raw, c.x.raw));
    LIKE_C(kernels.swing_twist(out.q, extra.q, a.q, b.v),
           qk_swing_twist(backend, count, out.q.raw, extra.q.raw, a.q.raw, b.v.raw));
}

static void check_exponentials() {
    LIKE_C(kernels.sinc(out.x, a.x), qk_sinc(backend, count, out.x.raw, a.x.raw));
    LIKE_C(kernels.exp(out.q, a.v), qk_exp(backend, count, out.q.raw, a.v.raw));
    LIKE_C(kernels.log(out.v, a.q), qk_log(backend, count, out.v.raw, a.q.raw));
    LIKE_C(kernels.log_between(out.v, a.q, b.q),
           qk_log_between(backend, count, out.v.raw, a.q.raw, b.q.raw));
    LIKE_C(kernels.pow(out.q, a.q, b.x), qk_pow(backend, count, out.q.raw, a.q.raw, b.x.raw));
    LIKE_C(kernels.from_rotation_vector(out.q, a.v),
           qk_from_rotation_vector(backend, count, out.q.raw, a.v.raw));
    LIKE_C(kernels.to_rotation_vector(out.v, a.q),
           qk_to_rotation_vector(backend, count, out.v.raw, a.q.raw));
    LIKE_C(
        kernels.angular_velocity(out.v, a.q, b.q, c.x, QK_FRAME_WORLD),
        qk_angular_velocity(backend, count, out.v.raw, a.q.raw, b.q.raw, c.x.raw, QK_FRAME_WORLD));
    LIKE_C(kernels.integrate(out.q, a.q, b.v, c.x, QK_FRAME_WORLD),
           qk_integrate(backend, count, out.q.raw, a.q.raw, b.v.raw, c.x.raw, QK_FRAME_WORLD));
    LIKE_C(
        kernels.integrate_cheap(out.q, a.q, b.v, c.x, QK_FRAME_WORLD),
        qk_integrate_cheap(backend, count, out.q.raw, a.q.raw, b.v.raw, c.x.raw, QK_FRAME_WORLD));
}

static void check_interpolation() {
    LIKE_C(kernels.slerp(out.q, a.q, b.q, c.x),
           qk_slerp(backend, count, out.q.raw, a.q.raw, b.q.raw, c.x.raw));
    LIKE_C(kernels.nlerp(out.q, a.q, b.q, c.x),
           qk_nlerp(backend, count, out.q.raw, a.q.raw, b.q.raw, c.x.raw));
    LIKE_C(kernels.nlerp_blow(out.q, a.q, b.q, c.x),
           qk_nlerp_blow(backend, count, out.q.raw, a.q.raw, b.q.raw, c.x.raw));
    LIKE_C(kernels.nlerp_corrected(out.q, a.q, b.q, c.x, QK_CORRECTION_BLOW_MIRRORED),
           qk_nlerp_corrected(backend, count, out.q.raw, a.q.raw, b.q.raw, c.x.raw,
                              QK_CORRECTION_BLOW_MIRRORED));
}

static void check_conversions() {
    const qk::MatricesMut<3, 3> corners(out.m.raw, count);
    LIKE_C(kernels.to_matrix(corners, a.q), qk_to_matrix(backend, count, corners.raw, a.q.raw));
    std::array<std::array<float, 9>, count> turns;
    const auto m = qk::row_major<3, 3>(turns);
    CHECK(kernels.to_matrix(m, a.q));
    LIKE_C(kernels.from_matrix(out.q, m),
           qk_from_matrix(backend, count, out.q.raw, qk_matrices_const(m.raw)));
    LIKE_C(kernels.from_euler(out.q, a.v, QK_EULER_YZX, QK_FRAME_WORLD),
           qk_from_euler(backend, count, out.q.raw, a.v.raw, QK_EULER_YZX, QK_FRAME_WORLD));
    LIKE_C(kernels.to_euler(out.v, a.q, QK_EULER_YZX, QK_FRAME_WORLD),
           qk_to_euler(backend, count, out.v.raw, a.q.raw, QK_EULER_YZX, QK_FRAME_WORLD));
    LIKE_C(kernels.copy(out.q, a.q), qk_copy_quats(backend, count, out.q.raw, a.q.raw));
    LIKE_C(kernels.copy(out.v, a.v), qk_copy_vec3s(backend, count, out.v.raw, a.v.raw));
    LIKE_C(kernels.copy(out.x, a.x), qk_copy_floats(backend, count, out.x.raw, a.x.raw));
    LIKE_C(kernels.copy(out.m, a.m), qk_copy_matrices(backend, count, out.m.raw, a.m.raw, QK_MAT4));
    LIKE_C(kernels.copy(corners, m),
           qk_copy_matrices(backend, count, corners.raw, qk_matrices_const(m.raw), QK_MAT3));
}

static void check_eigenvectors() {
    auto squaring = qk::defaults(qk_squaring_options_init);
    auto power = qk::defaults(qk_power_options_init);
    squaring.max_squarings = 1;
    power.max_steps = 2;
    LIKE_C(kernels.add_outer_product(out.m, a.m, b.q, c.x),
           qk_add_outer_product(backend, count, out.m.raw, a.m.raw, b.q.raw, c.x.raw));
    LIKE_C(kernels.eigenvector(out.q, out.x, a.m, &squaring),
           qk_eigenvector(backend, count, out.q.raw, out.x.raw, a.m.raw, &squaring));
    LIKE_C(kernels.power_iteration(out.q, out.x, a.m, b.q, &power),
           qk_power_iteration(backend, count, out.q.raw, out.x.raw, a.m.raw, b.q.raw, &power));
}

static void check_splines() {
    LIKE_C(kernels.catmull_rom(out.q, out.v, a.q, b.q, c.q, d.q, a.x),
           qk_catmull_rom(backend, count, out.q.raw, out.v.raw, a.q.raw, b.q.raw, c.q.raw, d.q.raw,
                          a.x.raw));
    LIKE_C(kernels.catmull_rom_timed(out.q, out.v, a.q, b.q, c.q, d.q, a.x, b.x, c.x, d.x,
                                     QK_SPLINE_HOLDEN),
           qk_catmull_rom_timed(backend, count, out.q.raw, out.v.raw, a.q.raw, b.q.raw, c.q.raw,
                                d.q.raw, a.x.raw, b.x.raw, c.x.raw, d.x.raw, QK_SPLINE_HOLDEN));
    LIKE_C(kernels.hermite(out.q, out.v, a.q, b.q, c.v, d.v, a.x, b.x, QK_SPLINE_RAW),
           qk_hermite(backend, count, out.q.raw, out.v.raw, a.q.raw, b.q.raw, c.v.raw, d.v.raw,
                      a.x.raw, b.x.raw, QK_SPLINE_RAW));
    LIKE_C(kernels.gltf_cubic(out.q, out.v, a.q, b.q, c.q, d.q, a.x, b.x),
           qk_gltf_cubic(backend, count, out.q.raw, out.v.raw, a.q.raw, b.q.raw, c.q.raw, d.q.raw,
                         a.x.raw, b.x.raw));
    LIKE_C(kernels.squad_control(out.q, a.q, b.q, c.q),
           qk_squad_control(backend, count, out.q.raw, a.q.raw, b.q.raw, c.q.raw));
    LIKE_C(kernels.squad(out.q, a.q, b.q, c.q, d.q, a.x),
           qk_squad(backend, count, out.q.raw, a.q.raw, b.q.raw, c.q.raw, d.q.raw, a.x.raw));
    LIKE_C(kernels.catmull_rom_vectors(out.v, extra.v, a.scale, b.scale, c.scale, d.scale, a.x,
                                       QK_SPACE_SCALE),
           qk_catmull_rom_vectors(backend, count, out.v.raw, extra.v.raw, a.scale.raw, b.scale.raw,
                                  c.scale.raw, d.scale.raw, a.x.raw, QK_SPACE_SCALE));
    LIKE_C(kernels.catmull_rom_vectors_timed(out.v, extra.v, a.scale, b.scale, c.scale, d.scale,
                                             a.x, b.x, c.x, d.x, QK_SPACE_SCALE),
           qk_catmull_rom_vectors_timed(backend, count, out.v.raw, extra.v.raw, a.scale.raw,
                                        b.scale.raw, c.scale.raw, d.scale.raw, a.x.raw, b.x.raw,
                                        c.x.raw, d.x.raw, QK_SPACE_SCALE));
    LIKE_C(kernels.hermite_vectors(out.v, extra.v, a.scale, b.scale, c.v, d.v, a.x, b.x,
                                   QK_SPACE_SCALE),
           qk_hermite_vectors(backend, count, out.v.raw, extra.v.raw, a.scale.raw, b.scale.raw,
                              c.v.raw, d.v.raw, a.x.raw, b.x.raw, QK_SPACE_SCALE));
}

static void check_transforms() {
    LIKE_C(kernels.compose_transforms(out.t, a.t, b.t),
           qk_compose_transforms(backend, count, out.t.raw, a.t.raw, b.t.raw));
    LIKE_C(kernels.invert_transforms(out.t, a.t),
           qk_invert_transforms(backend, count, out.t.raw, a.t.raw));
}

void check_elements() {
    check_algebra();
    check_geometry();
    check_exponentials();
    check_interpolation();
    check_conversions();
    check_eigenvectors();
    check_splines();
    check_transforms();
}
