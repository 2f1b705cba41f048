/* The smallest user. With NEIGHBOUR, it also calls a second Rust library. */
#include <quatkern.h>

#ifdef NEIGHBOUR
int neighbour_catches_a_panic(void);
#endif

int main(void) {
    const float i[4] = {1, 0, 0, 0}, j[4] = {0, 1, 0, 0};
    float k[4] = {0, 0, 0, 0};
#ifdef NEIGHBOUR
    if (!neighbour_catches_a_panic()) return 2;
#endif
    return qk_mul(QK_FASTEST, 1, qk_quats_mut_xyzw(k), qk_quats_xyzw(i), qk_quats_xyzw(j)) ||
           k[2] != 1;
}
