// Works in place on Eigen's and GLM's own types, and checks the results against theirs.
#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>
#include <cstdio>
#include <cstdlib>
#include <glm/gtc/quaternion.hpp>
#include <quatkern.hpp>
#include <vector>

namespace {

constexpr std::size_t count = 301;
const qk::Kernels kernels;

void require(bool holds, const char *what) {
    if (!holds) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::exit(EXIT_FAILURE);
    }
}

void check(qk::Result status) { require(bool(status), status.message()); }

template <class Scalar>
void with_eigen() {
    using Quaternion = Eigen::Quaternion<Scalar>;
    std::vector<Quaternion> before(count), targets(count);
    for (std::size_t i = 0; i < count; ++i) {
        before[i] = Quaternion::UnitRandom();
        targets[i] = Quaternion::UnitRandom();
    }

    std::vector<Quaternion> blend = before;
    std::vector<Eigen::Matrix<Scalar, 3, 3>> matrices(count);
    const auto rotations = qk::xyzw<Scalar>(blend);
    check(kernels.slerp(rotations, rotations, qk::xyzw<Scalar>(targets), 0.1f));
    check(kernels.to_matrix(qk::column_major<3, 3, Scalar>(matrices), rotations));
    float mean[4];
    check(kernels.mean(mean, rotations));

    Eigen::Matrix4d sum = Eigen::Matrix4d::Zero();
    for (std::size_t i = 0; i < count; ++i) {
        const Quaternion expected = before[i].slerp(Scalar(0.1f), targets[i]);
        require(blend[i].angularDistance(expected) < 2e-6, "slerp agrees with Eigen");
        require((matrices[i] - expected.toRotationMatrix()).norm() < 4e-6, "so do the matrices");
        const Eigen::Vector4d q = blend[i].coeffs().template cast<double>();
        sum += q * q.transpose();
    }
    const Eigen::Quaterniond expected(
        Eigen::SelfAdjointEigenSolver<Eigen::Matrix4d>(sum).eigenvectors().col(3));
    // Scattered rotations barely determine their mean, which magnifies rounding.
    require(Eigen::Quaternionf(mean).cast<double>().angularDistance(expected) < 1e-4,
            "so does the mean");
}

struct Node {
    glm::vec3 position;
    glm::quat rotation;
    glm::mat3 basis;
};

// GLM's storage order depends on its version and on a macro, and qk::quats follows it.
void with_glm() {
    std::vector<Node> before(count);
    for (std::size_t i = 0; i < count; ++i) {
        const float x = static_cast<float>(i);
        const glm::vec3 axis = glm::normalize(glm::vec3(std::sin(x), std::cos(2 * x), 0.5f));
        before[i] = {{axis.z, axis.x, axis.y}, glm::angleAxis(0.1f * x, axis), glm::mat3(1)};
    }

    std::vector<Node> scene = before;
    const glm::quat parent = glm::angleAxis(1.0f, glm::vec3(0, 0.6f, 0.8f));
    const auto rotations = qk::quats(scene, &Node::rotation);
    const auto positions = qk::xyz(scene, &Node::position);
    check(kernels.mul(rotations, qk::quats(qk::one(parent)), rotations));
    check(kernels.rotate(positions, rotations, positions));
    check(kernels.to_matrix(qk::column_major<3, 3>(scene, &Node::basis), rotations));

    for (std::size_t i = 0; i < count; ++i) {
        const glm::quat expected = parent * before[i].rotation;
        const glm::vec3 moved = expected * before[i].position;
        require(glm::length(scene[i].rotation - expected) < 1e-6f, "the product agrees with GLM");
        require(glm::distance(scene[i].position, moved) < 2e-6f, "so do the positions");
        require(glm::distance(scene[i].basis * before[i].position, moved) < 2e-6f,
                "so do the matrices");
    }
}

// GLM counts columns first. Its mat3x4 has three columns of four, which hold an affine matrix's rows.
void with_glm_affine_matrices() {
    const glm::quat rotation = glm::angleAxis(1.0f, glm::vec3(0, 0.6f, 0.8f));
    const glm::vec3 translation(1, 2, 3), point(4, 5, 6);
    const auto pose = qk::rows_of(
        qk::transforms(qk::quats(qk::one(rotation)), qk::xyz(qk::one(translation))), 1);
    glm::mat4x3 by_columns[1];
    glm::mat3x4 by_rows[1];
    Eigen::Matrix<float, 3, 4> eigen[1];
    check(kernels.transforms_to_matrices(qk::rows_of(qk::column_major<3, 4>(by_columns), 1), pose));
    check(kernels.transforms_to_matrices(qk::rows_of(qk::row_major<3, 4>(by_rows), 1), pose));
    check(kernels.copy(qk::column_major<3, 4>(eigen), qk::row_major<3, 4>(by_rows)));

    const glm::vec3 moved = rotation * point + translation;
    require(glm::distance(by_columns[0] * glm::vec4(point, 1), moved) < 1e-5f, "mat4x3 * point");
    require(glm::distance(glm::vec4(point, 1) * by_rows[0], moved) < 1e-5f, "point * mat3x4");
    Eigen::Matrix<float, 4, 4, Eigen::RowMajor> eigen_rows[1];
    Eigen::Affine3f eigen_affine[1];
    check(kernels.transforms_to_matrices(qk::rows_of(qk::row_major<4, 4>(eigen_rows), 1), pose));
    check(kernels.copy(qk::column_major<4, 4>(eigen_affine), qk::row_major<4, 4>(eigen_rows)));
    const Eigen::Vector3f by_eigen = eigen_affine[0] * Eigen::Vector3f(point.x, point.y, point.z);
    require(by_eigen.isApprox(Eigen::Vector3f(moved.x, moved.y, moved.z)), "Affine3f * point");
    require(eigen_rows[0] == eigen_affine[0].matrix(), "either order holds the same matrix");
    require(eigen[0].col(3) == Eigen::Vector3f(1, 2, 3), "Eigen's last column is the translation");
}

}  // namespace

int main() {
    check(qk::check_version());
    with_eigen<float>();
    with_eigen<double>();
    with_glm();
    with_glm_affine_matrices();
    std::printf("Eigen and GLM agree with quatkern on %s\n", kernels.name());
}
