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

// Takes a number below `bound` out of random bits, and leaves the rest of them uniform: the high
// and low halves of their product. In a busy loop gcc passes a 128-bit product through memory.
static inline uint64_t take_below(uint64_t *bits, uint64_t bound) {
#ifdef __x86_64__
    uint64_t high;
    __asm__("mulq %2" : "+a"(*bits), "=d"(high) : "rm"(bound) : "cc");
    return high;
#else
    __uint128_t product = (__uint128_t)*bits * bound;
    *bits = (uint64_t)product;
    return (uint64_t)(product >> 64);
#endif
}

static inline void random_skip(Random *random, uint64_t draws) {
    random->state += draws * 0xA0761D6478BD642F;
}

static inline uint64_t random_bits(Random *random) {
    random_skip(random, 1);
    uint64_t low = random->state ^ 0xE7037ED1A0B428DB, high = take_below(&low, random->state);
    return high ^ low;
}

// What random_bits would give after that many other draws.
static inline uint64_t random_ahead(Random random, uint64_t draws) {
    random_skip(&random, draws);
    return random_bits(&random);
}

// In [0, bound), with a bias below bound / 2^64.
static inline uint64_t random_below(Random *random, uint64_t bound) {
    uint64_t bits = random_bits(random);
    return take_below(&bits, bound);
}

// In [0, 1).
static inline double random_unit(Random *random) {
    return (double)(int64_t)(random_bits(random) >> 11) * 0x1p-53;
}

// How many of `count` things are dealt to the first of some hands: binomial, or normal for many.
double random_share(Random *random, double count, uint64_t hands);
