#include "chain/solve/fronts.h"

#include "base/memory.h"
#include "chain/solve/ordering.h"

#include <string.h>

enum { ALWAYS_DENSE = 24, FREE_ZEROS = 4, ENTRIES_PER_ZERO = 24 };

// Each edge both ways, once, without self-loops. The caller frees the arrays.
static Graph undirected(Graph graph) {
    Reversed reversed = graph_reverse(graph, NULL);
    Graph sides[] = {graph, reversed_graph(reversed, graph.count)};
    uint32_t *first = NEW(uint32_t, (size_t)graph.count + 1), size = 0;
    uint32_t *next = NEW(uint32_t, 2 * (size_t)graph.first[graph.count]);
    uint32_t *seen_from = NEW(uint32_t, graph.count);
    for (uint32_t node = 0; node < graph.count; node++) {
        seen_from[node] = node + 1;
        for (const Graph *side = sides; side < sides + 2; side++)
            for (uint32_t edge = side->first[node]; edge < side->first[node + 1]; edge++)
                if (seen_from[side->next[edge]] != node + 1) {
                    seen_from[side->next[edge]] = node + 1;
                    next[size++] = side->next[edge];
                }
        first[node + 1] = size;
    }
    free(seen_from);
    reversed_free(&reversed);
    return (Graph){graph.count, first, next};
}

// Liu's elimination tree: the parent of a place is the first later one that it comes to touch.
static uint32_t *elimination_tree(Graph graph, const uint32_t *order, const uint32_t *place) {
    uint32_t *parent = NEW(uint32_t, graph.count), *ancestor = NEW(uint32_t, graph.count);
    for (uint32_t k = 0; k < graph.count; k++) {
        parent[k] = ancestor[k] = NONE;
        for (uint32_t edge = graph.first[order[k]]; edge < graph.first[order[k] + 1]; edge++)
            for (uint32_t at = place[graph.next[edge]], above; at < k; at = above) {
                above = ancestor[at];
                ancestor[at] = k;
                if (above == NONE)
                    parent[at] = k;
            }
    }
    free(ancestor);
    return parent;
}

// Reorders so that each subtree is a run, which changes no fill. Returns each node's new place.
static uint32_t *postorder(Graph graph, uint32_t *order) {
    uint32_t count = graph.count, *place = NEW(uint32_t, count);
    for (uint32_t k = 0; k < count; k++)
        place[order[k]] = k;
    uint32_t *parent = elimination_tree(graph, order, place);
    uint32_t *descendants = NEW(uint32_t, count), *free_below = NEW(uint32_t, count);
    for (uint32_t k = 0; k + 1 < count; k++)
        descendants[parent[k]] += descendants[k] + 1;
    free_below[count - 1] = count - 1;
    for (uint32_t k = count - 1; k--;) {
        place[order[k]] = free_below[k] = free_below[parent[k]] - 1;
        free_below[parent[k]] -= descendants[k] + 1;
    }
    for (uint32_t node = 0; node < count; node++)
        order[place[node]] = node;
    free(parent);
    free(descendants);
    free(free_below);
    return place;
}

// Fronts grow a place at a time. The open one touches the places in `touched`.
typedef struct {
    Fronts *plan;
    size_t front_capacity, border_count, border_capacity;
    Front open;
    size_t zeros; // that the open front stores for no need
    uint32_t *touched, touched_count;
    bool *is_touched;
    uint32_t *waiting; // for each place, the latest front whose border begins there, or NONE
} Growth;

static void touch(Growth *growth, uint32_t place) {
    if (!growth->is_touched[place])
        growth->touched[growth->touched_count++] = place;
    growth->is_touched[place] = true;
}

// Shell's sort: borders are mostly short and nearly in order, where qsort is several times slower.
static void sort_places(uint32_t *places, uint32_t count) {
    for (uint32_t gap = count / 5 + 1;; gap = gap / 3 + (gap > 3 || gap == 2)) {
        for (uint32_t i = gap; i < count; i++) {
            uint32_t place = places[i], at = i;
            for (; at >= gap && places[at - gap] > place; at -= gap)
                places[at] = places[at - gap];
            places[at] = place;
        }
        if (gap == 1)
            return;
    }
}

// Ends the open front, which touches the first `count` of `touched`, and opens an empty one.
static void close_front(Growth *growth, uint32_t count) {
    Fronts *plan = growth->plan;
    Front front = growth->open;
    uint32_t end = front.first + front.pivots;
    RESERVE(plan->borders, growth->border_capacity, growth->border_count + count + 1);
    uint32_t *border = plan->borders + growth->border_count;
    for (uint32_t i = 0; i < count; i++)
        if (growth->touched[i] >= end)
            border[front.border_size++] = growth->touched[i];
    sort_places(border, front.border_size);
    front.border_at = growth->border_count;
    growth->border_count += front.border_size;
    front.factors_at = (size_t)plan->entries;
    plan->entries += front.pivots * (front.pivots + 2.0 * front.border_size);
    plan->work += front_work(&front);
    plan->widest = MAX(plan->widest, front.pivots + front.border_size);
    if (front.border_size) {
        front.elder_sibling = growth->waiting[border[0]];
        growth->waiting[border[0]] = plan->count;
    }
    RESERVE(plan->fronts, growth->front_capacity, plan->count + 1);
    plan->fronts[plan->count++] = front;

    for (uint32_t i = 0; i < growth->touched_count; i++)
        growth->is_touched[growth->touched[i]] = false;
    growth->touched_count = growth->zeros = 0;
    growth->open = (Front){.first = end, .last_child = NONE, .elder_sibling = NONE};
}

