// The tree is implicit. With 2^depth leaves, leaf j holds the points from j n / 2^depth on, and
// node i has children 2i and 2i + 1.
#include "fit/regressor/kdtree.h"

#include "base/memory.h"
#include "base/pack.h"
#include "base/parallel.h"
#include "fit/regressor/quad.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

// Saved policies depend on these three, which wander-policy(5) states.
enum { LEAF_POINTS = 32, LEAST_LEAVES_SEARCHED = 24, WANTED_PER_EXTRA_LEAF = 2 };
enum { LEAF_QUADS = LEAF_POINTS / 4, MOST_OPEN = 1024 };

static unsigned depth_for(size_t count) {
    unsigned depth = 0;
    while ((size_t)LEAF_POINTS << depth < count)
        depth++;
    return depth;
}

static size_t first_point(size_t count, unsigned level, size_t position) {
    return position * count >> level;
}

void widen_range(float *low, float *high, const float *point, size_t dimension) {
    for (size_t i = 0; i < dimension; i++) {
        low[i] = MIN(low[i], point[i]);
        high[i] = MAX(high[i], point[i]);
    }
}

typedef struct {
    float key;
    uint32_t point;
} Keyed;

// Hoare's selection: afterwards no key before `middle` is above any from there on.
static void select_middle(Keyed *keys, ptrdiff_t count, ptrdiff_t middle) {
    for (ptrdiff_t left = 0, right = count - 1, round = 1; left < right; round++) {
        float pivot = keys[left + round * 2654435761 % (right - left + 1)].key;
        ptrdiff_t i = left, j = right;
        while (i <= j) {
            while (keys[i].key < pivot)
                i++;
            while (keys[j].key > pivot)
                j--;
            if (i <= j) {
                Keyed moved = keys[i];
                keys[i++] = keys[j];
                keys[j--] = moved;
            }
        }
        left = j < middle ? i : left;
        right = middle < i ? j : right;
    }
}

typedef struct {
    const float *points;
    size_t count, dimension;
    Keyed *keys;
    unsigned level;
} Ordering;

// By the variance of a sample.
static size_t widest_input(const Ordering *ordering, const Keyed *keys, size_t count) {
    size_t stride = count / 64 + 1, widest = 0;
    float most = -1;
    for (size_t input = 0; input < ordering->dimension; input++) {
        const float *column = ordering->points + input;
        float first = column[keys[0].point * ordering->dimension], sum = 0, squares = 0, taken = 0;
        for (size_t i = 0; i < count; i += stride) {
            float offset = column[keys[i].point * ordering->dimension] - first;
            sum += offset;
            squares += offset * offset;
            taken++;
        }
        if (squares - sum * (sum / taken) > most) {
            most = squares - sum * (sum / taken);
            widest = input;
        }
    }
    return widest;
}

static void halve(void *context, size_t position, size_t worker) {
    (void)worker;
    const Ordering *ordering = context;
    size_t first = first_point(ordering->count, ordering->level, position);
    size_t count = first_point(ordering->count, ordering->level, position + 1) - first;
    size_t middle = first_point(ordering->count, ordering->level + 1, 2 * position + 1) - first;
    Keyed *keys = ordering->keys + first;
    size_t input = widest_input(ordering, keys, count);
    for (size_t i = 0; i < count; i++)
        keys[i].key = ordering->points[keys[i].point * ordering->dimension + input];
    select_middle(keys, (ptrdiff_t)count, (ptrdiff_t)middle);
}

uint32_t *kd_order(const float *points, size_t count, size_t dimension) {
    Ordering ordering = {points, count, dimension, NEW(Keyed, count), 0};
    for (size_t i = 0; i < count; i++)
        ordering.keys[i].point = (uint32_t)i;
    for (; ordering.level < depth_for(count); ordering.level++)
        parallel_for((size_t)1 << ordering.level, halve, &ordering);
    uint32_t *order = NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        order[i] = ordering.keys[i].point;
    free(ordering.keys);
    return order;
}

struct KdTree {
    size_t count, dimension;
    size_t quads; // that hold one point
    unsigned depth;
    Quad *boxes;  // per node, its points' lowest inputs and then their highest
    Quad *leaves; // [(leaf * dimension + input) * LEAF_QUADS + i]; infinite where there is no point
};

