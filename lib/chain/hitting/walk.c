// The product chain, built breadth first over the nodes that can be reached.
#include "chain/hitting/walk.h"

#include "base/error.h"
#include "base/hints.h"
#include "base/progress.h"
#include "chain/hitting/recall.h"
#include "chain/hitting/round.h"

#include <float.h>

// Limits on a product for cover or LDAS, which can grow exponentially.
enum {
    MOST_NODES = 2000000,
    MOST_MOVES = 50000000,
    MOST_MEMORY_BYTES = 500000000,
    MOST_ROUND_ACTIONS = 10000,
};

enum { LOOK_AHEAD = 4 };

// Where a move leads: a node, or one of these. A start in an ending is DRAW_AGAIN.
#define FATED(fate) (NONE - 1 - (fate))
#define DRAW_AGAIN NONE

// In place of a state, for the node that draws a new start.
#define RESTARTING NONE

typedef struct {
    uint32_t state, memory;
    uint32_t last_edge; // that leads to it
} Node;

typedef struct {
    Question question;
    Recall recall;
    bool limited;
    Walk walk;
    Node *nodes;
    uint32_t *blank_nodes; // each state's node with a blank memory, or 0; the rest are in `numbers`
    Map numbers;
    size_t edge_count, edge_capacity, moves;
    bool merging;    // whether the row at hand may well lead to one node several times
    double *weights; // of a state's actions
    bool *arrived;   // each state, if there is no target
} Product;

static _Noreturn void refuse(const Product *product) {
    fail("%s: the exact %s needs a chain of over %d nodes, %d moves or %d MB; explore can "
         "estimate it",
         product->question.model->name,
         product->question.goal == GOAL_COVER ? "cover time" : "law under ldas", MOST_NODES,
         MOST_MOVES, MOST_MEMORY_BYTES / 1000000);
}

static uint32_t node_for(Product *product, uint32_t memory, uint32_t state) {
    uint32_t fresh = product->walk.chain.count, node;
    if (memory == 0 && state != RESTARTING) {
        uint32_t *known = &product->blank_nodes[state];
        node = *known = *known ? *known : fresh;
    } else {
        node = map_intern(&product->numbers, (uint64_t)memory << 32 | state, fresh);
    }
    if (node == fresh) {
        if (product->limited && fresh >= MOST_NODES)
            refuse(product);
        product->nodes[product->walk.chain.count++] = (Node){state, memory, NONE};
    }
    return node;
}

// Notes an arrival, and returns whether it meets the goal.
static bool arrive(Product *product, uint32_t *memory, uint32_t state) {
    if (!product->question.target)
        product->arrived[state] = true;
    if (product->question.goal == GOAL_COVER)
        return (*memory = recall_see(&product->recall, *memory, state)) == NONE;
    return product->question.target && product->question.target[state];
}

static uint32_t begin(Product *product, uint32_t memory, uint32_t state, bool is_arrival) {
    const Question *question = &product->question;
    if (is_arrival && arrive(product, &memory, state))
        return FATED(FATE_HIT);
    if (question->model->unknown[state])
        return FATED(FATE_UNKNOWN);
    if (model_action_count(question->model, state))
        return node_for(product, memory, state);
    if (question->goal == GOAL_DONE)
        return FATED(FATE_HIT);
    if (!question->restart || question->start_count == 1)
        return FATED(FATE_MISS);
    if (question->goal == GOAL_COVER)
        fail("%s: --cover cannot start in '%.*s', which is an ending", question->model->name,
             SHOWN(labels_text(&question->model->states, state)));
    return DRAW_AGAIN;
}

static uint32_t follow(Product *product, uint32_t memory, uint32_t outcome) {
    const Question *question = &product->question;
    uint32_t state = question->model->next[outcome];
    if (arrive(product, &memory, state))
        return FATED(FATE_HIT);
    if (!question->model->done[outcome])
        return question->model->unknown[state] ? FATED(FATE_UNKNOWN)
                                               : node_for(product, memory, state);
    if (question->goal == GOAL_DONE)
        return FATED(FATE_HIT);
    if (!question->restart)
        return FATED(FATE_MISS);
    memory = recall_set_layer(&product->recall, memory, 0);
    return question->start_count == 1 ? begin(product, memory, question->starts[0], true)
                                      : node_for(product, memory, RESTARTING);
}

static Fate fate_at(uint32_t destination) {
    return destination >= FATED(FATES - 1) ? FATED(0) - destination : FATES;
}

// Adds to the row of `node`, which is the last so far.
static void add_move(Product *product, uint32_t node, uint32_t destination, double probability) {
    Chain *chain = &product->walk.chain;
    if (fate_at(destination) < FATES) {
        product->walk.fate[fate_at(destination)][node] += probability;
        chain->exit[node] += probability;
        return;
    }
    uint32_t unmerged = NONE;
    uint32_t *edge = product->merging ? &product->nodes[destination].last_edge : &unmerged;
    if (*edge != NONE && *edge >= chain->first[node]) {
        chain->probability[*edge] += probability;
        return;
    }
    if (product->edge_count == product->edge_capacity) {
        if (product->edge_count >= INT32_MAX / 2)
            fail("%s: the chain has over %d edges", product->question.model->name, INT32_MAX / 2);
        RESERVE(chain->next, product->edge_capacity, product->edge_count + 1);
        RESIZE(chain->probability, product->edge_capacity);
    }
    *edge = product->edge_count++;
    chain->next[*edge] = destination;
    chain->probability[*edge] = probability;
}

