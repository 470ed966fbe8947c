// Walker's alias method: a draw from any finite distribution in constant time.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Slot i stands for item i below its threshold, and for `alias` from there up.
typedef struct {
    uint64_t threshold;
    uint32_t alias;
    uint32_t payload; // the caller's, about item i
} AliasSlot;

// Makes a table of each run of weights from first[i] to first[i + 1], in the same run of `slots`.
void alias_build(AliasSlot *slots, const double *weight, const uint32_t *first, size_t runs);

// Takes a number below `bound` out of random bits, and leaves the rest of them uniform.
static inline uint32_t take_below(uint64_t *bits, uint32_t bound) {
    __uint128_t product = (__uint128_t)*bits * bound;
    *bits = (uint64_t)product;
    return (uint32_t)(product >> 64);
}

// As `condition ? a : b`, which compilers would make a branch that no processor could predict.
static inline uint32_t either(bool condition, uint32_t a, uint32_t b) {
    return b ^ ((a ^ b) & -(uint32_t)condition);
}

// An item of the run from `first` to `end`.
static inline uint32_t alias_draw(const AliasSlot *slots, uint32_t first, uint32_t end,
                                  uint64_t bits) {
    uint32_t item = first + take_below(&bits, end - first), alias = slots[item].alias;
    return either(bits < slots[item].threshold, item, alias);
}
