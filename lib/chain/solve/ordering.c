// Approximate minimum degree, from SuiteSparse. On a large mesh it does better when it is told to
// leave some separators until last, so that is tried too.
#include "chain/solve/ordering.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <math.h>
#include <suitesparse/camd.h>

enum { CUT_ROUNDS = 7, SMALLEST_CUT_PART = 500, LARGE_GRAPH = 150000 };

// Nodes of a lower `stage` come first; null leaves all free.
static Ordering minimum_degree(Graph graph, const int *stage) {
    Ordering ordering = {.order = NEW(uint32_t, graph.count)};
    double info[CAMD_INFO];
    if (camd_order((int)graph.count, (const int *)graph.first, (const int *)graph.next,
                   (int *)ordering.order, NULL, info, stage) < CAMD_OK)
        fail("out of memory while ordering %u states for elimination", graph.count);
    ordering.entries = 2 * info[CAMD_LNZ] + graph.count;
    ordering.work = info[CAMD_NMULTSUBS_LU];
    return ordering;
}

// A connected piece of what the cuts so far have left, with its own stretch of the queue.
typedef struct {
    uint32_t root, offset, size;
} Part;

typedef struct {
    Graph graph;
    int *stage; // above 0 in a separator
    int round;
    uint32_t *level; // from 1 in the latest search; 0 if unseen, NONE in a separator
    uint32_t *queue;
    Part *parts;
    size_t part_count;
} Dissection;

static uint32_t search(const Dissection *dissection, uint32_t root, uint32_t *queue) {
    Graph graph = dissection->graph;
    uint32_t *level = dissection->level, size = 1;
    queue[0] = root;
    level[root] = 1;
    for (uint32_t head = 0; head < size; head++) {
        uint32_t node = queue[head], deeper = level[node] + 1;
        for (uint32_t edge = graph.first[node]; edge < graph.first[node + 1]; edge++)
            if (!level[graph.next[edge]]) {
                level[graph.next[edge]] = deeper;
                queue[size++] = graph.next[edge];
            }
    }
    return size;
}

// George and Liu's separator: one level of a search from the rim, small for what it parts.
static void cut_part(void *context, size_t index, size_t worker) {
    (void)worker;
    const Dissection *dissection = context;
    Part part = dissection->parts[index];
    uint32_t *queue = dissection->queue + part.offset, *level = dissection->level;
    for (uint32_t i = 0; i < part.size; i++)
        level[queue[i]] = 0;
    search(dissection, part.root, queue);
    uint32_t best_begin = 0, best_end = 0;
    double best = INFINITY;
    for (uint32_t begin = 0, end = 0; begin < part.size; begin = end) {
        while (end < part.size && level[queue[end]] == level[queue[begin]])
            end++;
        double cost = (end - begin) / ((double)begin * (part.size - end));
        if (cost < best)
            best = cost, best_begin = begin, best_end = end;
    }
    for (uint32_t i = best_begin; i < best_end; i++)
        dissection->stage[queue[i]] = CUT_ROUNDS - dissection->round;
}

static void find_parts(Dissection *dissection) {
    uint32_t count = dissection->graph.count, offset = 0;
    for (uint32_t node = 0; node < count; node++)
        dissection->level[node] = dissection->stage[node] ? NONE : 0;
    dissection->part_count = 0;
    for (uint32_t node = 0; node < count; node++) {
        if (dissection->level[node])
            continue;
        uint32_t size = search(dissection, node, dissection->queue + offset);
        if (size < SMALLEST_CUT_PART)
            continue;
        Part part = {dissection->queue[offset + size - 1], offset, size};
        dissection->parts[dissection->part_count++] = part;
        offset += size;
    }
}

static Ordering dissect(Graph graph) {
    Dissection dissection = {.graph = graph,
                             .stage = NEW(int, graph.count),
                             .level = NEW(uint32_t, graph.count),
                             .queue = NEW(uint32_t, graph.count),
                             .parts = NEW(Part, graph.count / SMALLEST_CUT_PART + 1)};
    for (; dissection.round < CUT_ROUNDS; dissection.round++) {
        find_parts(&dissection);
        parallel_for(dissection.part_count, cut_part, &dissection);
    }
    free(dissection.level);
    free(dissection.queue);
    free(dissection.parts);
    Ordering ordering = minimum_degree(graph, dissection.stage);
    free(dissection.stage);
    return ordering;
}

// The likelier of the two goes first: cuts, unless the graph is small or, with about two edges a
// node, nearly a tree. A well cut square mesh takes 10 n^1.5 multiplications, and an order that
// comes near that, or takes under a tenth of a second, is not worth bettering.
Ordering ordering_of(Graph graph) {
    double count = graph.count;
    bool cut_first = count >= LARGE_GRAPH && graph.first[graph.count] >= 3 * count;
    Ordering first = cut_first ? dissect(graph) : minimum_degree(graph, NULL);
    if (first.work < fmax(15 * count * sqrt(count), 1e9))
        return first;
    Ordering second = cut_first ? minimum_degree(graph, NULL) : dissect(graph);
    free(second.work < first.work ? first.order : second.order);
    return second.work < first.work ? second : first;
}
