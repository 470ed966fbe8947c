// The walks from all entries at once, by stepping backwards.
#pragma once

#include "chain/hitting/walk.h"

// Where the walk from one entry stands. One that can only miss has already done so.
typedef struct {
    double just_hit;
    double met[FATES]; // by now
    double going;
    double to_hit; // of that, what will hit
} Account;

typedef struct Retreat Retreat;

// At step 0. `hit` is each node's chance of a hit, or null to take that as 1.
Retreat *retreat_new(const Walk *walk, const double *hit);
void retreat_step(Retreat *retreat);
Account retreat_account(const Retreat *retreat, uint32_t entry);
void retreat_free(Retreat *retreat);

// Every walk that is still going, now or at any later step, has a chance of meeting each fate next
// that is in `rate`, to within the share returned. That may be infinite.
double retreat_rates(const Retreat *retreat, double rate[FATES]);
