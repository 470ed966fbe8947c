// What explore and e3 share: the options for trials and their limits, and running them.
#pragma once

#include "agent/agent.h"
#include "agent/trials.h"
#include "cli/cli.h"

// Start it zeroed.
typedef struct {
    Repeated strategies; // ldas, if there is neither one of these nor a policy
    const char *policy;
    const char *trials;
    Limits limits;
    const double *gamma; // discounts the return, unless it is null or NaN
    bool learner_columns;
} TrialOptions;

// Rows for a tool's table of options.
// clang-format off
#define TRIAL_OPTIONS(options)                                                                     \
    {"trials", "N|A-B", "run N trials (1), or only trials A to B", .text = &(options)->trials},    \
    {"steps", "N", "stop a trial after N steps (10000, if it has no other limit)",                 \
     .count = &(options)->limits.steps, .least = 1, .most = 1e18},                                 \
    {"episodes", "N", "stop a trial after N episodes",                                             \
     .count = &(options)->limits.episodes, .least = 1, .most = 1e18},                              \
    {"target", "STATE,...", "stop a trial in any of these states",                                 \
     .text = &(options)->limits.target},                                                           \
    {"cover", NULL, "stop a trial once it has seen every state that can be reached",               \
     .flag = &(options)->limits.cover},                                                            \
    {"cover-pairs", NULL, "stop a trial once it has tried every action that can be tried",         \
     .flag = &(options)->limits.cover_pairs},                                                      \
    {"episode-steps", "N", "truncate each episode after N steps",                                  \
     .count = &(options)->limits.episode_steps, .least = 1, .most = 1e18}
// clang-format on

// Loads the world, runs the trials and writes the output. --emit is one of TRIAL_KINDS.
void cli_run_trials(const Arguments *arguments, const TrialOptions *options);
