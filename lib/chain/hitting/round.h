// LDAS in closed form, for a walk that stays in one state until its fate is settled.
#pragma once

#include "chain/hitting/walk.h"

// What one step does, in expectation.
enum { EFFECT_REWARD = FATES, EFFECT_STAY, EFFECTS };
typedef struct {
    double of[EFFECTS];
} Effect;

// Replaces the effect of each action by that of each step of a round, given that the walk is still
// there. Returns how many of those steps can come about.
uint32_t round_effects(Effect *effects, uint32_t actions);
