// What is to be fitted, and how.
#pragma once

#include "fit/fit.h"
#include "fit/vector/decide.h"

typedef struct {
    const Samples *log;
    const FitOptions *options;
    Spec spec;
    QFunction *followed; // the policy to evaluate, bound to the log; null to find the best
} Task;

// Refuses what cannot be fitted. Release it with q_free(task.followed).
Task task_of(const Samples *log, const FitOptions *options);
