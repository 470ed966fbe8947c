// Leaps of 8, 64, 512... steps along a small walk, by squaring its matrix.
#pragma once

#include "chain/hitting/walk.h"

// A position is a distribution over `size` places: these, then the nodes that take a step.
// A hit is in PLACE_JUST_HIT at its own step, and in its fate's place after that.
enum { PLACE_JUST_HIT = FATES, FIRST_NODE_PLACE };

enum { LEAP_BASE = 8, MOST_LEVELS = 310 };

typedef struct {
    const Walk *walk;
    uint32_t size;
    uint32_t *place; // of each node that takes a step
    uint32_t levels; // made so far
    double *power[MOST_LEVELS];
} Powers;

// The work, in edges followed, of `journeys` of that many steps each; infinite if out of reach.
double powers_work(const Walk *walk, double steps, double journeys);

Powers powers_new(const Walk *walk);
void powers_free(Powers *powers);

void powers_enter(const Powers *powers, uint32_t entry, double *position);

// Moves on by LEAP_BASE^level steps. Returns false if that power is out of reach.
bool powers_leap(Powers *powers, uint32_t level, const double *from, double *to)
    __attribute__((warn_unused_result));

static inline double leap_steps(uint32_t level) {
    return __builtin_ldexp(1, 3 * (int)level);
}
