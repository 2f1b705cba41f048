/* quatkern: batched SIMD quaternion kernels for animation. C99 and C++11.
 * Generated from src/ffi by tools/header.sh. SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Calls take a back end, counts, outputs, inputs and options, in that order, and return a status.
 * They may run on any number of threads at once. Only calls that create a handle allocate.
 *
 * Conventions. Quaternions are Hamilton's, and a*b applies b first. Angles are in radians. exp
 * and log use half-angle vectors; a rotation vector is twice as long. Error bounds assume
 * rotations of unit length within 1e-6.
 *
 * Views. Element i of a component is at
 *     pointer + (i / lanes) * stride + (i % lanes) * sizeof(element)
 * which describes the data that you already have:
 *     separate arrays            lanes 1, stride 4          qk_quats_arrays
 *     packed xyzw or wxyz        lanes 1, stride 16         qk_quats_xyzw, qk_quats_wxyz
 *     a field of your struct     lanes 1, stride its size   qk_quats_field
 *     blocks of 8 (quickest)     lanes 8, stride 128        qk_quats_blocks
 *     one value for all          lanes 1, stride 0          qk_quats_one
 * Nothing needs padding or more than its natural alignment, and no byte outside a view is
 * touched. Element i of an output may share memory with element i of an input; other overlap
 * gives unspecified values. An all-zero view omits an argument that is said to be optional.
 * A grid is rows of such views, outer_stride bytes apart: poses or characters by joints.
 *
 * Structs that start with size may grow. Fill options with their qk_*_options_init, or pass NULL
 * for the defaults. Set size in an info struct, or pass NULL. A library that is older than the
 * header refuses options in which a field that it does not know is set.
 *
 * Bad input. Null or misaligned pointers, unknown enumeration values, overflowing sizes and
 * outputs that overlap themselves are errors, found before anything is written. An element-wise
 * call with count 0 succeeds whatever the pointers. A NaN or an infinity affects its own element
 * alone, whose result is then not finite. Singular geometry gets a finite answer.
 */