static void expand_start(Product *product, uint32_t node) {
    const Question *question = &product->question;
    bool is_arrival = !question->revisit || node >= product->walk.entries;
    uint32_t memory = product->nodes[node].memory;
    product->walk.instant[node] = true;
    product->merging = false;
    if (question->each_start) {
        add_move(product, node, begin(product, memory, question->starts[node], is_arrival), 1);
        return;
    }
    double kept = 0;
    for (uint32_t i = 0; i < question->start_count; i++)
        if (begin(product, memory, question->starts[i], is_arrival) != DRAW_AGAIN)
            kept += question->start_weights[i];
    for (uint32_t i = 0; i < question->start_count; i++) {
        uint32_t destination = begin(product, memory, question->starts[i], is_arrival);
        if (destination != DRAW_AGAIN)
            add_move(product, node, destination, question->start_weights[i] / kept);
    }
    if (kept == 0)
        add_move(product, node, FATED(FATE_MISS), 1);
    product->moves += question->start_count;
}

static void take_pair(Product *product, uint32_t node, uint32_t memory, uint32_t pair,
                      double weight) {
    const Model *model = product->question.model;
    double reward = 0;
    for (uint32_t i = model->first_outcome[pair]; i < model->first_outcome[pair + 1]; i++) {
        double probability = MAX(weight * model->probability[i], DBL_TRUE_MIN);
        add_move(product, node, follow(product, memory, i), probability);
        reward += probability * model->reward[i];
    }
    if (reward != 0)
        product->walk.reward[node] += reward;
    product->moves += model->first_outcome[pair + 1] - model->first_outcome[pair];
    if (product->limited &&
        (product->moves > MOST_MOVES || product->recall.bytes_used > MOST_MEMORY_BYTES))
        refuse(product);
}

static void expand_step(Product *product, uint32_t node) {
    const Model *model = product->question.model;
    const Policy *policy = product->question.policy;
    Recall *recall = &product->recall;
    uint32_t state = product->nodes[node].state, memory = product->nodes[node].memory;
    uint32_t first_pair = model->first_pair[state];
    size_t layer = recall_layer(recall, memory), at = layer * model->state_count + state;
    if (policy->uncovered[at] || policy->unseen[at] > 0)
        product->walk.uncovered[node] = policy->uncovered[at] ? 1 : policy->unseen[at];

    const double *weights = policy->weight + layer * model->pair_count + first_pair;
    if (product->question.ldas) {
        recall_choices(recall, memory, state, product->weights);
        weights = product->weights;
    }
    product->merging = model_action_count(model, state) > 1 || product->question.restart;
    memory = recall_set_layer(recall, memory, policy_layer(policy, layer + 1));
    for (uint32_t pair = first_pair; pair < model->first_pair[state + 1]; pair++)
        if (weights[pair - first_pair] > 0)
            take_pair(product, node,
                      product->question.ldas ? recall_try(recall, memory, state, pair) : memory,
                      pair, weights[pair - first_pair]);
}

static uint32_t queued_state(const Product *product, uint32_t node, int stage) {
    return MIN(product->nodes[node + stage * LOOK_AHEAD].state,
               product->question.model->state_count);
}

// The states in the queue lie anywhere in the model, so each link to their rows is fetched ahead.
INLINED void fetch_ahead(const Product *product, uint32_t node) {
    const Model *model = product->question.model;
    if (node + 4 * LOOK_AHEAD >= product->walk.chain.count)
        return;
    __builtin_prefetch(&model->first_pair[queued_state(product, node, 4)]);
    uint32_t pair = model->first_pair[queued_state(product, node, 3)];
    __builtin_prefetch(&model->first_outcome[pair]);
    __builtin_prefetch(&product->question.policy->weight[pair]);
    uint32_t outcome = model->first_outcome[model->first_pair[queued_state(product, node, 2)]];
    __builtin_prefetch(&model->next[outcome]);
    __builtin_prefetch(&model->probability[outcome]);
    __builtin_prefetch(&model->reward[outcome]);
    __builtin_prefetch(&model->done[outcome]);
    pair = model->first_pair[queued_state(product, node, 1)];
    uint32_t end = model->first_outcome[MIN(pair + 1, model->pair_count)];
    for (outcome = model->first_outcome[pair]; outcome < end; outcome++) {
        uint32_t next = model->next[outcome];
        __builtin_prefetch(&product->blank_nodes[next]);
        __builtin_prefetch(&model->unknown[next]);
        if (product->question.target)
            __builtin_prefetch(&product->question.target[next]);
    }
}

