/* Uses each part of the C interface. Its argument is the folder of stored models. */
#include <stdio.h>
#include <string.h>

#include "check.h"

static int failures;

void check(int holds, const char *what, const char *file, int line) {
    if (!holds) printf("%s:%d: %s\n", file, line, what);
    failures += !holds;
}

int near_all(const float *found, const float *wanted, size_t count, double bound) {
    for (size_t i = 0; i < count; ++i) {
        if (!(fabs(found[i] - wanted[i]) <= bound)) return 0;
    }
    return 1;
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    OK(qk_check_version(QK_VERSION));
    CHECK(qk_check_version(1001000) == QK_ERROR_VERSION_MISMATCH);
    CHECK(qk_check_version(3000000) == QK_ERROR_VERSION_MISMATCH);
    CHECK(qk_version() / 1000000 == QK_VERSION_MAJOR && strncmp(qk_version_string(), "2.", 2) == 0);
    CHECK(strlen(qk_backend_name(QK_REPRODUCIBLE)) > 0);
    CHECK(strlen(qk_status_message(QK_ERROR_NULL_POINTER)) > 0);

    check_views();
    check_kernels();
    check_rig();
    check_models(argv[1]);
    printf("%d failures\n", failures);
    return failures != 0;
}
