// One strategy's part of an experiment, made ready to run. Every thread reads it.
#pragma once

#include "agent/strategies.h"
#include "agent/trials.h"

// Set in an edge's payload, beside the next state, if the step may end the episode or the trial.
#define EVENTFUL (1U << 31)

typedef struct {
    const Experiment *experiment;
    const char *name; // as the user typed it
    const Strategy *strategy;
    void *configured;
    Policy *policy;
    Setting setting;
    Model shape; // a finite world's, for the setting to point to
    Goals goals;
    bool can_step;    // some start of a finite world has an action
    AliasSlot *edges; // by outcome of a finite world; only while the course is laid
} Course;

// `index` counts the experiment's strategies and then its policy. Refuses what cannot be run.
Course *course_open(const Experiment *experiment, size_t index);
void course_lay(Course *course);
void course_close(Course *course);

// The states, or a simulator's regions.
static inline const Labels *world_places(World world) {
    return world.model ? &world.model->states : &world.simulator->regions;
}
