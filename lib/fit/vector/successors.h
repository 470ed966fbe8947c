// The values of a fixed set of states, under a Q that changes at every iteration.
#pragma once

#include "fit/vector/decide.h"

typedef struct Successors Successors;

// Borrows `q` and the scaled `states`. Those that are near in space should be near in order.
Successors *successors_open(const QFunction *q, const float *states, size_t count);
void successors_close(Successors *successors);

typedef enum {
    VALUE_ONCE,  // the models are about to be replaced
    VALUE_AGAIN, // they will only be refitted, so an averager's terms are worth remembering
    VALUE_ROUGH, // the same, and each state may keep the choice that it had at the last call
} Valuing;

// Fills `values`, in units of q->unit, with the greatest Q of each state, or with that of its
// decision if `decisions` is not null. A value is NaN where nothing is known.
void successors_values(Successors *successors, uint64_t step, const Decision *decisions,
                       Valuing valuing, float *values);

// Call it when models are replaced.
void successors_forget(Successors *successors);
