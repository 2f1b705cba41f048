// quatkern for C++17: a header-only layer over quatkern.h that needs neither exceptions nor RTTI.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
//     const qk::Kernels kernels;
//     auto rotations = qk::xyzw(scene, &Transform::rotation);
//     qk::Result result = kernels.slerp(rotations, rotations, qk::xyzw(targets), 0.1f);
//
// This header has everything. For the quaternion kernels alone, include quatkern/kernels.hpp and
// use qk::CoreKernels, which compiles sooner.
//
// Each method is documented at the C function of the same name. It takes the same arguments,
// without the back end and the counts. Scratch memory comes before the options, so that those can
// be left out. Views carry their lengths, and lengths that differ are an error. Pass {} to omit an
// optional view. Where a method takes its options as a C struct, the views in that struct carry no
// lengths, so you must make sure that they are long enough.
#ifndef QUATKERN_HPP
#define QUATKERN_HPP

#include "quatkern/animation.hpp"
#include "quatkern/pose_buffer.hpp"
#include "quatkern/stored_rig.hpp"

#endif
