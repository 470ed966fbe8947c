#include "agent/terrain.h"

#include <sched.h>

enum { FEW_OUTCOMES = 64 };

Terrain terrain_new(const Goals *goals, bool blind) {
    const Model *model = goals->world.model;
    return (Terrain){.model = model,
                     .goals = goals,
                     .blind = blind,
                     .edges = NEW(Edge, model->outcome_count),
                     .spans = NEW(Span, blind ? model->state_count : model->pair_count),
                     .laid = NEW(_Atomic uint8_t, model->state_count)};
}

void terrain_free(Terrain *terrain) {
    free(terrain->edges);
    free(terrain->spans);
    free((void *)terrain->laid);
}

// Makes one alias table of the edges of some pairs.
static Span lay_span(const Terrain *terrain, uint32_t first_pair, uint32_t end_pair) {
    const Model *model = terrain->model;
    const Policy *policy = terrain->blind ? terrain->goals->policy : NULL;
    uint32_t first = model->first_outcome[first_pair],
             count = model->first_outcome[end_pair] - first;
    Edge *edges = terrain->edges + first;
    double few_weights[FEW_OUTCOMES],
        *weight = count > FEW_OUTCOMES ? NEW(double, count) : few_weights;
    AliasSlot few_slots[FEW_OUTCOMES],
        *slots = count > FEW_OUTCOMES ? NEW(AliasSlot, count) : few_slots;
    for (uint32_t i = 0; i < count; i++)
        weight[i] = model->probability[first + i] * (policy ? policy->weight[edges[i].pair] : 1);
    if (count > 0)
        alias_build(slots, weight, count);
    for (uint32_t i = 0; i < count; i++) {
        edges[i].threshold = slots[i].threshold;
        edges[i].alias = edges + slots[i].alias;
    }
    if (count > FEW_OUTCOMES) {
        free(weight);
        free(slots);
    }
    return (Span){edges, count};
}

void terrain_lay(const Terrain *terrain, uint32_t state) {
    uint8_t unlaid = UNLAID;
    if (!atomic_compare_exchange_strong(&terrain->laid[state], &unlaid, BEING_LAID)) {
        while (terrain->laid[state] != LAID)
            sched_yield();
        return;
    }
    const Model *model = terrain->model;
    uint32_t first = model->first_pair[state], end = model->first_pair[state + 1];
    for (uint32_t pair = first; pair < end; pair++) {
        for (uint32_t i = model->first_outcome[pair]; i < model->first_outcome[pair + 1]; i++) {
            uint32_t next = model->next[i];
            bool eventful =
                model->done[i] || model->unknown[next] || goals_watch(terrain->goals, state, next);
            terrain->edges[i] = (Edge){.reward = model->reward[i],
                                       .pair = pair,
                                       .next = eventful ? model->state_count : next};
        }
        if (!terrain->blind)
            terrain->spans[pair] = lay_span(terrain, pair, pair + 1);
    }
    if (terrain->blind)
        terrain->spans[state] = lay_span(terrain, first, end);
    atomic_store_explicit(&terrain->laid[state], LAID, memory_order_release);
}
