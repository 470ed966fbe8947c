// What hot loops ask of the compiler.
#pragma once

#define RARELY(condition) __builtin_expect(!!(condition), 0)

// So that a loop written once is compiled anew for each set of constant arguments.
#define INLINED static inline __attribute__((always_inline))

// A short loop of fixed length, unrolled so that gcc turns it into vectors of any width. It does so
// only in a small function, so time any change to one that has it.
#define EACH_LANE(i, count) _Pragma("GCC unroll 64") for (size_t i = 0; (i) < (count); (i)++)

// Adds clones for processors that have AVX2, fma() and the newer bit instructions, and for those
// with AVX-512. The loader picks a clone before ThreadSanitizer is ready for it.
#if defined(__x86_64__) && __GNUC__ >= 12 && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define WIDEST_REGISTERS                                                                           \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define WIDEST_REGISTERS
#endif
