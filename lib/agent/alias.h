// Walker's alias method: a draw from any finite distribution in constant time.
#pragma once

#include "base/random.h"

// Slot i stands for item i below its threshold, and for `alias` from there up.
typedef struct {
    uint64_t threshold;
    uint32_t alias;
} AliasSlot;

// Some weight must be above 0.
void alias_build(AliasSlot *slots, const double *weight, uint32_t count);

static inline uint32_t alias_draw(const AliasSlot *slots, uint32_t count, uint64_t bits) {
    uint32_t item = take_below(&bits, count);
    return bits < slots[item].threshold ? item : slots[item].alias;
}
