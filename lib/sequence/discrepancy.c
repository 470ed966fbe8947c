// The exact star discrepancy in one and two dimensions, in about n log^2 n steps.
//
// A line sweeps x upwards. For each y_j among the points and 1, count_j is how many of the points
// swept lie below it. The largest of x y_j - count_j / n is then the highest of n straight lines in
// x, each of which now and then shifts by 1 / n. A kinetic tournament tree keeps that highest line.
#include "sequence/discrepancy.h"

#include "base/error.h"
#include "base/parallel.h"

#include <math.h>

enum { MOST_POINTS = 10000000, MOST_COORDINATES = 100000000 };
enum { DRAWN_AT_ONCE = 32, POINTS_PER_BUCKET = 2, LOOK_AHEAD = 4, COLD_LEVELS = 8 };

// A point as seen along one axis.
typedef struct {
    double place;
    size_t number;
} Point;

typedef struct {
    double slope, height; // of the highest line below this node; the height is at x = 0
    double shift;         // of all its lines, included in `height` but not in its children's
    double expiry;        // the x beyond which a winner here or below changes
} Node;

typedef struct {
    Node *nodes; // node i has children 2i and 2i + 1
    size_t leaves;
    double x;
} Tournament;

static void play(Tournament *tree, size_t at) {
    Node *node = &tree->nodes[at];
    const Node *winner = &tree->nodes[2 * at], *loser = winner + 1;
    if (loser->slope * tree->x + loser->height > winner->slope * tree->x + winner->height)
        winner++, loser--;
    node->slope = winner->slope;
    node->height = winner->height + node->shift;
    node->expiry = MIN(winner->expiry, loser->expiry);
    if (loser->slope > winner->slope) {
        double overtaken = (winner->height - loser->height) / (loser->slope - winner->slope);
        node->expiry = MIN(node->expiry, overtaken);
    }
}

static void replay_expired(Tournament *tree, size_t at) {
    if (tree->nodes[at].expiry >= tree->x)
        return;
    replay_expired(tree, 2 * at);
    replay_expired(tree, 2 * at + 1);
    play(tree, at);
}

static double highest_at(Tournament *tree, double x) {
    tree->x = x;
    replay_expired(tree, 1);
    return tree->nodes[1].slope * x + tree->nodes[1].height;
}

static void shift_node(Node *node, double shift) {
    node->shift += shift;
    node->height += shift;
}

static void shift_from(Tournament *tree, size_t first, double shift) {
    size_t at = tree->leaves + first;
    shift_node(&tree->nodes[at], shift);
    for (; at > 1; at /= 2) {
        if (at % 2 == 0)
            shift_node(&tree->nodes[at + 1], shift);
        play(tree, at / 2);
    }
}

typedef struct {
    Point *by_x, *by_y; // in the first, a point's number is its position in the second
    size_t count;
    double worst[2];
} Sweep;

// Side 0 finds the open box that holds too few points, and side 1 the closed box with too many.
// Heights are in points, so shifts are exact. Ties need no care: a box that counts only some of the
// points on its edge is less extreme than the one that counts none or all.
static void sweep_side(void *context, size_t side, size_t worker) {
    (void)worker;
    Sweep *sweep = context;
    double sign = side ? -1 : 1, count = (double)sweep->count, worst = 0;
    Tournament tree = {.leaves = 2};
    while (tree.leaves <= sweep->count)
        tree.leaves *= 2;
    tree.nodes = NEW(Node, 2 * tree.leaves);
    for (size_t j = 0; j < tree.leaves; j++)
        tree.nodes[tree.leaves + j] = (Node){.slope = sign * count, .expiry = INFINITY};
    for (size_t j = 0; j < sweep->count; j++)
        tree.nodes[tree.leaves + j].slope *= sweep->by_y[j].place;
    for (size_t at = tree.leaves - 1; at; at--)
        play(&tree, at);
    for (size_t i = 0; i < sweep->count; i++) {
        size_t soon = tree.leaves + sweep->by_x[MIN(i + LOOK_AHEAD, sweep->count - 1)].number;
        for (int level = 0; level < COLD_LEVELS; level++)
            __builtin_prefetch(&tree.nodes[(soon + !side) >> level]);
        double before = highest_at(&tree, sweep->by_x[i].place);
        shift_from(&tree, sweep->by_x[i].number + !side, -sign);
        double after = highest_at(&tree, sweep->by_x[i].place);
        worst = fmax(worst, fmax(before, after));
    }
    sweep->worst[side] = fmax(worst, highest_at(&tree, 1)) / count;
    free(tree.nodes);
}

