// The quantities in E3's theorem, worked out from the true model, which the agent never sees.
#pragma once

#include "agent/strategy/e3.h"

typedef struct {
    uint64_t horizon;
    double m_known;
    double mixing_time; // NaN, after a note, if the chain mixes too slowly to follow
} Bounds;

Bounds e3_bounds(const Model *model, const E3Keys *keys);
