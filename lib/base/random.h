// Random streams. A stream depends on its seed and number alone, never on the thread that runs it.
#pragma once

#include <math.h>
#include <stdint.h>

// Wang Yi's wyrand: one word of state, so many streams fit in registers at once.
typedef struct {
    uint64_t state;
} Random;

// SplitMix64's finaliser, a bijection in which every input bit moves every output bit.
static inline uint64_t mix_bits(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

static inline Random random_stream(uint64_t seed, uint64_t stream) {
    return (Random){mix_bits(mix_bits(seed + 0x9E3779B97F4A7C15) + stream)};
}

static inline uint64_t random_bits(Random *random) {
    random->state += 0xA0761D6478BD642F;
    __uint128_t product = (__uint128_t)random->state * (random->state ^ 0xE7037ED1A0B428DB);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

// In [0, bound), with a bias below bound / 2^64.
static inline uint64_t random_below(Random *random, uint64_t bound) {
    return (uint64_t)((__uint128_t)random_bits(random) * bound >> 64);
}

// In [0, 1).
static inline double random_unit(Random *random) {
    return (double)(int64_t)(random_bits(random) >> 11) * 0x1p-53;
}
