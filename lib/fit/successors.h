// The values of a fixed set of states, under a Q that changes at every iteration.
#pragma once

#include "fit/decide.h"

typedef struct Successors Successors;

// Borrows `q` and the scaled `states`. Those that are near in space should be near in order.
Successors *successors_open(const QFunction *q, const float *states, size_t count);
void successors_close(Successors *successors);

// Fills `values`, in units of q->unit, with the greatest Q of each state, or with that of its
// decision if `decisions` is not null. A value is NaN where nothing is known.
// With `remember`, an averager's terms are kept for later calls, until successors_forget.
void successors_values(Successors *successors, uint64_t step, const Decision *decisions,
                       bool remember, float *values);
void successors_forget(Successors *successors);
