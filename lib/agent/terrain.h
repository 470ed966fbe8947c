// A finite world laid out for walking: a step reads one span, and one or two edges. Each state is
// laid when a walk first gets there, so a huge world costs only what is seen of it.
#pragma once

#include "agent/goals.h"

#include <stdatomic.h>

// An outcome, and a slot of an alias table.
typedef struct Edge {
    uint64_t threshold;
    const struct Edge *alias;
    double reward;
    uint32_t pair;

    // The next state, unless the step may end the episode or the trial. Then it is the state count,
    // which no trial ever marks as seen, so one test finds both new states and those steps.
    uint32_t next;
} Edge;

typedef struct {
    const Edge *first;
    uint64_t count;
} Span;

typedef struct {
    const Model *model;
    const Goals *goals;
    // Whether one draw picks both action and outcome, by the goals' policy or else uniformly.
    bool blind;
    Edge *edges;           // by outcome
    Span *spans;           // by state if blind, or else by pair
    _Atomic uint8_t *laid; // by state
} Terrain;

enum { UNLAID, BEING_LAID, LAID };

Terrain terrain_new(const Goals *goals, bool blind);
void terrain_free(Terrain *terrain);

static inline bool terrain_fits_cache(const Terrain *terrain) {
    return terrain->model->outcome_count * sizeof(Edge) <= 1 << 20;
}

void terrain_lay(const Terrain *terrain, uint32_t state);

// Call it before leaving a state for the first time, on any thread.
static inline void terrain_need(const Terrain *terrain, uint32_t state) {
    if (atomic_load_explicit(&terrain->laid[state], memory_order_acquire) != LAID)
        terrain_lay(terrain, state);
}

// The alias is read either way, so that this compiles to a conditional move and not a branch.
static inline const Edge *span_draw(Span span, uint64_t bits) {
    const Edge *edge = span.first + take_below(&bits, span.count), *alias = edge->alias;
    __asm__("" : "+r"(alias));
    return bits < edge->threshold ? edge : alias;
}
