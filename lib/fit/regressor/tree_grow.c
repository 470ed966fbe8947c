// A row's inputs lie across vector lanes, so one pass scores a cut on every input. Rows are moved
// at each split, so that every pass reads memory in order, and none of them branches on the data.
#include "fit/regressor/tree.h"

#include "base/hints.h"

#include <float.h>

enum { TARGET_LANE = 2, WEIGHT_LANE = 3, MOST_QUADS = (MOST_INPUTS + 5) / 4 };

TreeRows tree_rows(const Examples *examples) {
    TreeRows rows = {.count = examples->count, .width = examples->dimension};
    for (size_t i = 0; i < examples->dimension; i++)
        if (examples->low[i] < examples->high[i])
            rows.inputs[rows.dimension++] = (uint16_t)i;
    rows.quads = (rows.dimension + 5) / 4;
    rows.rows = NEW(Quad, rows.count * rows.quads);
    for (size_t example = 0; example < rows.count; example++) {
        Quad *row = rows.rows + example * rows.quads;
        for (size_t i = 0; i < rows.dimension; i++)
            row[i / 4][i % 4] = examples->inputs[example * rows.width + rows.inputs[i]];
        row[rows.quads - 1][TARGET_LANE] = examples->targets[example];
        row[rows.quads - 1][WEIGHT_LANE] = examples->weights[example];
    }
    return rows;
}

void tree_scratch_free(TreeScratch *scratch) {
    free(scratch->rows[0]);
    free(scratch->rows[1]);
    free(scratch->tree.nodes);
    free(scratch->tree.values);
}

// The rows of a node that is yet to be grown.
typedef struct {
    const Quad *rows;
    Quad *spare, *own; // where its children's rows go, and then their children's
    uint32_t count;
    uint32_t at; // in the tree
} Pending;

typedef struct {
    float weight, mean;
} Total;

typedef struct {
    size_t input; // SIZE_MAX if there is no cut to make
    float threshold;
} Cut;

INLINED Total survey(const Pending *node, size_t quads, Quad *restrict low, Quad *restrict high) {
    const Quad *row = node->rows;
    for (size_t q = 0; q < quads; q++)
        low[q] = high[q] = row[q];
    Quad plain = {0}, weighted = {0};
    for (uint32_t i = 0; i < node->count; i++, row += quads) {
#pragma GCC unroll 4
        for (size_t q = 0; q < quads; q++) {
            low[q] = quad_min(low[q], row[q]);
            high[q] = quad_max(high[q], row[q]);
        }
        plain += row[quads - 1];
        weighted += row[quads - 1] * row[quads - 1][WEIGHT_LANE];
    }
    return (Total){plain[WEIGHT_LANE], weighted[TARGET_LANE] / plain[WEIGHT_LANE]};
}

static inline Quad random_quad(Random *random) {
    uint64_t bits = random_bits(random);
    QuadMask draws = {(int32_t)(bits & 0xFFFF), (int32_t)(bits >> 16 & 0xFFFF),
                      (int32_t)(bits >> 32 & 0xFFFF), (int32_t)(bits >> 48)};
    return (__builtin_convertvector(draws, Quad) + 0.5F) * 0x1p-16F;
}

// Draws one cut for each input, and keeps the one that removes most variance. With S the sum of
// w (y - mean) on the low side, and L and H the weights of the sides, that is the most S^2 / (L H).
INLINED Cut choose_cut(const Pending *node, size_t quads, size_t dimension, const Quad *low,
                       const Quad *high, Total total, Random *random) {
    float per_range = 1 / (high[quads - 1][TARGET_LANE] - low[quads - 1][TARGET_LANE] + FLT_MIN);
    Quad cuts[MOST_QUADS], sums[MOST_QUADS], weights[MOST_QUADS];
    for (size_t q = 0; q < quads; q++) {
        Quad cut = low[q] + (high[q] - low[q]) * random_quad(random);
        cuts[q] = quad_where(cut < high[q], cut) + quad_where(cut >= high[q], low[q]);
        sums[q] = weights[q] = (Quad){0};
    }
    const Quad *row = node->rows;
    for (uint32_t i = 0; i < node->count; i++, row += quads) {
        Quad weight = quad_of(row[quads - 1][WEIGHT_LANE]);
        Quad deviation = (quad_of(row[quads - 1][TARGET_LANE]) - total.mean) * weight;
#pragma GCC unroll 4
        for (size_t q = 0; q < quads; q++) {
            QuadMask is_low = row[q] <= cuts[q];
            sums[q] += quad_where(is_low, deviation);
            weights[q] += quad_where(is_low, weight);
        }
    }
    // Small nodes often tie. A random number in the last bits of each score breaks ties fairly.
    QuadMask ranks[MOST_QUADS];
    for (size_t q = 0; q < quads; q++) {
        Quad sum = sums[q] * per_range;
        Quad score = sum * sum / quad_max(weights[q] * (total.weight - weights[q]), quad_of(1e-9F));
        QuadMask noise = __builtin_convertvector(random_quad(random) * 256, QuadMask);
        ranks[q] = (((QuadMask)score & 0x7FFFFF00) | noise | 0x100) & (low[q] < high[q]);
    }
    uint64_t best = 0;
    for (size_t q = 0; q < quads; q++)
        for (size_t i = 4 * q; i < MIN(4 * q + 4, dimension); i++)
            best = MAX(best, (uint64_t)ranks[q][i - 4 * q] << 32 | i);
    size_t input = (uint32_t)best;
    return (Cut){best >> 32 ? input : SIZE_MAX, cuts[input / 4][input % 4]};
}

