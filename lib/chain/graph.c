#include "chain/graph.h"

#include "base/memory.h"

// Turns counts, held at first[key + 2], into cursors at first[key + 1]. Once every item has been
// placed at its cursor, first[key] is where that key's run begins.
static void counts_to_cursors(uint32_t *first, uint32_t keys) {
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

// Tarjan's search. A node is numbered by its height on the stack of open nodes, from 1.
Components components_of(Graph graph) {
    typedef struct {
        uint32_t node, edge, height;
    } Call;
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
            depth--;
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

Reversed graph_reverse(Graph graph) {
    uint32_t edges = graph.first[graph.count];
    Reversed reversed = {NEW(uint32_t, (size_t)graph.count + 2), NEW(uint32_t, edges),
                         NEW(uint32_t, edges)};
    for (uint32_t edge = 0; edge < edges; edge++)
        reversed.first[graph.next[edge] + 2]++;
    counts_to_cursors(reversed.first, graph.count);
    for (uint32_t node = 0; node < graph.count; node++)
        for (uint32_t edge = graph.first[node]; edge < graph.first[node + 1]; edge++) {
            uint32_t at = reversed.first[graph.next[edge] + 1]++;
            reversed.source[at] = node;
            reversed.edge[at] = edge;
        }
    return reversed;
}

void reversed_free(Reversed *reversed) {
    free(reversed->first);
    free(reversed->source);
    free(reversed->edge);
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