static int compare_places(const void *a, const void *b) {
    double first = ((const Point *)a)->place, second = ((const Point *)b)->place;
    return (first > second) - (first < second);
}

// Points are nearly evenly spread, so dealing them into buckets leaves little to compare.
static Point *sorted_along(const double *coordinates, size_t stride, size_t count) {
    size_t buckets = count / POINTS_PER_BUCKET + 1;
    uint32_t *ends = NEW(uint32_t, buckets + 2); // a coordinate of 1 has a bucket of its own
    for (size_t i = 0; i < count; i++)
        ends[(size_t)(coordinates[i * stride] * (double)buckets) + 1]++;
    for (size_t bucket = 0; bucket <= buckets; bucket++)
        ends[bucket + 1] += ends[bucket];
    Point *points = NEW(Point, count);
    for (size_t i = 0; i < count; i++) {
        double place = coordinates[i * stride];
        points[ends[(size_t)(place * (double)buckets)]++] = (Point){place, i};
    }
    for (size_t bucket = 0, first = 0; bucket <= buckets; first = ends[bucket++])
        qsort(points + first, ends[bucket] - first, sizeof *points, compare_places);
    free(ends);
    return points;
}

// D* = the largest of y_j - j / n and (j + 1) / n - y_j, with y in rising order from j = 0.
static double line_discrepancy(const double *coordinates, size_t count) {
    Point *sorted = sorted_along(coordinates, 1, count);
    double worst = 0;
    for (size_t j = 0; j < count; j++) {
        double gap = sorted[j].place * (double)count - (double)j;
        worst = fmax(worst, fmax(gap, 1 - gap));
    }
    free(sorted);
    return worst / (double)count;
}

static double plane_discrepancy(const double *coordinates, size_t count) {
    Sweep sweep = {sorted_along(coordinates, 2, count), sorted_along(coordinates + 1, 2, count),
                   .count = count};
    uint32_t *rank = NEW(uint32_t, count);
    for (uint32_t j = 0; j < count; j++)
        rank[sweep.by_y[j].number] = j;
    for (size_t i = 0; i < count; i++)
        sweep.by_x[i].number = rank[sweep.by_x[i].number];
    free(rank);
    parallel_for(2, sweep_side, &sweep);
    free(sweep.by_x);
    free(sweep.by_y);
    return fmax(sweep.worst[0], sweep.worst[1]);
}

Discrepancy star_discrepancy(const double *points, size_t count, size_t dimension) {
    if (dimension > 2)
        return bracket_discrepancy(points, count, dimension);
    double exact =
        dimension == 2 ? plane_discrepancy(points, count) : line_discrepancy(points, count);
    return (Discrepancy){exact, exact};
}

Discrepancy sequence_discrepancy(const Sequence *sequence, uint64_t key, uint64_t count) {
    size_t dimension = sequence->dimension, most = MIN(MOST_POINTS, MOST_COORDINATES / dimension);
    if (count > most)
        fail_usage("a discrepancy in %zu dimensions takes at most %zu points", dimension, most);
    double *points = NEW(double, count *dimension);
    for (size_t first = 0; first < count; first += DRAWN_AT_ONCE) {
        Draw draws[DRAWN_AT_ONCE];
        for (size_t k = 0; k < DRAWN_AT_ONCE; k++)
            draws[k] = (Draw){key, first + k};
        sequence->points(sequence, draws, MIN(count - first, DRAWN_AT_ONCE),
                         points + first * dimension);
    }
    Discrepancy discrepancy = star_discrepancy(points, count, dimension);
    free(points);
    return discrepancy;
}
