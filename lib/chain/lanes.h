// Four doubles at a time. Every processor does the same arithmetic in the same order.
#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

enum { LANES = 4 };

// May lie at any double's address.
typedef double Lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define __SANITIZE_THREAD__ 1 // NOLINT: gcc's name for it
#endif
#endif

// Compiles a static function for AVX2 too, chosen at load time, which is too early for TSan.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

// Results below 2e-308 are a hundred times slower on some x86 processors, so between these calls
// this thread rounds them to 0.
static inline unsigned flush_subnormals(void) {
#ifdef __x86_64__
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_FLUSH_ZERO_ON);
    return mode;
#else
    return 0;
#endif
}

static inline void restore_subnormals(unsigned mode) {
#ifdef __x86_64__
    _mm_setcsr(mode);
#else
    (void)mode;
#endif
}
