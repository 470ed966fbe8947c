#include "world/format/nodes.h"

static inline uint32_t node_entered(const Nodes *nodes, uint32_t outcome) {
    const uint32_t *first = &nodes->first[nodes->model->next[outcome]];
    return nodes->model->done[outcome] ? first[1] - 1 : first[0];
}

// The builder puts a pair's outcomes in order of their next state and then of `done`, so those that
// enter one node stand together.
bool next_move(const Nodes *nodes, Move *move) {
    const Model *model = nodes->model;
    if (node_rests(nodes, move->node)) {
        bool is_first = move->next == NONE;
        *move = (Move){move->node, .next = move->node, .action = NONE, .probability = 1};
        return is_first;
    }
    const uint32_t *first_pair = &model->first_pair[nodes->state[move->node]];
    uint32_t at = move->outcome;
    if (at == model->first_outcome[first_pair[1]])
        return false;
    move->choice += at == model->first_outcome[first_pair[0] + move->choice + 1];
    uint32_t pair = first_pair[0] + move->choice;
    move->action = model->actions.count ? model->pair_action[pair] : NONE;
    move->next = node_entered(nodes, at);
    move->probability = model->probability[at];
    move->reward = model->reward[at];
    while (++at < model->first_outcome[pair + 1] && node_entered(nodes, at) == move->next) {
        move->probability += model->probability[at];
        move->reward +=
            model->probability[at] / move->probability * (model->reward[at] - move->reward);
    }
    move->probability = MIN(move->probability, 1);
    move->outcome = at;
    return true;
}

Nodes nodes_of(const Model *model) {
    Nodes nodes = {model, .first = NEW(uint32_t, model->state_count + 1),
                   .state = NEW(uint32_t, 2 * (size_t)model->state_count)};
    for (uint32_t i = 0; i < model->outcome_count; i++) {
        uint32_t next = model->next[i];
        if (model->done[i] && (model_action_count(model, next) || model->unknown[next]))
            nodes.first[next + 1] = 1;
    }
    for (uint32_t state = 0; state < model->state_count; state++) {
        nodes.first[state + 1] += nodes.first[state] + 1;
        while (nodes.count < nodes.first[state + 1])
            nodes.state[nodes.count++] = state;
    }
    for (uint32_t node = 0; node < nodes.count; node++) {
        Move move = moves_from(&nodes, node);
        for (; next_move(&nodes, &move); nodes.move_count++)
            nodes.reward_count += move.reward != 0;
        nodes.choice_count += move.choice + 1;
    }
    return nodes;
}

void nodes_free(Nodes *nodes) {
    free(nodes->first);
    free(nodes->state);
}
