// One row of a table, apart from the text or the numbers of its states and its action.
#pragma once

#include "world/table/schema.h"
#include "world/world.h"

typedef struct {
    uint64_t episode; // a hash of the trial and episode fields
    double time;      // the `step` column
    double reward;    // NaN if missing, which only a row that is no transition may be
    double weight, start;
    uint32_t state, action, next; // for the caller to number
    int16_t last_digit;           // of a probability
    bool done, truncated;
    bool lacks_state, lacks_action, lacks_next;
    bool next_may_be_missing; // spelt like NA, and taken as a label for now
} Step;

// Whether a row that should give its own next state is no transition, for want of a state.
static inline bool step_has_gap(const Step *step) {
    return step->lacks_state || (step->lacks_next && !step->done);
}

// Refuses what is missing, unless the rule or the row's place in a table may excuse it.
void step_decode(const Schema *schema, MissingRule missing, bool has_vectors, const Row *row,
                 Step *step);
