// The other half of kernels_only.cpp. The whole header serves a library of the kernels alone, as long
// as nothing else is called, and it may follow the kernels' header.
#include <quatkern/kernels.hpp>

#include <quatkern.hpp>

qk::Result square(const qk::CoreKernels &kernels, qk::QuatsMut q);

int main() {
    float half_turn[1][4] = {{0, 0, 1, 0}};
    const qk::Kernels kernels;
    const qk::QuatsMut q = qk::xyzw(half_turn);
    if (!square(kernels, q) || half_turn[0][3] != -1) return 1;
    return !kernels.mul(q, q, q) || half_turn[0][3] != 1;
}
