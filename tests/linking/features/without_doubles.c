/* Without the feature `doubles`, doubles may be read but not written. */
#include <quatkern/kernels.h>

int main(void) {
    const double given[4] = {0, 0, 0, 2};
    double wide[4] = {0};
    float narrow[4] = {0};
    const qk_quats input = qk_quats_of(given, sizeof given, 1, QK_F64);
    const qk_quats_mut output = qk_quats_mut_of(wide, sizeof wide, 1, QK_F64);
    if (qk_normalize(QK_FASTEST, 1, output, input) != QK_ERROR_FEATURE_DISABLED || wide[3] != 0) return 1;
    return qk_normalize(QK_FASTEST, 1, qk_quats_mut_xyzw(narrow), input) != QK_OK || narrow[3] != 1;
}
