// Most steps in a small world only move, earn and leave a mark. A sprint takes those for several
// lanes at once, in registers, and leaves every other step to the trial loop. It does not count
// the states and pairs that it sees: a sweep of their marks does, once the trial is over.
#include "agent/lane.h"

#include "base/hints.h"

enum { ENTRY_COST = 64 }; // of a sprint, in the steps that it must take to be worth it

// A sprint does not notice that a state is new, so every state must be ready to be left.
static void make_ready(Runner *runner, Lane *lane) {
    const Course *course = runner->course;
    const Model *shape = &course->shape;
    for (uint32_t state = 0; !runner->all_laid && state < shape->state_count; state++)
        terrain_need(&course->terrain, state);
    runner->all_laid = true;
    if (runner->chooser == BY_SMALL_DECK) {
        StateCell *cell = lane->state_cells;
        for (uint32_t state = 0, count = shape->state_count; state < count; state++, cell++)
            if (cell->stamp != lane->stamp)
                small_deck_open(cell, model_action_count(shape, state));
    }
    lane->sprinted = true;
    runner->sprint_credit -= shape->pair_count;
}

// Returns the steps taken, which go round the lanes in turn. Stops before an eventful one.
INLINED uint64_t take_plain_steps(const Course *course, Lane *lanes, uint64_t rounds,
                                  Chooser chooser) {
    const uint32_t *first_pair = course->shape.first_pair, eventful = course->shape.state_count;
    const Span *spans = course->terrain.spans;
    const Deal *deals = course->deals;
    const Edge *edge[SPRINT_LANES];
    double total[SPRINT_LANES];
    uint64_t round = 0, stopped = 0;
#pragma GCC unroll SPRINT_LANES
    for (size_t i = 0; i < SPRINT_LANES; i++)
        edge[i] = lanes[i].edge, total[i] = lanes[i].total;
    for (; round < rounds; round++) {
#pragma GCC unroll SPRINT_LANES
        for (size_t i = 0; i < SPRINT_LANES; i++) {
            size_t state = edge[i]->next, span = state;
            if (RARELY(state == eventful)) {
                stopped = i;
                goto stop;
            }
            total[i] += edge[i]->reward;
            uint64_t bits = random_ahead(lanes[i].random, round);
            if (chooser == BY_CHANCE)
                lanes[i].pair_cells[edge[i]->pair].stamp = lanes[i].stamp;
            else
                span = first_pair[state] +
                       small_deck_deal(&lanes[i].state_cells[state], deals, &bits)->action;
            edge[i] = span_draw(spans[span], bits);
        }
    }
stop:
#pragma GCC unroll SPRINT_LANES
    for (size_t i = 0; i < SPRINT_LANES; i++) {
        lanes[i].edge = edge[i], lanes[i].total = total[i];
        lanes[i].countdown -= round + (i < stopped);
        random_skip(&lanes[i].random, round + (i < stopped));
    }
    return round * SPRINT_LANES + stopped;
}

Lane *sprint(Runner *runner) {
    Lane *lanes = runner->lanes, *soonest = lanes;
    for (Lane *lane = lanes; lane < lanes + SPRINT_LANES; lane++) {
        if (!lane->sprinted)
            make_ready(runner, lane);
        soonest = lane->countdown < soonest->countdown ? lane : soonest;
    }
    uint64_t rounds = soonest->countdown - 1;
    uint64_t steps = runner->chooser == BY_CHANCE
                         ? take_plain_steps(runner->course, lanes, rounds, BY_CHANCE)
                         : take_plain_steps(runner->course, lanes, rounds, BY_SMALL_DECK);
    runner->sprint_credit += (int64_t)steps - ENTRY_COST;
    return steps == rounds * SPRINT_LANES ? soonest : &lanes[steps % SPRINT_LANES];
}

// A state that a sprint entered was also acted in. The trial loop has stamped any other.
void sprint_recount(const Runner *runner, Lane *lane) {
    const Model *shape = &runner->course->shape;
    uint32_t states = 0, pairs = 0;
    for (uint32_t state = 0; state < shape->state_count; state++) {
        uint32_t tried = 0;
        if (runner->chooser == BY_SMALL_DECK)
            tried = small_deck_tried(&lane->state_cells[state], runner->course->deals);
        else
            for (uint32_t pair = shape->first_pair[state]; pair < shape->first_pair[state + 1];
                 pair++)
                tried += lane->pair_cells[pair].stamp == lane->stamp;
        states += (tried > 0) | (lane->state_cells[state].stamp == lane->stamp);
        pairs += tried;
    }
    lane->states = states;
    lane->pairs = pairs;
}
