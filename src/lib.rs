//! Batched SIMD quaternion kernels for animation.
