// For the vector loops of this folder.
#pragma once

#include "base/pack.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

// A pack that may lie at any double's address.
typedef Pack Lanes __attribute__((aligned(8), may_alias));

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
