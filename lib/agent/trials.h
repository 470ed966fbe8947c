// Running trials of strategies in a world, and writing what happened.
#pragma once

#include "agent/goals.h"
#include "stream/writer.h"

#define TRIAL_KINDS "transitions|trials|visits|counts|policy"

typedef enum {
    EMIT_TRANSITIONS,
    EMIT_TRIALS,
    EMIT_VISITS,
    EMIT_COUNTS,
    EMIT_POLICY,
    TRIAL_KIND_COUNT,
} TrialKind;

typedef struct {
    World world; // a model or a simulator
    const Starts *starts;
    const Spec *strategies;
    size_t strategy_count;
    const char *policy; // a file to follow, after those strategies; or null

    uint64_t seed;
    uint64_t first_trial, last_trial; // from 1; with a start each, these count rounds of the starts
    Limits limits;
    double gamma; // discounts the return, and is told to agents; or NaN

    TrialKind kind;
    bool learner_columns; // `phase` and `known`
} Experiment;

void experiment_run(const Experiment *experiment, Writer *writer);
