// Values and choices that may depend on the step: a horizon's, an iterate's, or a lasting plan's.
#pragma once

#include "plan/solve.h"

// How rewards add up.
typedef struct {
    double gamma;
    uint64_t steps;  // 0 for no limit
    bool every_step; // with a limit, keep a layer for each step and not only for the first
} Span;

// Layer t is for when t steps have been taken. With a limit, one more layer of values follows.
typedef struct {
    size_t layers;
    bool limited;
    uint32_t state_count;
    double *value;  // [layer * state_count + state]
    uint32_t *pair; // likewise; null when a given policy was evaluated
    double error;
} Schedule;

// The best there is. With a limit that is backward induction, V(k+1) = T V(k) from V(0) = 0.
Schedule schedule_best(const Mdp *mdp, Span span);

// With room for the layers that `span` keeps, which must have a limit.
Schedule schedule_new(const Mdp *mdp, Span span);
void schedule_free(Schedule *schedule);

static inline double *schedule_values(const Schedule *schedule, size_t layer) {
    return schedule->value + layer * schedule->state_count;
}

// The values that Q is backed up from in that layer.
static inline const double *schedule_ahead(const Schedule *schedule, size_t layer) {
    return schedule_values(schedule, MIN(layer + 1, schedule->layers - !schedule->limited));
}

// Where backward induction puts the values of `step`, having moved the later ones out of its way.
double *schedule_make_room(Schedule *schedule, uint64_t step);

// Gives the relays their values, once the other states have theirs.
void settle_relays(const Mdp *mdp, double *value);

// A bound on what rounding adds up to in that many backups of values up to `scale`.
double rounding_over(uint64_t steps, double gamma, double scale);