static float *box_low(const KdTree *tree, size_t node) {
    return (float *)(tree->boxes + 2 * node * tree->quads);
}

static float *box_high(const KdTree *tree, size_t node) {
    return (float *)(tree->boxes + (2 * node + 1) * tree->quads);
}

static void fill_leaf(KdTree *tree, const float *points, size_t leaf) {
    size_t dimension = tree->dimension, first = first_point(tree->count, tree->depth, leaf);
    size_t count = first_point(tree->count, tree->depth, leaf + 1) - first;
    size_t node = ((size_t)1 << tree->depth) + leaf;
    const float *point = points + first * dimension;
    float *columns = (float *)(tree->leaves + leaf * dimension * LEAF_QUADS);
    for (size_t input = 0; input < dimension; input++)
        for (size_t i = 0; i < LEAF_POINTS; i++)
            columns[input * LEAF_POINTS + i] = i < count ? point[i * dimension + input] : INFINITY;
    memcpy(box_low(tree, node), point, dimension * sizeof *point);
    memcpy(box_high(tree, node), point, dimension * sizeof *point);
    for (size_t i = 0; i < count; i++, point += dimension)
        widen_range(box_low(tree, node), box_high(tree, node), point, dimension);
}

KdTree *kd_build(const float *points, size_t count, size_t dimension) {
    KdTree *tree = NEW(KdTree, 1);
    *tree = (KdTree){count, dimension, (dimension + 3) / 4, depth_for(count), NULL, NULL};
    size_t leaves = (size_t)1 << tree->depth;
    tree->boxes = NEW(Quad, 4 * leaves * tree->quads);
    tree->leaves = NEW(Quad, leaves * dimension * LEAF_QUADS);
    for (size_t leaf = 0; leaf < leaves; leaf++)
        fill_leaf(tree, points, leaf);
    for (size_t node = leaves - 1; node >= 1; node--) {
        memcpy(box_low(tree, node), box_low(tree, 2 * node), 2 * tree->quads * sizeof(Quad));
        widen_range(box_low(tree, node), box_high(tree, node), box_low(tree, 2 * node + 1),
                    dimension);
        widen_range(box_low(tree, node), box_high(tree, node), box_high(tree, 2 * node + 1),
                    dimension);
    }
    return tree;
}

void kd_free(KdTree *tree) {
    if (!tree)
        return;
    free(tree->boxes);
    free(tree->leaves);
    free(tree);
}

// A squared distance above a number, which sorts as an integer: nearest first, then lowest.
typedef uint64_t Ranked;

static inline Ranked ranked(float distance, size_t number) {
    uint32_t bits;
    memcpy(&bits, &distance, sizeof bits);
    return (uint64_t)bits << 32 | number;
}

static inline float ranked_distance(Ranked rank) {
    uint32_t bits = (uint32_t)(rank >> 32);
    float distance;
    memcpy(&distance, &bits, sizeof distance);
    return distance;
}

INLINED Ranked rank_box(const KdTree *tree, const Quad *query, size_t node) {
    const Quad *low = (const Quad *)box_low(tree, node), *high = low + tree->quads;
    Quad sum = {0};
    for (size_t q = 0; q < tree->quads; q++) {
        Quad gap = query[q] - quad_max(low[q], quad_min(query[q], high[q]));
        sum += gap * gap;
    }
    return ranked(quad_sum(sum), node);
}

// The nearest points so far, in order, each ranked above its place among the points searched.
// As doubles, ranks keep their order, and an insertion needs no branch.
typedef struct {
    Pack ranks[MOST_WANTED / PACK + 1];
    size_t wanted;
    uint32_t firsts[LEAST_LEAVES_SEARCHED + MOST_WANTED]; // the first point of each leaf searched
    size_t leaf_count;
} Shortlist;

INLINED Ranked rank_at(const Shortlist *list, size_t i) {
    Ranked rank;
    memcpy(&rank, (const double *)list->ranks + i, sizeof rank);
    return rank;
}

