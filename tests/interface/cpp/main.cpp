// Calls all of the C++ layer. Its argument is the folder of stored models.
#include "check.hpp"

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    CHECK(qk::check_version());
    CHECK(qk::version() == QK_VERSION && qk::version() / 1000000 == 2);
    CHECK(std::strcmp(qk::version_string(), qk_version_string()) == 0);
    CHECK(qk::Kernels().backend() == QK_FASTEST && kernels.backend() == backend);
    CHECK(std::strcmp(qk::Kernels(QK_SCALAR).name(), qk_backend_name(QK_SCALAR)) == 0);

    const qk::Result refused = qk::Kernels(1000).conjugate(out.q, a.q);
    CHECK(!refused && refused.code() == QK_ERROR_UNKNOWN_BACKEND);
    CHECK(refused == QK_ERROR_UNKNOWN_BACKEND && refused != qk::Result());
    CHECK(std::strcmp(refused.message(), qk_status_message(QK_ERROR_UNKNOWN_BACKEND)) == 0);

    check_views();
    check_elements();
    check_sets();
    check_rig();
    check_stored_rig();
    check_models(argv[1]);
    std::printf("%d failures\n", failures);
    return failures != 0;
}
