//! Learned models and chain IK in C.
