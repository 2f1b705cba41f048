/* The quaternion kernels of quatkern.h, with nothing of skeletons, clips or IK. These calls are in
 * every build of the library. A file may include this header and quatkern.h in either order.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */
#ifndef QUATKERN_KERNELS_H
#define QK_KERNELS_ONLY_
#include "../quatkern.h"
#undef QK_KERNELS_ONLY_
#endif
