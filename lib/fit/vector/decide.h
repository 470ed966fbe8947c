// The policy that a Q function implies, and how it is matched to a log or a world.
#pragma once

#include "fit/vector/qfunction.h"

// `choice` is NONE, and `value` NaN, where the log has nothing to say of any action.
typedef struct {
    uint32_t choice;
    double value;
} Decision;

// The best choice in each state; the first of any that tie.
void q_decide(const QFunction *q, uint64_t step, const double *states, size_t count,
              Decision *decisions);

// What `followed` does in each state, as a choice of `q`, or NONE if `q` has no such choice. The
// values are `followed`'s own. Where actions are vectors, both must have the same candidates.
void q_follow(const QFunction *followed, const QFunction *q, uint64_t step, const double *states,
              size_t count, Decision *decisions);

// The same with the values that `q` gives those choices. A null `followed` stands for `q`.
void q_assess(const QFunction *followed, const QFunction *q, uint64_t step, const double *states,
              size_t count, Decision *decisions);

// A label, or a number for each dimension; empty fields for NONE.
void put_choice(Buffer *row, const QFunction *q, uint32_t choice);

// Makes a policy that has just been read take states, and give candidates, in the order that
// `owner` names their dimensions. Fails unless `owner` has those dimensions and all its actions.
void q_bind(QFunction *q, const Labels *state_names, const Labels *action_names,
            const Labels *action_labels, const char *owner);
