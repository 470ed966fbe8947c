// One extremely randomised tree (Geurts, Ernst and Wehenkel, 2006).
#pragma once

#include "fit/regressor/quad.h"
#include "fit/regressor/regressor.h"

// A split's two sides stand together, the low one first. A step down is then the same few integer
// operations at every node, and at a leaf, whose key is above any input's, it goes nowhere.
typedef struct {
    uint32_t key;  // a split's threshold, as by tree_key; or the complement of a leaf's number
    uint32_t link; // the distance to the low side << input_bits | the input; 0 in a leaf
} TreeNode;

// A tree of n leaves has 2n - 1 nodes. Leaves are numbered from low to high.
typedef struct {
    TreeNode *nodes;
    float *values; // per leaf
    size_t node_count, leaf_count;
    unsigned input_bits;
} Tree;

// What links, and keys, have room for.
size_t tree_most_leaves(size_t dimension);

// Keys are in the order of their floats.
static inline uint32_t tree_key(float number) {
    uint32_t bits;
    number += 0.0F; // never -0
    memcpy(&bits, &number, sizeof bits);
    return bits ^ ((uint32_t)((int32_t)bits >> 31) | 1U << 31);
}

// A tree with room for that many leaves, and a root that is yet to be made a split or a leaf.
Tree tree_begin(size_t most_leaves, size_t dimension);

// Inputs at or below the threshold go to the low side, which is the node returned.
static inline size_t tree_make_split(Tree *tree, size_t node, size_t input, float threshold) {
    size_t low = tree->node_count;
    tree->nodes[node] =
        (TreeNode){tree_key(threshold), (uint32_t)((low - node) << tree->input_bits | input)};
    tree->node_count += 2;
    return low;
}

static inline void tree_make_leaf(Tree *tree, size_t node, float value) {
    tree->nodes[node] = (TreeNode){~(uint32_t)tree->leaf_count, 0};
    tree->values[tree->leaf_count++] = value;
}

// As parameters, a tree is its nodes in preorder.
enum { TREE_SPLIT, TREE_LEAF };
void tree_save(const Tree *tree, Parameters *parameters);
bool tree_load(Tree *tree, Parameters *parameters, size_t dimension); // false if none comes next

// Fills [tree * count + point] with the number of the leaf that each point falls in.
void trees_descend(const Tree *trees, size_t tree_count, const float *points, size_t count,
                   size_t dimension, uint32_t *leaves);

// Examples as the grower moves them: the inputs that vary, zeros, and last the target and the
// weight.
typedef struct {
    Quad *rows;
    size_t count, dimension, quads; // `quads` to a row
    size_t width;                   // the count of inputs, with those that never vary
    uint16_t inputs[MOST_INPUTS];   // the number of each that does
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
