// How well an action is understood: its tries, less for those that may have shown nothing of it.
//
// A try that ends where the state's other actions end may have been a slip, so it counts by this
// action's share of those arrivals. One that goes nowhere counts half, and is cheap to repeat.
// All count half in a dead end, which is where a missed way on would leave the agent.
#pragma once

#include "agent/learning/experience.h"

// A state's least familiar action. NONE stands for any of those tried least.
typedef struct {
    double familiarity;
    uint32_t action;
    bool current;
} Stranger;

// A cache with an entry for each state. Empty when zeroed.
typedef struct {
    Stranger *strangers;
    double *arrivals; // zero between calls
    size_t count, capacity;
} Familiarity;

void familiarity_update(Familiarity *cache, const Experience *experience, uint32_t state);
void familiarity_free(Familiarity *cache);

static inline Stranger familiarity_least(Familiarity *cache, const Experience *experience,
                                         uint32_t state) {
    if (state >= cache->count || !cache->strangers[state].current)
        familiarity_update(cache, experience, state);
    return cache->strangers[state];
}

// Call when the state is acted in.
static inline void familiarity_expire(Familiarity *cache, uint32_t state) {
    if (state < cache->count)
        cache->strangers[state].current = false;
}

static inline void familiarity_clear(Familiarity *cache) {
    cache->count = 0;
}
