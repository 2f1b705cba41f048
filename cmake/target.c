/* Leaves Rust's name for this compiler's target in the object file. target.cmake reads it. */
#if defined(_M_ARM64EC)
#define CPU "arm64ec"
#elif (defined(__x86_64__) && !defined(__ILP32__)) || defined(_M_X64)
#define CPU "x86_64"
#elif defined(__i386__) || defined(_M_IX86)
#define CPU "i686"
#elif (defined(__aarch64__) && !defined(__AARCH64EB__) && !defined(__ILP32__)) || defined(_M_ARM64)
#define CPU "aarch64"
#elif defined(__ARMEL__) && __ARM_ARCH >= 7
#define CPU "armv7"
#elif defined(__wasm32__)
#define CPU "wasm32"
#else
#define CPU "other"
#endif

#if !defined(__arm__)
#define ABI ""
#elif defined(__ARM_PCS_VFP) && !defined(__ANDROID__)
#define ABI "eabihf"
#else
#define ABI "eabi"
#endif

/* Rust has only llvm-mingw's flavour for Arm. For x86, target.cmake tells the two apart. */
#if defined(__MINGW32__) && defined(__aarch64__)
#define SYSTEM "pc-windows-gnullvm"
#elif defined(__MINGW32__)
#define SYSTEM "pc-windows-gnu"
#elif defined(_WIN32)
#define SYSTEM "pc-windows-msvc"
#elif defined(__ENVIRONMENT_MAC_OS_X_VERSION_MIN_REQUIRED__)
#define SYSTEM "apple-darwin"
#elif defined(__ENVIRONMENT_IPHONE_OS_VERSION_MIN_REQUIRED__)
#if __is_target_environment(macabi)
#define SYSTEM "apple-ios-macabi"
#elif __is_target_environment(simulator) && defined(__aarch64__)
#define SYSTEM "apple-ios-sim"
#else
#define SYSTEM "apple-ios"
#endif
#elif defined(__ANDROID__)
#define SYSTEM "linux-android" ABI
#elif defined(__linux__)
/* musl has no macro, but this header is its own. */
#if __has_include(<bits/alltypes.h>)
#define SYSTEM "unknown-linux-musl" ABI
#else
#define SYSTEM "unknown-linux-gnu" ABI
#endif
#elif defined(__FreeBSD__)
#define SYSTEM "unknown-freebsd"
#elif defined(__EMSCRIPTEN__)
#define SYSTEM "unknown-emscripten"
#else
#define SYSTEM "other"
#endif

extern const char quatkern_target[];
const char quatkern_target[] = "rust target <" CPU "-" SYSTEM ">";
