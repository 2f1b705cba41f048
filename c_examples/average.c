/* C99: blends rotations held in separate arrays, finds their mean, and checks both. */
#include <math.h>
#include <quatkern.h>
#include <stdio.h>
#include <stdlib.h>

/* Not a multiple of any lane count: arrays need neither padding nor special alignment. */
enum { COUNT = 1001 };

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static void check(qk_status status) { require(status == QK_OK, qk_status_message(status)); }

static float *floats(void) {
    float *array = malloc(COUNT * sizeof *array);
    require(array != NULL, "malloc");
    return array;
}

/* How far a rotation is from a turn about z, in radians. */
static double error(double x, double y, double z, double w, double turn) {
    double s = sin(turn / 2), c = cos(turn / 2);
    return 2 * atan2(hypot(hypot(x, y), z * c - w * s), fabs(z * s + w * c));
}

int main(void) {
    check(qk_check_version(QK_VERSION));
    printf("quatkern %s on %s\n", qk_version_string(), qk_backend_name(QK_FASTEST));

    /* A sweep about z through the half turn, where averaging angles or components goes wrong. */
    const double pi = acos(-1.0), first = pi - 0.5, last = pi + 0.5;
    const float from[4] = {0, 0, (float)sin(first / 2), (float)cos(first / 2)};
    const float to[4] = {0, 0, (float)-sin(last / 2), (float)-cos(last / 2)};
    float *x = floats(), *y = floats(), *z = floats(), *w = floats(), *t = floats();
    for (int i = 0; i < COUNT; ++i) t[i] = (float)i / (COUNT - 1);

    check(qk_slerp(QK_FASTEST, COUNT, qk_quats_mut_arrays(x, y, z, w), qk_quats_one(from),
                   qk_quats_one(to), qk_floats_array(t)));
    for (int i = 0; i < COUNT; ++i) {
        require(error(x[i], y[i], z[i], w[i], first + t[i] * (last - first)) < 1e-6, "slerp");
    }

    float mean[4];
    qk_mean_info info = {.size = sizeof info};
    const qk_quats sweep = qk_quats_arrays(x, y, z, w);
    check(qk_mean(QK_FASTEST, COUNT, mean, sweep, qk_floats_none(), &info));
    printf("mean of %d rotations: %.7f %.7f %.7f %.7f, gap %.3f\n", COUNT, mean[0], mean[1],
           mean[2], mean[3], info.gap);
    require(error(mean[0], mean[1], mean[2], mean[3], pi) < 2e-6, "the mean is the half turn");

    /* Bad input gets a status with a message. */
    const qk_status status = qk_mean(QK_FASTEST, 0, mean, sweep, qk_floats_none(), NULL);
    printf("mean of none: %s\n", qk_status_message(status));
    require(status == QK_ERROR_EMPTY, "an empty set is refused");

    free(x);
    free(y);
    free(z);
    free(w);
    free(t);
    return EXIT_SUCCESS;
}
