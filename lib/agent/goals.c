#include "agent/goals.h"

#include "chain/graph.h"
#include "stream/list.h"

enum { DEFAULT_STEPS = 10000, LEAST_PATIENCE = 1000000, PATIENCE_PER_PAIR = 1000 };

// Two nodes follow the states: one for arriving in the target, and one for an episode's end.
enum { HIT, END, EXTRA_NODES };

typedef struct {
    uint32_t *first, *next;
    size_t count, capacity;
    uint32_t *last_source; // by node: 1 + the last state given an edge to it
} Edges;

static void add_edge(Edges *edges, uint32_t from, uint32_t to) {
    if (edges->last_source[to] == from + 1)
        return;
    edges->last_source[to] = from + 1;
    RESERVE(edges->next, edges->capacity, edges->count + 1);
    edges->next[edges->count++] = to;
}

static bool ever_taken(const Goals *goals, uint32_t pair) {
    const Policy *policy = goals->policy;
    for (size_t layer = policy ? policy->layers : 0; layer-- > 0;)
        if (policy->weight[layer * goals->world.model->pair_count + pair] > 0)
            return true;
    return !policy;
}

static Edges edges_of(const Goals *goals) {
    const Model *model = goals->world.model;
    uint32_t states = model->state_count;
    Edges edges = {.first = NEW(uint32_t, states + EXTRA_NODES + 1),
                   .next = NEW(uint32_t, states),
                   .capacity = states,
                   .last_source = NEW(uint32_t, states + EXTRA_NODES)};
    for (uint32_t state = 0; state < states; state++) {
        if (model_action_count(model, state) == 0 || goals->limits.episode_steps)
            add_edge(&edges, state, states + END);
        for (uint32_t pair = model->first_pair[state]; pair < model->first_pair[state + 1];
             pair++) {
            if (!ever_taken(goals, pair))
                continue;
            for (uint32_t i = model->first_outcome[pair]; i < model->first_outcome[pair + 1]; i++) {
                add_edge(&edges, state, model->done[i] ? states + END : model->next[i]);
                if (goals->target && goals->target[model->next[i]])
                    add_edge(&edges, state, states + HIT);
            }
        }
        edges.first[state + 1] = edges.count;
    }
    edges.first[states + 1] = edges.first[states + 2] = edges.count;
    free(edges.last_source);
    return edges;
}

static uint32_t *distances_to(uint32_t node, Graph backwards) {
    bool *marked = NEW(bool, backwards.count);
    marked[node] = true;
    uint32_t *distance = graph_distances(backwards, marked);
    free(marked);
    return distance;
}

// Only a cover has to tell one component from another.
static void rank_components(Goals *goals, Graph graph) {
    uint32_t states = goals->world.model->state_count;
    Components components = components_of(graph);
    for (uint32_t state = 0; state < states; state++)
        if (goals->rank[state] > 0)
            goals->rank[state] = components.count - components.of[state];
    goals->closed = NEW(bool, components.count);
    memset(goals->closed, true, components.count);
    for (uint32_t state = 0; state < states; state++)
        for (uint32_t i = graph.first[state]; i < graph.first[state + 1]; i++)
            if (graph.next[i] != states + HIT &&
                components.of[graph.next[i]] != components.of[state])
                goals->closed[components.of[state]] = false;
    goals->component = COPY(components.of, states);
    components_free(&components);
}

static void survey(Goals *goals) {
    uint32_t states = goals->world.model->state_count;
    Edges edges = edges_of(goals);
    Graph graph = {states + EXTRA_NODES, edges.first, edges.next};
    Reversed reversed = graph_reverse(graph, NULL);
    Graph backwards = reversed_graph(reversed, graph.count);
    if (goals->target)
        goals->distance = distances_to(states + HIT, backwards);
    goals->rank = distances_to(states + END, backwards);
    for (uint32_t state = 0; state < states; state++)
        goals->rank[state] = goals->rank[state] == NONE;
    reversed_free(&reversed);
    if (goals->limits.cover || goals->limits.cover_pairs)
        rank_components(goals, graph);
    free(edges.first);
    free(edges.next);
}