INLINED void insert(Shortlist *list, Ranked rank) {
    Pack added = (Pack)((PackBits){0} + rank), before = {0};
    for (size_t i = 0; i * PACK < list->wanted; i++) {
        Pack own = list->ranks[i];
        Pack shifted = __builtin_shufflevector(before, own, 3, 4, 5, 6);
        list->ranks[i] = pack_min(own, pack_max(shifted, added));
        before = own;
    }
}

INLINED void search_leaf(const KdTree *tree, const float *query, size_t leaf, Shortlist *list) {
    const float *column = (const float *)(tree->leaves + leaf * tree->dimension * LEAF_QUADS);
    Lanes sums[LEAF_POINTS / LANES];
#pragma GCC unroll 4
    for (size_t g = 0; g < COUNT_OF(sums); g++)
        sums[g] = (Lanes){0};
    for (size_t input = 0; input < tree->dimension; input++, column += LEAF_POINTS)
#pragma GCC unroll 4
        for (size_t g = 0; g < COUNT_OF(sums); g++) {
            Lanes gap = ((const Lanes *)column)[g] - query[input];
            sums[g] += gap * gap;
        }
    float distances[LEAF_POINTS], farthest = ranked_distance(rank_at(list, list->wanted - 1));
#pragma GCC unroll 4
    for (size_t g = 0; g < COUNT_OF(sums); g++)
        ((Lanes *)distances)[g] = sums[g];
    uint32_t nearer = 0;
#pragma GCC unroll 8
    for (size_t q = 0; q < LEAF_QUADS; q++)
        nearer |= quad_bits(((Quad *)distances)[q] < farthest) << 4 * q;
    for (; nearer; nearer &= nearer - 1) {
        size_t i = (size_t)__builtin_ctz(nearer);
        insert(list, ranked(distances[i], list->leaf_count * LEAF_POINTS + i));
    }
    list->firsts[list->leaf_count++] = (uint32_t)first_point(tree->count, tree->depth, leaf);
}

INLINED Ranked take_least(Ranked *open, size_t *count) {
    Ranked least = open[0];
    size_t at = 0;
    for (size_t i = 1; i < *count; i++) {
        at = open[i] < least ? i : at;
        least = MIN(open[i], least);
    }
    open[at] = open[--*count];
    return least;
}

// Best bin first: go down to the nearer box, and come back to the nearest of those passed over.
WIDEST_REGISTERS void kd_search(const KdTree *tree, const float *query, size_t wanted,
                                Neighbour *nearest) {
    Quad padded[tree->quads];
    padded[tree->quads - 1] = (Quad){0};
    memcpy(padded, query, tree->dimension * sizeof *query);
    Shortlist list;
    list.wanted = wanted;
    list.leaf_count = list.firsts[0] = 0;
    for (size_t i = 0; i * PACK < wanted; i++)
        list.ranks[i] = (Pack)((PackBits){0} + ranked(INFINITY, 0));
    size_t leaves = (size_t)1 << tree->depth, open_count = 1;
    size_t budget = LEAST_LEAVES_SEARCHED + wanted / WANTED_PER_EXTRA_LEAF;
    Ranked open[MOST_OPEN];
    open[0] = ranked(0, 1);
    while (open_count && budget--) {
        Ranked box = take_least(open, &open_count);
        float farthest = ranked_distance(rank_at(&list, wanted - 1));
        if (ranked_distance(box) >= farthest)
            break;
        while ((uint32_t)box < leaves && ranked_distance(box) < farthest) {
            Ranked low = rank_box(tree, padded, 2 * (size_t)(uint32_t)box);
            Ranked high = rank_box(tree, padded, 2 * (size_t)(uint32_t)box + 1);
            box = MIN(low, high);
            open[open_count] = MAX(low, high);
            open_count +=
                ranked_distance(open[open_count]) < farthest && open_count < MOST_OPEN - 1;
        }
        if (ranked_distance(box) < farthest)
            search_leaf(tree, query, (uint32_t)box - leaves, &list);
    }
    for (size_t i = 0; i < wanted; i++) {
        uint32_t place = (uint32_t)rank_at(&list, i);
        nearest[i] = (Neighbour){ranked_distance(rank_at(&list, i)),
                                 list.firsts[place / LEAF_POINTS] + place % LEAF_POINTS};
    }
}
