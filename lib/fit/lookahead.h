// The values of a fixed set of states, under a Q that changes at every iteration.
#pragma once

#include "fit/qfunction.h"

typedef struct Lookahead Lookahead;

// Borrows `q` and the scaled `states`. Those that are near in space should be near in order.
Lookahead *lookahead_open(const QFunction *q, const float *states, size_t count);
void lookahead_close(Lookahead *lookahead);

// Fills `values`, in units of q->unit, with the greatest Q of each state, or with that of its
// decision if `decisions` is not null. A value is NaN where nothing is known.
// With `remember`, an averager's terms are kept for later calls, until lookahead_forget.
void lookahead_values(Lookahead *lookahead, uint64_t step, const Decision *decisions, bool remember,
                      float *values);
void lookahead_forget(Lookahead *lookahead);
