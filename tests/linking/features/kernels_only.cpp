// Half of a program. It includes the kernels alone, and whole_header.cpp includes everything.
#include <quatkern/kernels.hpp>

// These names are free only if the header has nothing of animation.
[[maybe_unused]] static int qk_skeleton, qk_clip, qk_layer, qk_chain, qk_joint_models, qk_animate;

qk::Result square(const qk::CoreKernels &kernels, qk::QuatsMut q) { return kernels.mul(q, q, q); }
