// What hot loops ask of the compiler.
#pragma once

#define RARELY(condition) __builtin_expect(!!(condition), 0)

// So that a loop written once is compiled anew for each set of constant arguments.
#define INLINED static inline __attribute__((always_inline))

// Adds a clone with AVX2, fma() and the newer bit instructions, for processors that have them. The
// loader picks a clone before ThreadSanitizer is ready for it.
#if defined(__x86_64__) && __GNUC__ >= 12 && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define WIDEST_REGISTERS __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define WIDEST_REGISTERS
#endif
