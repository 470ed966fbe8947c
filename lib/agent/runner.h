// The trial loop. A runner works through a range of trials on one thread, several at a time where
// it can, so that one trial's step is computed while another's waits for memory.
#pragma once

#include "agent/course.h"

#include <stdatomic.h>

typedef struct {
    uint32_t state, next; // NONE where they are vectors
    uint32_t action;      // a label's number
    uint32_t outcome;     // in a finite world
    bool done, truncated;
    uint8_t phase;
    double reward;
    uint64_t trial, episode;
} Step;

typedef struct {
    uint32_t state;
    uint64_t first, visits;
} Visit;

typedef enum { NO_GOAL, MISSED, REACHED } Verdict;

typedef struct {
    uint64_t steps, episodes, known;
    double total;
    uint32_t states, pairs;
    Verdict verdict;
    size_t first_visit; // where its `states` visits begin
} Result;

// What a run has recorded, as far as the output needs it. Empty when zeroed.
typedef struct {
    Step *steps;
    double *vectors; // for each step: its state, action and next state, where they are vectors
    size_t step_count;

    uint64_t first_trial;
    Result *results;
    Visit *visits;
    size_t result_count, result_capacity, visit_count, visit_capacity;
} Harvest;

void harvest_free(Harvest *harvest);

// What all of a course's runners have done.
typedef struct {
    _Atomic uint64_t steps, trials;
    uint64_t trial_count; // of the course
} Meter;

// Trials that stopped before they met a limit.
typedef struct {
    uint64_t impatient; // gave up for want of progress
    uint64_t trapped;   // in an episode that could not end
} Shortfall;

typedef struct Runner Runner;

// How many trials a runner of this course is best given at once.
size_t runner_width(const Course *course);

Runner *runner_open(const Course *course, Meter *meter, size_t width);
void runner_close(Runner *runner);

// Sets the trials to run, from `first` up to but not including `end`.
void runner_assign(Runner *runner, uint64_t first, uint64_t end);

// Replaces the harvest. Returns true if it stopped with a chunk's worth of steps, and has more.
bool runner_run(Runner *runner, Harvest *harvest);

// Once every trial has been run. The last two are for --emit counts and --emit policy.
typedef struct Census Census;
Shortfall runner_shortfall(const Runner *runner);
Census *runner_census(Runner *runner);
void *runner_agent(Runner *runner);