// Each row is written to both ends of the gap, and stays at one. Returns the count of low rows.
INLINED uint32_t partition(const Pending *node, size_t quads, Cut cut) {
    const Quad *row = node->rows;
    Quad *front = node->spare;
    for (size_t gap = node->count * quads; gap; row += quads) {
        size_t is_low = ((const float *)row)[cut.input] <= cut.threshold;
        gap -= quads;
#pragma GCC unroll 4
        for (size_t q = 0; q < quads; q++)
            front[q] = front[gap + q] = row[q];
        front += is_low * quads;
    }
    return (uint32_t)((size_t)(front - node->spare) / quads);
}

INLINED float exact_mean(const Pending *node, size_t quads) {
    double sum = 0, weight = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        Quad last = node->rows[(i + 1) * quads - 1];
        sum += (double)last[TARGET_LANE] * last[WEIGHT_LANE];
        weight += last[WEIGHT_LANE];
    }
    return (float)(sum / weight);
}

// Chooses the node's cut, or else its value as a leaf.
INLINED Cut examine(const Pending *node, size_t quads, size_t dimension, float least_split,
                    Random *random, float *value) {
    if (quads == 0)
        __builtin_unreachable();
    Cut cut = {SIZE_MAX, 0};
    *value = node->rows[quads - 1][TARGET_LANE];
    if (node->count == 1)
        return cut;
    Quad low[MOST_QUADS], high[MOST_QUADS];
    Total total = survey(node, quads, low, high);
    if (low[quads - 1][TARGET_LANE] == high[quads - 1][TARGET_LANE])
        return cut;
    if (MAX(total.weight, (float)node->count) >= least_split)
        cut = choose_cut(node, quads, dimension, low, high, total, random);
    if (cut.input == SIZE_MAX)
        *value = exact_mean(node, quads);
    return cut;
}

INLINED void grow(const TreeRows *rows, size_t quads, float least_split, Random random,
                  TreeScratch *scratch) {
    Tree tree = scratch->tree;
    tree.node_count = 1;
    tree.leaf_count = 0;
    Pending *stack = NULL;
    size_t depth = 0, capacity = 0;
    Pending node = {rows->rows, scratch->rows[0], scratch->rows[1], (uint32_t)rows->count, 0};
    for (;;) {
        float value;
        Cut cut = examine(&node, quads, rows->dimension, least_split, &random, &value);
        if (cut.input == SIZE_MAX) {
            tree_make_leaf(&tree, node.at, value);
            if (depth == 0)
                break;
            node = stack[--depth];
            continue;
        }
        uint32_t lows = partition(&node, quads, cut);
        uint32_t low =
            (uint32_t)tree_make_split(&tree, node.at, rows->inputs[cut.input], cut.threshold);
        RESERVE(stack, capacity, depth + 1);
        stack[depth++] = (Pending){node.spare + lows * quads, node.own + lows * quads,
                                   node.spare + lows * quads, node.count - lows, low + 1};
        node = (Pending){node.spare, node.own, node.spare, lows, low};
    }
    scratch->tree = tree;
    free(stack);
}

Tree tree_grow(const TreeRows *rows, float least_split, Random random, TreeScratch *scratch) {
    if (!scratch->tree.nodes) {
        RESIZE(scratch->rows[0], rows->count * rows->quads);
        RESIZE(scratch->rows[1], rows->count * rows->quads);
        scratch->tree = tree_begin(rows->count, rows->width);
    }
    if (rows->quads == 1)
        grow(rows, 1, least_split, random, scratch);
    else if (rows->quads == 2)
        grow(rows, 2, least_split, random, scratch);
    else if (rows->quads == 3)
        grow(rows, 3, least_split, random, scratch);
    else
        grow(rows, rows->quads, least_split, random, scratch);
    Tree tree = scratch->tree;
    tree.nodes = COPY(tree.nodes, tree.node_count);
    tree.values = COPY(tree.values, tree.leaf_count);
    return tree;
}
