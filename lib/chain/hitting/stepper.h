// A vector carried along a walk, one step at a time. Only the stretch that is not 0 costs anything.
#pragma once

#include "chain/hitting/walk.h"

// Edges followed, as `stepper_work` counts them: about a second's worth, and some minutes'.
#define TRIAL_WORK 2e9
#define MOST_WORK 1e12

typedef struct Stepper Stepper;

// Where a forward walk stands at one step.
typedef struct {
    double met[FATES]; // the chance of each fate at this very step
    double going;      // the chance of no fate yet
    double to_hit;     // of that, what will hit
} Standing;

// x(k + 1) = x(k) P. `hit` is each node's chance of a hit, or null to take that as 1.
Stepper *stepper_forward(const Walk *walk, const double *hit);
void stepper_enter(Stepper *stepper, uint32_t entry);
Standing stepper_advance(Stepper *stepper); // the first call gives step 0

// v(k + 1) = P v(k), from `values` at the nodes that take a step.
Stepper *stepper_backward(const Walk *walk, const double *values);
void stepper_retreat(Stepper *stepper);
double stepper_value(const Stepper *stepper, uint32_t entry);
const double *stepper_values(const Stepper *stepper);         // at the nodes that take a step
const double *stepper_earlier_values(const Stepper *stepper); // before the last retreat

// Backwards, from the chance that one step and any restart after it leave by the way `at_once`.
Stepper *stepper_leaving(const Walk *walk, const double *at_once);

// Done since the stepper was made or entered, and the most that one step can add.
double stepper_work(const Stepper *stepper);
double work_per_step(const Walk *walk);

void stepper_free(Stepper *stepper);
