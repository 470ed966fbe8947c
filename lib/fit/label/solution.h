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
} Solution;

// Notes any value that is not finite.
Solution solution_of(const Model *model, const FitOptions *options);
void solution_free(Solution *fit);

// The policy itself. `otherwise` weighs the pairs of any state where none was chosen.
Rule solution_rule(const Solution *fit, const double *otherwise);

// What a policy is judged by, and what it is fitted to: those differ under --iterations.
Span judged_span(const FitOptions *options);
Span fitted_span(const FitOptions *options, bool every_step);
