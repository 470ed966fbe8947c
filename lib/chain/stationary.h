// Where a walk on a finite world spends its time in the long run.
#pragma once

#include "world/policy.h"

// A closed class is a set of states that all lead to each other and to nothing else. An ending is
// one by itself; an unknown state is not. Classes count from 0, in order of their first states.
typedef struct {
    uint32_t count;
    uint32_t *of; // each state's class, or NONE; the caller frees it
} ClosedClasses;

// Without `restart`, a walk rests for ever in the state that a `done` row enters. With it, such a
// row, or one into an unknown state, leads straight to a new start, so no time is spent in
// endings. A policy with steps is a failure.
ClosedClasses closed_classes(const Model *model, const Policy *policy, bool restart);

typedef struct {
    ClosedClasses classes;
    double *within; // each class's own stationary distribution; 0 outside the classes

    // The long-run share of time in each state, from the model's start; it sums to 1. Null if the
    // share depends on the start and the model has none.
    double *share;
} Stationary;

Stationary stationary_of(const Model *model, const Policy *policy, bool restart);
void stationary_free(Stationary *stationary);
