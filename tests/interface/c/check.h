/* What the parts of the C program share. */
#ifndef CHECK_H
#define CHECK_H

#include <math.h>
#include <stddef.h>

#include "quatkern.h"

void check(int holds, const char *what, const char *file, int line);
#define CHECK(holds) check(holds, #holds, __FILE__, __LINE__)
#define OK(call) check((call) == QK_OK, #call, __FILE__, __LINE__)

int near_all(const float *found, const float *wanted, size_t count, double bound);
/* Whether `found` starts with the numbers that follow it. */
#define IS(found, ...)                                  \
    CHECK(near_all(found, (const float[]){__VA_ARGS__}, \
                   sizeof((const float[]){__VA_ARGS__}) / sizeof(float), 1e-5))

/* The sine and cosine of an eighth of a turn. */
#define HALF_ROOT 0.70710678f
#define QUARTER_TURN 1.57079633f

void check_views(void);
void check_kernels(void);
void check_rig(void);
void check_models(const char *folder);

#endif
