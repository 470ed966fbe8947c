// A finite world laid out for walking: a step reads one span, and one or two edges. Each state is
// laid when a walk first gets there, so a huge world costs only what is seen of it.
#pragma once

#include "agent/goals.h"

#include <stdatomic.h>

// An outcome, and a slot of an alias table.
typedef struct {
    uint64_t threshold;
    double reward;
    int32_t to_alias; // in bytes
    uint32_t pair, next;

    // `next`, unless the step may end the episode or the trial. Then it is the state count, which
    // no trial ever marks as seen, so one test finds both new states and those steps.
    uint32_t watched;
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

void terrain_lay(const Terrain *terrain, uint32_t state);

// Call it before leaving a state for the first time, on any thread.
static inline void terrain_need(const Terrain *terrain, uint32_t state) {
    if (atomic_load_explicit(&terrain->laid[state], memory_order_acquire) != LAID)
        terrain_lay(terrain, state);
}

// By arithmetic, since no processor could predict a branch here.
static inline const Edge *span_draw(Span span, uint64_t bits) {
    const Edge *edge = span.first + take_below(&bits, span.count);
    return (const Edge *)((const char *)edge +
                          (edge->to_alias & ((int64_t)(bits < edge->threshold) - 1)));
}
