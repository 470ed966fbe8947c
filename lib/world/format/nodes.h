// A model as PRISM and Storm see one. They have no endings, so an ending becomes a node that stays
// where it is, and so does a copy of any other state that a `done` row enters.
#pragma once

#include "world/model.h"

typedef struct {
    const Model *model;
    uint32_t count;
    uint32_t *first;                               // of each state's nodes; a second is its copy
    uint32_t *state;                               // of each node
    size_t choice_count, move_count, reward_count; // the last counts moves that pay
} Nodes;

Nodes nodes_of(const Model *model);
void nodes_free(Nodes *nodes);

static inline bool node_is_copy(const Nodes *nodes, uint32_t node) {
    return node != nodes->first[nodes->state[node]];
}

static inline bool node_rests(const Nodes *nodes, uint32_t node) {
    return node_is_copy(nodes, node) || !model_action_count(nodes->model, nodes->state[node]);
}

// All the outcomes of a pair that enter one node, with their mean reward.
typedef struct {
    uint32_t node, choice, next;
    uint32_t action; // NONE at a node that rests, or in a Markov chain
    double probability, reward;
    uint32_t outcome; // the next to be taken
} Move;

// for (Move move = moves_from(nodes, node); next_move(nodes, &move);)
static inline Move moves_from(const Nodes *nodes, uint32_t node) {
    const Model *model = nodes->model;
    return (Move){node, .next = NONE,
                  .outcome = model->first_outcome[model->first_pair[nodes->state[node]]]};
}

bool next_move(const Nodes *nodes, Move *move);
