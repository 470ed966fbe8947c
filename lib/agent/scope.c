// What a trial can reach from its starts, and whether one walk can see all of it.
#include "agent/goals.h"

typedef struct {
    const Goals *goals;
    const Model *model;
    bool *ended_in; // by state: an episode can end by entering it
    bool *entered;  // by state: the walk can be in it, and go on
    bool *tried;    // by pair
    size_t *queued; // by state: 1 + the last layer of the policy that it was queued for
    uint32_t *queue;
    size_t queue_length;
    bool ending;
} Search;

static void enter(Search *search, uint32_t state, size_t layer) {
    search->entered[state] = true;
    search->ending |= model_action_count(search->model, state) == 0;
    if (search->queued[state] != layer + 1)
        search->queue[search->queue_length++] = state;
    search->queued[state] = layer + 1;
}

static void leave(Search *search, uint32_t state, uint64_t depth) {
    const Model *model = search->model;
    const Policy *policy = search->goals->policy;
    const double *weight =
        policy ? policy->weight + policy_layer(policy, depth) * model->pair_count : NULL;
    bool last_step = depth + 1 == search->goals->limits.episode_steps;
    for (uint32_t pair = model->first_pair[state]; pair < model->first_pair[state + 1]; pair++) {
        if (weight && weight[pair] == 0)
            continue;
        search->tried[pair] = true;
        for (uint32_t i = model->first_outcome[pair]; i < model->first_outcome[pair + 1]; i++)
            if (model->done[i] || last_step)
                search->ending = search->ended_in[model->next[i]] = true;
            else
                enter(search, model->next[i], policy ? policy_layer(policy, depth + 1) : 0);
    }
}

// Breadth first, since both the policy and the end of an episode may depend on the step.
static void search_from(Search *search, const uint32_t *starts, size_t count) {
    uint32_t *level = NEW(uint32_t, search->model->state_count);
    for (size_t i = 0; i < count; i++)
        enter(search, starts[i], 0);
    for (uint64_t depth = 0; search->queue_length; depth++) {
        size_t length = search->queue_length;
        memcpy(level, search->queue, length * sizeof *level);
        search->queue_length = 0;
        for (size_t i = 0; i < length; i++)
            leave(search, level[i], depth);
    }
    free(level);
}

static void add_item(Checklist *list, uint32_t id, uint32_t rank) {
    list->items[list->count].id = id;
    list->items[list->count++].rank = rank;
}

// The least rank that a pair can lead to above `rank`, or NONE. `*stays` is whether it can stay.
static uint32_t next_rank(const Search *search, uint32_t pair, uint32_t rank, bool *stays) {
    const Model *model = search->model;
    uint32_t least = NONE;
    *stays = false;
    for (uint32_t i = model->first_outcome[pair]; i < model->first_outcome[pair + 1]; i++) {
        uint32_t to = model->done[i] ? 0 : search->goals->rank[model->next[i]];
        *stays |= to <= rank;
        least = to > rank ? MIN(least, to) : least;
    }
    return least;
}

// One walk can see every state only if each component leads straight to the next. To try every
// pair, it also needs each component to have no more than one pair that is sure to leave it.
static void list_entered(const Search *search, Scope *scope) {
    const Model *model = search->model;
    uint32_t rank = 0, onward = NONE, sure_exits = 0;
    bool seen_from_afar = false;
    for (uint32_t i = 0; i < model->state_count; i++) {
        uint32_t state = search->goals->by_rank[i], own_rank = search->goals->rank[state];
        if (!search->entered[state])
            continue;
        if (own_rank != rank) {
            scope->states.impossible |= rank > 0 && onward != own_rank;
            rank = own_rank, onward = NONE, sure_exits = 0;
        }
        seen_from_afar |= rank > 0 && search->ended_in[state];
        add_item(&scope->states, state, rank);
        for (uint32_t pair = model->first_pair[state]; pair < model->first_pair[state + 1];
             pair++) {
            if (!search->tried[pair])
                continue;
            add_item(&scope->pairs, pair, rank);
            bool stays;
            uint32_t next = next_rank(search, pair, rank, &stays);
            onward = MIN(onward, next);
            scope->pairs.impossible |= !stays && ++sure_exits > 1;
        }
    }
    scope->pairs.impossible |= scope->states.impossible;
    scope->forks = scope->states.impossible && seen_from_afar;
    scope->states.impossible &= !seen_from_afar;
}

static Scope scope_in_model(const Goals *goals, const uint32_t *starts, size_t count) {
    const Model *model = goals->world.model;
    Search search = {.goals = goals,
                     .model = model,
                     .ended_in = NEW(bool, model->state_count),
                     .entered = NEW(bool, model->state_count),
                     .tried = NEW(bool, model->pair_count),
                     .queued = NEW(size_t, model->state_count),
                     .queue = NEW(uint32_t, model->state_count)};
    search_from(&search, starts, count);
    Scope scope = {.ending = search.ending};
    for (uint32_t state = 0; goals->target && state < model->state_count; state++)
        scope.target |= goals->target[state] && (search.entered[state] || search.ended_in[state]);
    if (goals->limits.cover || goals->limits.cover_pairs) {
        RESIZE(scope.states.items, model->state_count);
        RESIZE(scope.pairs.items, model->pair_count);
        for (uint32_t state = 0; state < model->state_count; state++)
            if (search.ended_in[state] && !search.entered[state])
                add_item(&scope.states, state, 0);
        list_entered(&search, &scope);
    }
    free(search.ended_in);
    free(search.entered);
    free(search.tried);
    free(search.queued);
    free(search.queue);
    return scope;
}

static Scope scope_in_simulator(const Goals *goals, size_t first, size_t count) {
    const Simulator *simulator = goals->world.simulator;
    Scope scope = {.ending = simulator->can_end || goals->limits.episode_steps};
    bool *marked = NEW(bool, simulator->regions.count);
    if (simulator->mark_reachable && limits_have_goal(&goals->limits))
        for (size_t i = 0; i < MAX(count, 1); i++)
            simulator->mark_reachable(simulator, starts_vector(goals->starts, first + i), marked);
    for (uint32_t region = 0; region < simulator->regions.count; region++) {
        if (marked[region] || !simulator->mark_reachable) {
            scope.states.count++;
            scope.target |= goals->target && goals->target[region];
        }
    }
    free(marked);
    return scope;
}

Scope scope_from(const Goals *goals, size_t first, size_t count) {
    return goals->world.model ? scope_in_model(goals, goals->starts->states + first, count)
                              : scope_in_simulator(goals, first, count);
}

bool scope_shared(const Goals *goals, size_t start, size_t other) {
    if (!goals->component || goals->limits.episode_steps ||
        (goals->policy && goals->policy->layers > 1))
        return start == other;
    return goals->component[goals->starts->states[start]] ==
           goals->component[goals->starts->states[other]];
}

void scope_free(Scope *scope) {
    free(scope->states.items);
    free(scope->pairs.items);
}
