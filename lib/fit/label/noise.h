// How much of the difference between a state's actions in a log is only noise.
#pragma once

#include "fit/label/slice.h"

// Of the one-step target r + γV(s'), by analysis of variance within each state.
typedef struct {
    double *squares;  // per pair, its rows' squared deviations from their mean, summed
    double *variance; // per state, σ² of one row about its pair's mean

    // Per state, σ²/τ², where τ² is the true variance between actions: a pair's own mean is as
    // good a guess as its state's once it has this many rows. 0 without noise.
    double *doubt;
} Noise;

// Leaves out pairs whose share is 0, and those whose targets are not finite.
Noise noise_of(const Slice *slice, double gamma, const double *value);
void noise_free(Noise *noise);

// Over the pair's rows. Adds their squared deviations to `*squares`.
double mean_target(const Slice *slice, double gamma, const double *value, uint32_t pair,
                   double *squares);
