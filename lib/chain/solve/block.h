// One component of a chain, and the choice of how to solve it.
#pragma once

#include "chain/chain.h"
#include "chain/wide.h"

typedef struct Block Block;

// The component has several nodes and a way out. `rank` is each node's position in its own.
typedef struct {
    const Chain *chain;
    const Components *components;
    const uint32_t *rank;
    uint32_t component;
} BlockSite;

typedef struct {
    bool transposed;
    bool tiny_entries_matter; // those below 1e-180 of the largest, which doubles may lose
} BlockTask;

Block *block_new(BlockSite site);
void block_free(Block *block);

// Solves in place for the component's entries of `x`, which are finite. `largest` is the greatest
// of their sizes, and is above 0.
void block_solve(Block *block, BlockTask task, Wide *x, Wide largest);