// Touches all that the next place does: its later neighbours, and its children's borders.
static void touch_for(Growth *growth, Graph graph, const uint32_t *place, uint32_t k) {
    const Fronts *plan = growth->plan;
    uint32_t node = plan->order[k];
    touch(growth, k);
    for (uint32_t child = growth->waiting[k]; child != NONE;) {
        const Front *front = &plan->fronts[child];
        for (uint32_t i = 0; i < front->border_size; i++)
            touch(growth, plan->borders[front->border_at + i]);
        child = front->elder_sibling;
    }
    for (uint32_t edge = graph.first[node]; edge < graph.first[node + 1]; edge++)
        if (place[graph.next[edge]] > k)
            touch(growth, place[graph.next[edge]]);
}

// A place joins the front before it if that one touches it, and few zeros come of it.
static void add_place(Growth *growth, Graph graph, const uint32_t *place, uint32_t k) {
    Front *open = &growth->open;
    if (open->pivots && !growth->is_touched[k])
        close_front(growth, growth->touched_count);
    uint32_t before = growth->touched_count;
    touch_for(growth, graph, place, k);
    growth->zeros += (size_t)(growth->touched_count - before) * open->pivots;
    if (growth->zeros > FREE_ZEROS + (size_t)open->pivots * before / ENTRIES_PER_ZERO ||
        (growth->touched_count > before &&
         open->pivots > 2 * (before - open->pivots) + FREE_ZEROS)) {
        close_front(growth, before);
        touch_for(growth, graph, place, k);
    }
    open->pivots++;
    for (uint32_t child = growth->waiting[k], elder; child != NONE; child = elder) {
        elder = growth->plan->fronts[child].elder_sibling;
        growth->plan->fronts[child].elder_sibling = open->last_child;
        open->last_child = child;
    }
}

static void grow_fronts(Fronts *plan, Graph graph) {
    uint32_t *place = postorder(graph, plan->order);
    Growth growth = {.plan = plan,
                     .open = {.last_child = NONE, .elder_sibling = NONE},
                     .touched = NEW(uint32_t, graph.count),
                     .is_touched = NEW(bool, graph.count),
                     .waiting = NEW(uint32_t, graph.count)};
    plan->fronts = NEW(Front, growth.front_capacity = 1);
    plan->borders = NEW(uint32_t, growth.border_capacity = 1);
    memset(growth.waiting, 0xFF, graph.count * sizeof *growth.waiting);
    for (uint32_t k = 0; k < graph.count; k++)
        add_place(&growth, graph, place, k);
    close_front(&growth, growth.touched_count);
    free(place);
    free(growth.touched);
    free(growth.is_touched);
    free(growth.waiting);
}

static Fronts one_front(uint32_t count) {
    Front front = {.pivots = count, .last_child = NONE, .elder_sibling = NONE};
    Fronts plan = {count,
                   1,
                   NEW(uint32_t, count),
                   COPY(&front, 1),
                   NEW(uint32_t, 1),
                   count,
                   (double)count * count,
                   front_work(&front)};
    for (uint32_t node = 0; node < count; node++)
        plan.order[node] = node;
    return plan;
}

Fronts fronts_of(Graph graph, double most_entries) {
    if (graph.count <= ALWAYS_DENSE || graph.first[graph.count] > 0.2 * graph.count * graph.count)
        return one_front(graph.count);
    Graph both_ways = undirected(graph);
    Ordering ordering = ordering_of(both_ways);
    Fronts plan = {.node_count = graph.count, .order = ordering.order};
    if (ordering.entries <= most_entries)
        grow_fronts(&plan, both_ways);
    else
        plan.entries = ordering.entries, plan.work = ordering.work;
    free((void *)both_ways.first);
    free((void *)both_ways.next);
    return plan;
}

void fronts_free(Fronts *fronts) {
    free(fronts->order);
    free(fronts->fronts);
    free(fronts->borders);
}

static inline size_t list_of(uint32_t from, uint32_t to) {
    return from < to ? 2 * (size_t)from : 2 * (size_t)to + 1;
}

PlacedEdges place_edges(const Chain *chain, const Fronts *plan) {
    uint32_t count = chain->count, *place = NEW(uint32_t, count);
    PlacedEdges edges = {NEW(uint32_t, 2 * (size_t)count + 2), NEW(uint32_t, chain->first[count]),
                         NEW(double, chain->first[count]), NEW(double, count)};
    for (uint32_t k = 0; k < count; k++)
        place[plan->order[k]] = k;
    for (uint32_t node = 0; node < count; node++)
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++)
            edges.first[list_of(place[node], place[chain->next[edge]]) + 2]++;
    counts_to_cursors(edges.first, 2 * count);
    for (uint32_t node = 0; node < count; node++) {
        if (chain->exit[node] > 0)
            edges.exit[place[node]] = chain->exit[node];
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++) {
            uint32_t from = place[node], to = place[chain->next[edge]];
            uint32_t at = edges.first[list_of(from, to) + 1]++;
            edges.other[at] = MAX(from, to);
            edges.probability[at] = chain->probability[edge];
        }
    }
    free(place);
    return edges;
}

void placed_edges_free(PlacedEdges *edges) {
    free(edges->first);
    free(edges->other);
    free(edges->probability);
    free(edges->exit);
}