// Arrays are sized for the most nodes there can be. Pages that stay zero cost nothing.
static Product explore_product(Question question, const bool *to_see) {
    const Model *model = question.model;
    uint32_t entries = question.each_start ? question.start_count : 1;
    bool limited = question.ldas || to_see;
    size_t most = entries + (limited ? MOST_NODES : question.policy->layers * model->state_count) +
                  MIN(model->pair_count, MOST_ROUND_ACTIONS) + 1;
    Product product = {.question = question,
                       .recall = recall_new(model, to_see, question.ldas),
                       .limited = limited,
                       .walk = {chain_new(most, 0), entries, NEW(bool, most),
                                .reward = NEW(double, most), .uncovered = NEW(double, most)},
                       .nodes = NEW(Node, most),
                       .blank_nodes = NEW(uint32_t, model->state_count),
                       .weights = NEW(double, MAX(model->actions.count, 1)),
                       .arrived = NEW(bool, model->state_count)};
    for (int fate = 0; fate < FATES; fate++)
        product.walk.fate[fate] = NEW(double, most);
    Chain *chain = &product.walk.chain;
    chain->count = entries;
    for (uint32_t node = 0; node < chain->count; node++) {
        fetch_ahead(&product, node);
        if (node < entries || product.nodes[node].state == RESTARTING)
            expand_start(&product, node);
        else
            expand_step(&product, node);
        chain->first[node + 1] = product.edge_count;
        if (node % 65536 == 65535)
            progress_report((Progress){"building the chain", "nodes", node, 0, 0});
    }
    return product;
}

static Walk finish(Product *product) {
    recall_free(&product->recall);
    map_free(&product->numbers);
    free(product->nodes);
    free(product->blank_nodes);
    free(product->weights);
    free(product->arrived);
    return product->walk;
}

static void discard(Product *product) {
    Walk walk = finish(product);
    walk_free(&walk);
}

// If the walk under random actions has one node but for its entries, makes that a round of LDAS.
static bool unroll_round(Product *product) {
    const Model *model = product->question.model;
    Walk *walk = &product->walk;
    uint32_t first = walk->entries;
    if (walk->chain.count != first + 1)
        return false;
    Node only = product->nodes[first];
    uint32_t actions = model_action_count(model, only.state);
    if (actions > MOST_ROUND_ACTIONS)
        return false;
    Effect *effects = NEW(Effect, actions);
    for (uint32_t action = 0; action < actions; action++) {
        uint32_t pair = model->first_pair[only.state] + action;
        for (uint32_t i = model->first_outcome[pair]; i < model->first_outcome[pair + 1]; i++) {
            Fate fate = fate_at(follow(product, only.memory, i));
            effects[action].of[fate < FATES ? fate : EFFECT_STAY] += model->probability[i];
            effects[action].of[EFFECT_REWARD] += model->probability[i] * model->reward[i];
        }
    }
    uint32_t steps = round_effects(effects, actions);
    walk->chain.count = first + steps;
    product->edge_count = walk->chain.first[first];
    for (uint32_t node = first; node < first + steps; node++) {
        const double *effect = effects[node - first].of;
        walk->chain.exit[node] = 0;
        walk->reward[node] = effect[EFFECT_REWARD];
        for (int fate = 0; fate < FATES; fate++) {
            walk->fate[fate][node] = 0;
            add_move(product, node, FATED(fate), effect[fate]);
        }
        uint32_t next = node + 1 < first + steps ? node + 1 : first;
        product->nodes[next].last_edge = NONE;
        if (effect[EFFECT_STAY] > 0)
            add_move(product, node, next, effect[EFFECT_STAY]);
        walk->chain.first[node + 1] = product->edge_count;
    }
    free(effects);
    return true;
}

// The states to cover are those that a walk with no goal can arrive in.
static bool *states_to_cover(Question question) {
    question.goal = GOAL_TARGET;
    Product product = explore_product(question, NULL);
    bool *reached = COPY(product.arrived, question.model->state_count);
    discard(&product);
    return reached;
}

Walk walk_of(const Question *question) {
    Question forgetful = *question;
    forgetful.ldas = false;
    bool *to_see = question->goal == GOAL_COVER ? states_to_cover(forgetful) : NULL;
    Product product = explore_product(forgetful, to_see);
    if (question->ldas && !unroll_round(&product)) {
        discard(&product);
        product = explore_product(*question, to_see);
    }
    free(to_see);
    return finish(&product);
}

void walk_free(Walk *walk) {
    chain_free(&walk->chain);
    for (int fate = 0; fate < FATES; fate++)
        free(walk->fate[fate]);
    free(walk->instant);
    free(walk->reward);
    free(walk->uncovered);
}

uint32_t *walk_distances(const Walk *walk, unsigned fates) {
    uint32_t count = walk->chain.count;
    bool *meets = NEW(bool, count);
    for (int fate = 0; fate < FATES; fate++)
        for (uint32_t node = 0; fates >> fate & 1 && node < count; node++)
            meets[node] |= walk->fate[fate][node] > 0;
    Reversed reversed = graph_reverse(chain_graph(&walk->chain), NULL);
    uint32_t *distance = graph_distances(reversed_graph(reversed, count), meets);
    reversed_free(&reversed);
    free(meets);
    return distance;
}
