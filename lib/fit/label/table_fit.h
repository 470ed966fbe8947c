// A policy for label states, found or given, with its values.
#pragma once

#include "fit/fit.h"
#include "fit/label/slice.h"
#include "plan/follow.h"
#include "world/policy.h"

typedef struct {
    const Model *model;
    const FitOptions *options;
    Policy *given; // null if the policy was found
    Mdp mdp;       // what the values are for: with caution, not quite the table
    Schedule schedule;
} TableFit;

TableFit table_fit(const Model *model, const FitOptions *options);
void table_fit_free(TableFit *fit);

// The policy itself. `otherwise` weighs the pairs of any state where none was chosen.
Rule table_rule(const TableFit *fit, const double *otherwise);

// What a policy is judged by, and what it is fitted to: those differ under --iterations.
Span judged_span(const FitOptions *options);
Span fitted_span(const FitOptions *options, bool every_step);
