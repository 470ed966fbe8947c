// One strategy's part of an experiment, made ready to run. Every thread reads it.
#pragma once

#include "agent/deck.h"
#include "agent/strategy/strategies.h"
#include "agent/terrain.h"
#include "agent/trials.h"

// What makes a step's choice.
typedef enum {
    BY_CHANCE, // ras, or a finite world's policy without steps
    BY_SMALL_DECK,
    BY_DECK,
    BY_AGENT,
    BY_LANES,
} Chooser;

typedef struct {
    const Experiment *experiment;
    const char *name; // as the user typed it
    const Strategy *strategy;
    void *configured;
    Policy *policy;
    Setting setting;
    Model shape; // what the setting points to, if the world has one
    Goals goals;
    bool can_step; // some start has an action
    Chooser chooser;
    Deal *deals;     // for BY_SMALL_DECK
    Terrain terrain; // of a finite world
} Course;

// `index` counts the experiment's strategies and then its policy. Refuses what cannot be run.
Course *course_open(const Experiment *experiment, size_t index);

void course_close(Course *course);

// The states, or a simulator's regions.
static inline const Labels *world_places(World world) {
    return world.model ? &world.model->states : &world.simulator->regions;
}
