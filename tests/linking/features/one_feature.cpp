// Makes one call of the feature that a macro chooses, and expects an error from it.
#include <quatkern.hpp>

int main() {
#if defined(CALL_ANIMATION)
    const qk::Result result = qk::Skeleton().create({}, {});
#elif defined(CALL_COOK)
    const qk::Result result = qk_clip_cook(nullptr, nullptr, nullptr, 1, 1, nullptr, nullptr);
#elif defined(CALL_LEARNED)
    // A fit links with `learned` alone, and then says that it needs `fit`.
    const float poses[2][4] = {{0, 0, 0, 1}, {0, 0, 1, 0}};
    const qk::Result result = qk::Eigenpostures().fit(qk::rows_of(qk::xyzw(poses), 1));
    if (result != QK_ERROR_FEATURE_DISABLED) return 1;
#endif
    return static_cast<bool>(result);
}
