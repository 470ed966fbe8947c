// Four floats at a time, which every x86-64 and arm64 processor can do.
#pragma once

#include <stdint.h>

typedef float Quad __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t QuadMask __attribute__((vector_size(16)));

// Eight, for plain arithmetic: one register with AVX2, and two without.
enum { LANES = 8 };
typedef float Lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

static inline Quad quad_of(float value) {
    return (Quad){value, value, value, value};
}

static inline Quad quad_where(QuadMask mask, Quad quad) {
    return (Quad)(mask & (QuadMask)quad);
}

static inline float quad_sum(Quad quad) {
    return (quad[0] + quad[2]) + (quad[1] + quad[3]);
}

static inline Quad quad_min(Quad a, Quad b) {
#ifdef __SSE__
    return __builtin_ia32_minps(a, b);
#else
    return (Quad)(((a < b) & (QuadMask)a) | (~(a < b) & (QuadMask)b));
#endif
}

static inline Quad quad_max(Quad a, Quad b) {
#ifdef __SSE__
    return __builtin_ia32_maxps(a, b);
#else
    return (Quad)(((a > b) & (QuadMask)a) | (~(a > b) & (QuadMask)b));
#endif
}

// A bit for each lane that is set, the first lane lowest.
static inline uint32_t quad_bits(QuadMask mask) {
#ifdef __SSE__
    return (uint32_t)__builtin_ia32_movmskps((Quad)mask);
#else
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}
