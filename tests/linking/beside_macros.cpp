// The headers after a platform's own, whose macros take common words and must stay as they were.
#ifdef _WIN32
#include <windows.h>
#else
#include <X11/Xlib.h>
#endif

#include <quatkern.hpp>

#ifndef _WIN32
static_assert(std::is_same_v<Status, int>, "Xlib's macro is still defined");
#endif

qk::Result normalize(float (&rotations)[8][4]) {
    return qk::Kernels().normalize(qk::xyzw(rotations), qk::xyzw(rotations));
}
