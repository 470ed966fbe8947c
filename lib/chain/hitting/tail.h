// Once a walk has forgotten where it began, it meets each fate at a constant rate. From then on the
// law of T is geometric, and no step costs more than another, however far off it is.
#pragma once

#include "chain/hitting/retreat.h"

typedef struct {
    double step;        // where it begins; infinite if none was proven
    double rate[FATES]; // each to 1e-12 of itself
    double leaving;     // their sum, above 0
    Account *accounts;  // of each entry at that step
} Tail;

// Looks for one with a small share of `work`, the edges that would be followed without it.
Tail tail_of(const Walk *walk, double work);
void tail_free(Tail *tail);

// `step` must be past the tail's own.
Account tail_account(const Tail *tail, uint32_t entry, double step);

// The first step past the tail's own at which at most exp(`log_share`) of it is still going.
double tail_step(const Tail *tail, double log_share);
