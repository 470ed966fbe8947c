#include "fit/regressor/tree.h"

#include "base/hints.h"

static unsigned input_bits_for(size_t dimension) {
    return 64 - (unsigned)__builtin_clzll((dimension - 1) | 1);
}

size_t tree_most_leaves(size_t dimension) {
    return MIN(UINT32_MAX >> input_bits_for(dimension) >> 1, ~tree_key(LARGEST_INPUT));
}

Tree tree_begin(size_t most_leaves, size_t dimension) {
    Tree tree = {.node_count = 1, .input_bits = input_bits_for(dimension)};
    RESIZE(tree.nodes, 2 * most_leaves - 1);
    RESIZE(tree.values, most_leaves);
    return tree;
}

static float threshold_of(uint32_t key) {
    uint32_t bits = key >> 31 ? key ^ 1U << 31 : ~key;
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

void tree_save(const Tree *tree, Parameters *parameters) {
    uint32_t *waiting = NEW(uint32_t, tree->leaf_count);
    for (size_t depth = 1; depth;) {
        uint32_t at = waiting[--depth];
        TreeNode node = tree->nodes[at];
        if (!node.link) {
            parameters_put(parameters, TREE_LEAF, 0, tree->values[~node.key]);
            continue;
        }
        size_t input = node.link & ((1U << tree->input_bits) - 1);
        parameters_put(parameters, TREE_SPLIT, input + 1, threshold_of(node.key));
        waiting[depth++] = at + (node.link >> tree->input_bits) + 1;
        waiting[depth++] = at + (node.link >> tree->input_bits);
    }
    free(waiting);
}

// A tree ends where its leaves first outnumber its splits. Returns 0 if no whole one comes next.
static size_t count_leaves(const Parameters *parameters, size_t dimension) {
    size_t splits = 0, leaves = 0;
    for (size_t at = parameters->taken; at < parameters->count && leaves <= splits; at++) {
        Parameter next = parameters->list[at];
        if (next.item == TREE_LEAF ? next.index != 0 : (size_t)next.index - 1 >= dimension)
            return 0;
        leaves += next.item == TREE_LEAF;
        splits += next.item == TREE_SPLIT;
    }
    return leaves > splits && leaves <= tree_most_leaves(dimension) ? leaves : 0;
}

bool tree_load(Tree *tree, Parameters *parameters, size_t dimension) {
    size_t leaves = count_leaves(parameters, dimension);
    if (leaves == 0)
        return false;
    *tree = tree_begin(leaves, dimension);
    uint32_t *waiting = NEW(uint32_t, leaves);
    for (size_t depth = 1; depth;) {
        uint32_t at = waiting[--depth];
        Parameter next = parameters->list[parameters->taken++];
        if (next.item == TREE_LEAF) {
            tree_make_leaf(tree, at, next.value);
            continue;
        }
        uint32_t low = (uint32_t)tree_make_split(tree, at, next.index - 1U, next.value);
        waiting[depth++] = low + 1;
        waiting[depth++] = low;
    }
    free(waiting);
    return true;
}

enum { WALKS = 8 };

static inline const TreeNode *step_down(const TreeNode *node, const uint32_t *keys,
                                        unsigned input_bits) {
    size_t link = node->link, input = link & ((1U << input_bits) - 1);
    return node + ((link >> input_bits) + (node->key < keys[input * WALKS]));
}

// Walks go side by side to hide each other's waits for memory. Keys are [input * WALKS + walk].
INLINED void walk_down(const TreeNode **nodes, const uint32_t *keys, unsigned input_bits) {
    uint32_t links;
    do {
        links = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < WALKS; i++)
            nodes[i] = step_down(nodes[i], keys + i, input_bits);
#pragma GCC unroll 8
        for (size_t i = 0; i < WALKS; i++)
            nodes[i] = step_down(nodes[i], keys + i, input_bits);
#pragma GCC unroll 8
        for (size_t i = 0; i < WALKS; i++)
            links |= nodes[i]->link;
    } while (links);
}

// Several points down one tree.
static void descend_together(const Tree *tree, const uint32_t *keys, size_t groups,
                             size_t dimension, uint32_t *leaves) {
    for (size_t group = 0; group < groups; group++, keys += dimension * WALKS) {
        const TreeNode *nodes[WALKS];
#pragma GCC unroll 8
        for (size_t i = 0; i < WALKS; i++)
            nodes[i] = tree->nodes;
        walk_down(nodes, keys, tree->input_bits);
#pragma GCC unroll 8
        for (size_t i = 0; i < WALKS; i++)
            leaves[group * WALKS + i] = ~nodes[i]->key;
    }
}

// One point down several trees.
static void descend_alone(const Tree *trees, size_t tree_count, const float *point,
                          size_t dimension, uint32_t *leaves, size_t stride) {
    uint32_t keys[MOST_INPUTS * WALKS];
    for (size_t i = 0; i < dimension * WALKS; i++)
        keys[i] = tree_key(point[i / WALKS]);
    for (size_t first = 0; first < tree_count; first += WALKS) {
        const TreeNode *nodes[WALKS];
        for (size_t i = 0; i < WALKS; i++)
            nodes[i] = trees[MIN(first + i, tree_count - 1)].nodes;
        walk_down(nodes, keys, trees->input_bits);
        for (size_t i = 0; i < WALKS && first + i < tree_count; i++)
            leaves[(first + i) * stride] = ~nodes[i]->key;
    }
}

void trees_descend(const Tree *trees, size_t tree_count, const float *points, size_t count,
                   size_t dimension, uint32_t *leaves) {
    size_t groups = count / WALKS;
    for (size_t point = groups * WALKS; point < count; point++)
        descend_alone(trees, tree_count, points + point * dimension, dimension, leaves + point,
                      count);
    if (groups == 0)
        return;
    uint32_t *keys = NEW(uint32_t, groups * dimension * WALKS);
    for (size_t point = 0; point < groups * WALKS; point++)
        for (size_t i = 0; i < dimension; i++)
            keys[(point / WALKS * dimension + i) * WALKS + point % WALKS] =
                tree_key(points[point * dimension + i]);
    for (size_t t = 0; t < tree_count; t++)
        descend_together(&trees[t], keys, groups, dimension, leaves + t * count);
    free(keys);
}
