// Walker's alias method: a draw from any finite distribution in constant time.
#pragma once

#include <stdint.h>

// Slot i stands for item i below its threshold, and for `alias` from there up.
typedef struct {
    uint64_t threshold;
    uint32_t alias;
} AliasSlot;

// Some weight must be above 0.
void alias_build(AliasSlot *slots, const double *weight, uint32_t count);

// Takes a number below `bound` out of random bits, and leaves the rest of them uniform.
static inline uint64_t take_below(uint64_t *bits, uint64_t bound) {
    __uint128_t product = (__uint128_t)*bits * bound;
    *bits = (uint64_t)product;
    return (uint64_t)(product >> 64);
}

static inline uint32_t alias_draw(const AliasSlot *slots, uint32_t count, uint64_t bits) {
    uint32_t item = take_below(&bits, count);
    return bits < slots[item].threshold ? item : slots[item].alias;
}