static bool *target_of(World world, const char *list) {
    if (world.model)
        return model_state_set(world.model, list, "--target");
    Model regions = {.name = world.simulator->name,
                     .states = world.simulator->regions,
                     .state_count = world.simulator->regions.count};
    return model_state_set(&regions, list, "--target");
}

static void check_simulator(const Limits *limits, const Simulator *simulator) {
    if (limits->cover_pairs && !simulator->shape)
        fail_usage("--cover-pairs needs labelled states and actions, and %s has vectors",
                   simulator->name);
    if (limits_have_goal(limits) && simulator->regions.count == 0)
        fail_usage("--target and --cover need labelled states or regions, and %s has neither",
                   simulator->name);
}

static void check_scope(const Goals *goals) {
    const Limits *limits = &goals->limits;
    const char *name = goals->world.model ? goals->world.model->name : goals->world.simulator->name;
    const char *how = goals->policy ? " under this policy" : "";
    if (limits->target && !goals->scope.target)
        fail_usage("--target %s can never be met: no walk in %s gets there from the start%s%s",
                   limits->target, name, how,
                   limits->episode_steps ? " within --episode-steps" : "");
    if (limits->cover && goals->scope.states.impossible)
        fail_usage("--cover can never be met: %s forks%s into parts that no walk comes back from; "
                   "--episode-steps would restart it",
                   name, how);
    if (limits->cover_pairs && goals->scope.pairs.impossible)
        fail_usage("--cover-pairs can never be met: %s forks%s into parts that no walk comes back "
                   "from; --episode-steps would restart it",
                   name, how);
    if (!limits->steps && !limits_have_goal(limits) && !goals->scope.ending)
        fail_usage("--episodes can never be met: no episode of %s ever ends%s; "
                   "add --episode-steps or --steps",
                   name, how);
}

// The graph holds every action that the policy ever takes, so it proves nothing about the long run
// unless the last layer takes them all.
static bool narrows(const Goals *goals) {
    const Policy *policy = goals->policy;
    uint32_t pairs = goals->world.model->pair_count;
    for (uint32_t pair = 0; policy && pair < pairs; pair++)
        if (policy->weight[(policy->layers - 1) * pairs + pair] == 0 && ever_taken(goals, pair))
            return true;
    return false;
}

static bool sure_to_stop(const Goals *goals, bool settles) {
    const Limits *limits = &goals->limits;
    if (limits->steps || (limits->episodes && limits->episode_steps))
        return true;
    if (settles)
        return false;
    if (!goals->world.model) // its starts may lie in parts that no walk joins
        return limits_have_goal(limits) && goals->world.simulator->mark_reachable &&
               !limits->episode_steps && (goals->starts->count <= 1 || goals->starts->each);
    bool timed = goals->policy && goals->policy->layers > 1;
    return !narrows(goals) && !(timed && goals->starts->each);
}

Goals goals_of(Limits limits, World world, const Starts *starts, const Policy *policy,
               bool settles) {
    bool has_goal = limits_have_goal(&limits);
    if (!has_goal && !limits.steps && !limits.episodes)
        limits.steps = DEFAULT_STEPS;
    Goals goals = {.limits = limits, .world = world, .policy = policy, .starts = starts};
    if (!world.model)
        check_simulator(&limits, world.simulator);
    if (limits.target)
        goals.target = target_of(world, limits.target);
    if (has_goal || !(limits.steps || limits.episode_steps)) {
        if (world.model)
            survey(&goals);
        uint32_t *scratch = NEW(uint32_t, world.model ? world.model->state_count : 0);
        goals.scope = scope_from(&goals, 0, starts->count, scratch);
        free(scratch);
        if (starts->each) // only what no start can meet is a mistake
            goals.scope.states.impossible = goals.scope.pairs.impossible = false;
        check_scope(&goals);
    }
    uint64_t size = world.model ? world.model->pair_count : world.simulator->regions.count;
    if (!sure_to_stop(&goals, settles))
        goals.patience = MAX(LEAST_PATIENCE, PATIENCE_PER_PAIR * size);
    return goals;
}

void goals_free(Goals *goals) {
    free(goals->target);
    free(goals->distance);
    free(goals->rank);
    free(goals->component);
    free(goals->closed);
    scope_free(&goals->scope);
}
