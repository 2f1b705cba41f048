// quatkern for C++17: a header-only layer over quatkern.h that needs neither exceptions nor RTTI.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
//     const qk::Kernels kernels;
//     auto rotations = qk::xyzw(scene, &Transform::rotation);
//     qk::Status status = kernels.slerp(rotations, rotations, qk::xyzw(targets), 0.1f);
//
// Each call has the name and the arguments of its C function, where it is documented, less the
// back end and the counts; scratch memory comes before the options, so that those can be left out.
// Views carry their lengths, and lengths that differ are an error. Pass {} to omit an optional
// view. Where options are a C struct, the views in it are not checked.
#ifndef QUATKERN_HPP
#define QUATKERN_HPP

// Xlib.h defines Status as a macro. After it, name the type qk::Result.
#pragma push_macro("Status")
#undef Status

#include "quatkern/kernels.hpp"
#include "quatkern/pose_buffer.hpp"
#include "quatkern/views.hpp"

#pragma pop_macro("Status")

#endif
