#include "chain/graph.h"

#include "base/hints.h"
#include "base/memory.h"

enum { LOOK_AHEAD = 16 };

void counts_to_cursors(uint32_t *first, uint32_t keys) {
    for (size_t key = 2; key <= keys; key++)
        first[key] += first[key - 1];
}

static void list_members(Components *components, uint32_t nodes) {
    uint32_t *first = components->first = NEW(uint32_t, (size_t)components->count + 2);
    for (uint32_t node = 0; node < nodes; node++)
        first[components->of[node] + 2]++;
    counts_to_cursors(first, components->count);
    components->members = NEW(uint32_t, nodes);
    for (uint32_t node = 0; node < nodes; node++)
        components->members[first[components->of[node] + 1]++] = node;
}

typedef struct {
    uint32_t node, edge, height;
} Call;

// The search waits on memory at each step down, so it fetches for all the places it may go next.
INLINED void fetch_below(Graph graph, const uint32_t *low, uint32_t node) {
    for (uint32_t edge = graph.first[node]; edge < graph.first[node + 1]; edge++) {
        __builtin_prefetch(&low[graph.next[edge]]);
        __builtin_prefetch(&graph.first[graph.next[edge]]);
    }
}

// And on the way back, for the calls that it will return to.
INLINED void fetch_above(Graph graph, const uint32_t *low, const Call *call) {
    __builtin_prefetch(&graph.next[call[-LOOK_AHEAD].edge]);
    __builtin_prefetch(&graph.first[call[-LOOK_AHEAD].node]);
    __builtin_prefetch(&low[call[-LOOK_AHEAD].node]);
    fetch_below(graph, low, call[-LOOK_AHEAD / 2].node);
}

// Tarjan's search. A node is numbered by its height on the stack of open nodes, from 1.
Components components_of(Graph graph) {
    Components components = {.of = NEW(uint32_t, graph.count)};
    uint32_t *low = NEW(uint32_t, graph.count); // 0 until seen, NONE once in a component
    uint32_t *open = NEW(uint32_t, graph.count);
    Call *calls = NEW(Call, graph.count);
    uint32_t height = 0, depth = 0;

    for (uint32_t root = 0; root < graph.count; root++) {
        uint32_t unseen = low[root] ? NONE : root;
        while (unseen != NONE || depth) {
            if (unseen != NONE) {
                open[height] = unseen;
                low[unseen] = ++height;
                calls[depth++] = (Call){unseen, graph.first[unseen], height};
                fetch_below(graph, low, unseen);
            }
            Call *call = &calls[depth - 1];
            uint32_t edge = call->edge, end = graph.first[call->node + 1], least = low[call->node];
            for (; edge < end && low[graph.next[edge]]; edge++)
                least = MIN(least, low[graph.next[edge]]);
            call->edge = edge;
            low[call->node] = least;
            unseen = edge < end ? graph.next[edge] : NONE;
            if (unseen != NONE)
                continue;
            if (--depth >= LOOK_AHEAD)
                fetch_above(graph, low, call);
            if (least < call->height)
                continue;
            while (height >= call->height) {
                uint32_t member = open[--height];
                low[member] = NONE;
                components.of[member] = components.count;
            }
            components.count++;
        }
    }
    free(low);
    free(open);
    free(calls);
    list_members(&components, graph.count);
    return components;
}

void components_free(Components *components) {
    free(components->of);
    free(components->first);
    free(components->members);
}

Reversed graph_reverse(Graph graph, const double *weight) {
    uint32_t edges = graph.first[graph.count];
    Reversed reversed = {NEW(uint32_t, (size_t)graph.count + 2), NEW(uint32_t, edges),
                         weight ? NEW(double, edges) : NULL};
    for (uint32_t edge = 0; edge < edges; edge++)
        reversed.first[graph.next[edge] + 2]++;
    counts_to_cursors(reversed.first, graph.count);
    for (uint32_t node = 0; node < graph.count; node++)
        for (uint32_t edge = graph.first[node]; edge < graph.first[node + 1]; edge++) {
            uint32_t at = reversed.first[graph.next[edge] + 1]++;
            reversed.source[at] = node;
            if (weight)
                reversed.weight[at] = weight[edge];
        }
    return reversed;
}

void reversed_free(Reversed *reversed) {
    free(reversed->first);
    free(reversed->source);
    free(reversed->weight);
}

uint32_t *graph_distances(Graph graph, const bool *marked) {
    uint32_t *distance = NEW(uint32_t, graph.count), *queue = NEW(uint32_t, graph.count);
    uint32_t queued = 0;
    for (uint32_t node = 0; node < graph.count; node++) {
        distance[node] = marked[node] ? 0 : NONE;
        if (marked[node])
            queue[queued++] = node;
    }
    for (uint32_t head = 0; head < queued; head++) {
        if (head + LOOK_AHEAD < queued) {
            __builtin_prefetch(&graph.first[queue[head + LOOK_AHEAD]]);
            __builtin_prefetch(&graph.next[graph.first[queue[head + LOOK_AHEAD / 2]]]);
        }
        uint32_t node = queue[head];
        for (uint32_t edge = graph.first[node]; edge < graph.first[node + 1]; edge++)
            if (distance[graph.next[edge]] == NONE) {
                distance[graph.next[edge]] = distance[node] + 1;
                queue[queued++] = graph.next[edge];
            }
    }
    free(queue);
    return distance;
}
