// One extremely randomised tree (Geurts, Ernst and Wehenkel, 2006).
#pragma once

#include "fit/quad.h"
#include "fit/regressor.h"

// Nodes stand in preorder, so a split's low side is the next node.
typedef struct {
    union {
        float threshold; // an input at or below it goes to the low side
        uint32_t leaf;   // counted from 0, in order
    };
    uint32_t link; // 0 in a leaf; else the distance to the high side << input_bits | the input
} TreeNode;

// Empty when zeroed. A tree of n leaves has 2n - 1 nodes.
typedef struct {
    TreeNode *nodes;
    float *values; // per leaf
    size_t node_count, leaf_count;
} Tree;

static inline unsigned tree_input_bits(size_t dimension) {
    return 64 - (unsigned)__builtin_clzll((dimension - 1) | 1);
}

// What a link has room for.
static inline size_t tree_most_nodes(size_t dimension) {
    return UINT32_MAX >> tree_input_bits(dimension);
}

// Examples as the grower moves them: the inputs, zeros, and last the target and the weight.
typedef struct {
    Quad *rows;
    size_t count, dimension, quads; // `quads` to a row
} TreeRows;

TreeRows tree_rows(const Examples *examples);

// A thread's working memory, kept from tree to tree. Empty when zeroed.
typedef struct {
    Quad *rows[2];
    Tree tree;
} TreeScratch;

void tree_scratch_free(TreeScratch *scratch);

// Splits every node that holds at least `least_split` examples, unless they are all alike.
Tree tree_grow(const TreeRows *rows, float least_split, Random random, TreeScratch *scratch);

// Fills [tree * count + point] with the number of the leaf that each point falls in.
void trees_descend(const Tree *trees, size_t tree_count, const float *points, size_t count,
                   size_t dimension, uint32_t *leaves);
