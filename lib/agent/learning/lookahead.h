// T-step value iteration on the known states of a learned model, with every exit sent to one
// absorbing state. E3's two plans, R-max's one and a learner's final policy differ only in aim.
#pragma once

#include "agent/learning/region.h"

typedef struct {
    double known;     // tries of each action that make a state known
    uint64_t horizon; // T
    double gamma;
    bool exploring;     // as for a Region
    double unknown_pay; // for each step in the absorbing state
    double worst_pay;   // for each step where there is nothing to go on

    // Whether the absorbing state is the best place to be. Then a shorter plan on nearby states
    // will do for the T-step one if it is nearly sure to escape, and more likely than `threshold`.
    bool seeks_escape;
    double threshold;
} Aim;

// Empty when zeroed.
typedef struct {
    Region region;
    uint64_t version; // of the model that it was made for; 0 is none
    uint64_t work;    // moves backed up in making it
    double enough;    // the plan holds wherever its chance of escape is above this
    uint32_t *pair;   // per place, like the rest
    double *value, *escape, *spare_value, *spare_escape;
    size_t capacity;
} Lookahead;

typedef struct {
    uint32_t action; // the best with T steps to go; NONE if none has been tried
    double value;
    double escape; // the chance of reaching the absorbing state, if the aim seeks that
} Advice;

// Plans for a known state, and for as many others as that settles. `version` is above 0.
void lookahead_plan(Lookahead *plan, const Experience *experience, uint32_t state, const Aim *aim,
                    uint64_t version);
void lookahead_free(Lookahead *plan);

static inline bool lookahead_holds(const Lookahead *plan, uint32_t state, uint64_t version) {
    uint32_t place = region_find(&plan->region, state);
    return plan->version == version && place != UNKNOWN && plan->escape[place] > plan->enough;
}

// For a state in which the plan holds.
static inline Advice lookahead_advice(const Lookahead *plan, uint32_t state) {
    uint32_t place = plan->region.place[state], pair = plan->pair[place];
    return (Advice){pair == NONE ? NONE : plan->region.action[pair], plan->value[place],
                    plan->escape[place]};
}
