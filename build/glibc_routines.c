// Keeps glibc's memory and string routines in an executable that Zig links.
//
// Zig's compiler_rt is one object, and it has weak, slow versions of them. Once anything needs that
// object, such as a 128-bit division, they win over a shared library's. These definitions win over
// both, and jump to glibc's by a versioned name, as a PLT entry would.
#include <stddef.h>

#ifdef __x86_64__
#define FIRST_VERSION "GLIBC_2.2.5"
#define MEMCPY_VERSION "GLIBC_2.14"
#else
#define FIRST_VERSION "GLIBC_2.17"
#define MEMCPY_VERSION FIRST_VERSION
#endif

#define FORWARD(type, name, version, parameters, arguments)                                        \
    __asm__(".symver glibc_" #name ", " #name "@" version);                                        \
    type glibc_##name parameters;                                                                  \
    __attribute__((visibility("hidden"))) type name parameters {                                   \
        return glibc_##name arguments;                                                             \
    }

// clang-format off
FORWARD(void *, memcpy, MEMCPY_VERSION, (void *to, const void *from, size_t n), (to, from, n))
FORWARD(void *, memmove, FIRST_VERSION, (void *to, const void *from, size_t n), (to, from, n))
FORWARD(void *, memset, FIRST_VERSION, (void *to, int byte, size_t n), (to, byte, n))
FORWARD(int, memcmp, FIRST_VERSION, (const void *a, const void *b, size_t n), (a, b, n))
FORWARD(int, bcmp, FIRST_VERSION, (const void *a, const void *b, size_t n), (a, b, n))
FORWARD(size_t, strlen, FIRST_VERSION, (const char *text), (text))
// clang-format on
