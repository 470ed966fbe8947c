// What a trial can reach from its starts, and whether one walk can see all of it.
#include "agent/goals.h"

// A state that the search has met.
typedef struct {
    uint32_t state, rank;
    uint32_t first_tried; // where the flags of its pairs begin
    uint32_t queued; // 1 + the last layer of the policy that it was queued for; 0 if never entered
    bool ended_in;   // an episode can end by entering it
} Met;

// Its cost follows what it meets, since every trial may need one of its own.
typedef struct {
    const Goals *goals;
    const Model *model;
    uint32_t *number; // by state: 1 + its place in `met`, or 0
    Met *met;
    bool *tried;
    uint32_t *queue; // of states
    size_t met_count, tried_count, queue_length;
    size_t met_capacity, tried_capacity, queue_capacity;
    bool ending;
} Search;

// Valid until the next call.
static Met *meet(Search *search, uint32_t state) {
    if (!search->number[state]) {
        size_t actions = model_action_count(search->model, state);
        RESERVE(search->tried, search->tried_capacity, search->tried_count + actions);
        memset(search->tried + search->tried_count, false, actions);
        RESERVE(search->met, search->met_capacity, search->met_count + 1);
        search->met[search->met_count] = (Met){.state = state, .first_tried = search->tried_count};
        search->tried_count += actions;
        search->number[state] = ++search->met_count;
    }
    return &search->met[search->number[state] - 1];
}

static void enter(Search *search, uint32_t state, size_t layer) {
    Met *met = meet(search, state);
    if (met->queued == layer + 1)
        return;
    met->queued = layer + 1;
    search->ending |= model_action_count(search->model, state) == 0;
    RESERVE(search->queue, search->queue_capacity, search->queue_length + 1);
    search->queue[search->queue_length++] = state;
}

static void leave(Search *search, uint32_t state, uint64_t depth) {
    const Model *model = search->model;
    const Policy *policy = search->goals->policy;
    const double *weight =
        policy ? policy->weight + policy_layer(policy, depth) * model->pair_count : NULL;
    bool last_step = depth + 1 == search->goals->limits.episode_steps;
    uint32_t flag = meet(search, state)->first_tried;
    for (uint32_t pair = model->first_pair[state]; pair < model->first_pair[state + 1];
         pair++, flag++) {
        if (weight && weight[pair] == 0)
            continue;
        search->tried[flag] = true;
        for (uint32_t i = model->first_outcome[pair]; i < model->first_outcome[pair + 1]; i++)
            if (model->done[i] || last_step)
                search->ending = meet(search, model->next[i])->ended_in = true;
            else
                enter(search, model->next[i], policy ? policy_layer(policy, depth + 1) : 0);
    }
}

// Breadth first, since both the policy and the end of an episode may depend on the step.
static void search_from(Search *search, const uint32_t *starts, size_t count) {
    for (size_t i = 0; i < count; i++)
        enter(search, starts[i], 0);
    for (uint64_t depth = 0; search->queue_length; depth++) {
        size_t level = search->queue_length;
        for (size_t i = 0; i < level; i++)
            leave(search, search->queue[i], depth);
        search->queue_length -= level;
        memmove(search->queue, search->queue + level, search->queue_length * sizeof *search->queue);
    }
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
static void list_met(const Search *search, Scope *scope) {
    const Model *model = search->model;
    uint32_t rank = 0, onward = NONE, sure_exits = 0;
    bool seen_from_afar = false;
    RESIZE(scope->states.items, search->met_count);
    RESIZE(scope->pairs.items, search->tried_count);
    for (const Met *met = search->met; met < search->met + search->met_count; met++) {
        if (met->rank != rank) {
            scope->states.impossible |= rank > 0 && onward != met->rank;
            rank = met->rank, onward = NONE, sure_exits = 0;
        }
        seen_from_afar |= rank > 0 && met->ended_in;
        add_item(&scope->states, met->state, rank);
        for (uint32_t action = 0; action < model_action_count(model, met->state); action++) {
            if (!search->tried[met->first_tried + action])
                continue;
            uint32_t pair = model->first_pair[met->state] + action;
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

static int compare_ranks(const void *left, const void *right) {
    uint32_t a = ((const Met *)left)->rank, b = ((const Met *)right)->rank;
    return (a > b) - (a < b);
}

static Scope scope_in_model(const Goals *goals, const uint32_t *starts, size_t count,
                            uint32_t *scratch) {
    Search search = {
        .goals = goals, .model = goals->world.model, .number = scratch, .tried = NEW(bool, 0)};
    search_from(&search, starts, count);
    Scope scope = {.ending = search.ending};
    for (Met *met = search.met; met < search.met + search.met_count; met++) {
        scope.target |= goals->target && goals->target[met->state];
        met->rank = met->queued ? goals->rank[met->state] : 0;
        scratch[met->state] = 0;
    }
    if (search.met && (goals->limits.cover || goals->limits.cover_pairs)) {
        qsort(search.met, search.met_count, sizeof(Met), compare_ranks);
        list_met(&search, &scope);
    }
    free(search.met);
    free(search.tried);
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

Scope scope_from(const Goals *goals, size_t first, size_t count, uint32_t *scratch) {
    return goals->world.model ? scope_in_model(goals, goals->starts->states + first, count, scratch)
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
