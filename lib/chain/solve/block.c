// Three methods, each used only where the one before cannot vouch for its answer: iteration if the
// component looks as if it would fill in, elimination in doubles, and elimination in Wide numbers.
#include "chain/solve/block.h"

#include "base/error.h"
#include "base/memory.h"
#include "chain/dense.h"
#include "chain/solve/elimination.h"
#include "chain/solve/iteration.h"

#include <string.h>

enum {
    ALWAYS_ELIMINATED = 1000, // nodes
    TRIAL_SWEEPS = 600,
    SWEEPS_PER_STEP = 15,   // across the component
    MOST_SWEEPS = 20000,    // past this, rounding could outgrow the bound
    PRODUCTS_PER_EDGE = 50, // that elimination does while a few solves each sweep an edge
};

#define MOST_WORK 2e13     // multiplications: some ten minutes
#define MOST_SWEPT 1e11    // edges
#define LONGEST_STAY 1e100 // steps, for doubles to be trusted

static const Iteration *const iterations[] = {&series_iteration, &krylov_iteration};

struct Block {
    BlockSite site;
    const uint32_t *members;
    uint32_t count;
    Chain own;     // the component as a chain by itself, while it is needed
    double sweeps; // allowed to iteration; 0 once it is given up
    size_t method; // the first of `iterations` that has not failed with those
    void *shared;  // by its solves
    bool transposed;
    Fronts plan;
    void *factors, *wide_factors;
    double stay; // at least the longest expected stay in the component
};

static const Chain *own_chain(Block *block) {
    if (block->own.count)
        return &block->own;
    const Chain *chain = block->site.chain;
    size_t edges = 0;
    for (uint32_t i = 0; i < block->count; i++)
        edges += chain->first[block->members[i] + 1] - chain->first[block->members[i]];
    Chain own = chain_new(block->count, edges);
    for (uint32_t i = 0, size = 0; i < block->count; i++) {
        uint32_t node = block->members[i];
        if (chain->exit[node] > 0) // pages that stay zero cost nothing
            own.exit[i] = chain->exit[node];
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++) {
            uint32_t next = chain->next[edge];
            if (block->site.components->of[next] != block->site.component) {
                own.exit[i] += chain->probability[edge];
            } else if (next != node) {
                own.next[size] = block->site.rank[next];
                own.probability[size++] = chain->probability[edge];
            }
        }
        own.first[i + 1] = size;
    }
    block->own = own;
    return &block->own;
}

static void close_iteration(Block *block) {
    if (block->shared)
        iterations[block->method]->close(block->shared);
    block->shared = NULL;
}

static void drop_own_chain(Block *block) {
    chain_free(&block->own);
    block->own = (Chain){0};
}

// A chain has no small separators if every node is a few steps from the first, and by more ways
// than one, unlike in a tree. Returns the sweeps that are then worth trying before a plan, or 0.
static double trial_sweeps(const Chain *chain) {
    bool *marked = NEW(bool, chain->count);
    marked[0] = true;
    uint32_t *distance = graph_distances(chain_graph(chain), marked), depth = 0, onward = 0;
    for (uint32_t node = 0; node < chain->count; node++)
        depth = MAX(depth, distance[node]);
    bool shallow = 4.0 * depth * depth < chain->count;
    for (uint32_t node = 0; shallow && node < chain->count; node++)
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++)
            onward += distance[chain->next[edge]] >= distance[node];
    free(marked);
    free(distance);
    return onward > 1.1 * chain->count ? TRIAL_SWEEPS + SWEEPS_PER_STEP * depth : 0;
}

Block *block_new(BlockSite site) {
    const uint32_t *first = site.components->first + site.component;
    Block *block = NEW(Block, 1);
    *block = (Block){
        .site = site, .members = site.components->members + first[0], .count = first[1] - first[0]};
    if (block->count > ALWAYS_ELIMINATED)
        block->sweeps = trial_sweeps(own_chain(block));
    return block;
}

void block_free(Block *block) {
    if (!block)
        return;
    close_iteration(block);
    chain_free(&block->own);
    fronts_free(&block->plan);
    free(block->factors);
    free(block->wide_factors);
    free(block);
}

// Fronts in progress can take as much again as the factors.
static double most_entries(size_t entry_size) {
    return (double)memory_limit() / 2.5 / (double)entry_size;
}

// Allows iteration as long as elimination would take, if that is more than it has had.
static bool make_plan(Block *block) {
    const Chain *own = own_chain(block);
    bool large = block->count > ALWAYS_ELIMINATED;
    block->plan = fronts_of(chain_graph(own), large ? most_entries(sizeof(double)) : INFINITY);
    double swept = block->plan.count ? block->plan.work / PRODUCTS_PER_EDGE : INFINITY;
    double sweeps = MIN(MIN(swept, MOST_SWEPT) / own->first[own->count], MOST_SWEEPS);
    block->sweeps =
        large && (sweeps > 2 * MAX(block->sweeps, TRIAL_SWEEPS) || !block->plan.count) ? sweeps : 0;
    block->method = 0;
    return block->sweeps > 0;
}

static void *factor(Block *block, const Elimination *elimination, size_t entry_size) {
    const Fronts *plan = &block->plan;
    if (block->count > ALWAYS_ELIMINATED &&
        (!plan->count || plan->entries > most_entries(entry_size) || plan->work > MOST_WORK))
        fail("cannot solve for %u states that all lead to each other: they mix too slowly for "
             "iteration to prove a bound, and elimination would take %.2g GB and %.1g operations; "
             "explore can estimate the answer",
             block->count, plan->entries * (double)entry_size / 1e9, 2 * plan->work);
    PlacedEdges edges = place_edges(own_chain(block), plan);
    drop_own_chain(block);
    void *factors = elimination->factor(&edges, plan);
    placed_edges_free(&edges);
    return factors;
}

static void factor_doubles(Block *block) {
    const Chain *own = own_chain(block);
    for (uint32_t i = 0; i < block->count; i++)
        block->stay = MAX(block->stay, own->exit[i] > 0 ? 1 / own->exit[i] : INFINITY);
    block->factors = factor(block, &double_elimination, sizeof(double));
    if (block->stay < LONGEST_STAY)
        return;
    double *stay = NEW(double, block->count);
    for (uint32_t i = 0; i < block->count; i++)
        stay[i] = 1;
    double_elimination.solve(&block->plan, block->factors, stay, false);
    block->stay = 1;
    for (uint32_t i = 0; i < block->count; i++)
        block->stay = stay[i] > 0 ? MAX(block->stay, stay[i]) : INFINITY;
    free(stay);
}

// An underflow moves a chance by under 1e-307, and so the answer by that much of its largest entry
// for each step of the stay.
static bool underflow_is_harmless(const double *x, uint32_t count, double stay) {
    double least = INFINITY, most = 0;
    for (uint32_t i = 0; i < count; i++) {
        least = MIN(least, x[i]);
        most = MAX(most, x[i]);
    }
    return least < 0 || least > 1e-280 * stay * most;
}

static Wide *entry(const Block *block, Wide *x, const uint32_t *order, uint32_t i) {
    return &x[block->members[order ? order[i] : i]];
}

// The bounds need one sign, so gains and losses are solved for apart. Leaves `x` alone if it fails.
static bool iterate_by_sign(Block *block, double *x) {
    double *part = NEW(double, block->count), *total = NEW(double, block->count);
    bool solved = true;
    for (int sign = 1; solved && sign >= -1; sign -= 2) {
        bool any = false;
        for (uint32_t i = 0; i < block->count; i++) {
            part[i] = MAX(sign * x[i], 0);
            any |= part[i] > 0;
        }
        solved = !any || iterations[block->method]->solve(block->shared, part, block->sweeps);
        dense_add_weighted(total, sign, part, block->count);
    }
    if (solved)
        memcpy(x, total, block->count * sizeof *x);
    free(part);
    free(total);
    return solved;
}

static bool iterate(Block *block, double *x, bool transposed) {
    if (transposed != block->transposed)
        close_iteration(block);
    block->transposed = transposed;
    for (; block->method < COUNT_OF(iterations); block->method++) {
        if (!block->shared)
            block->shared = iterations[block->method]->open(own_chain(block), transposed);
        if (block->shared && iterate_by_sign(block, x))
            return true;
        close_iteration(block);
    }
    return false;
}

// By iteration while that is allowed, and otherwise by elimination.
static bool solve_in_doubles(Block *block, BlockTask task, Wide *x, Wide largest) {
    const uint32_t *order = block->sweeps ? NULL : block->plan.order;
    if (order && !block->factors)
        factor_doubles(block);
    if (order && block->stay >= LONGEST_STAY)
        return false;
    int exponent;
    frexp(largest.digits, &exponent);
    Wide unit = {ldexp(1, exponent), largest.scale};
    double *scaled = NEW(double, block->count);
    for (uint32_t i = 0; i < block->count; i++)
        scaled[i] = narrow(wide_divide(*entry(block, x, order, i), unit));
    bool solved = true;
    if (order)
        double_elimination.solve(&block->plan, block->factors, scaled, task.transposed);
    else
        solved = iterate(block, scaled, task.transposed);
    if (solved && task.tiny_entries_matter)
        solved = underflow_is_harmless(scaled, block->count, order ? block->stay : LONGEST_STAY);
    for (uint32_t i = 0; solved && i < block->count; i++)
        *entry(block, x, order, i) = wide_multiply(wide_of(scaled[i]), unit);
    free(scaled);
    return solved;
}

static void solve_in_wide(Block *block, BlockTask task, Wide *x) {
    if (!block->wide_factors) {
        free(block->factors);
        block->factors = NULL;
        block->wide_factors = factor(block, &wide_elimination, sizeof(Wide));
    }
    Wide *placed = NEW(Wide, block->count);
    for (uint32_t i = 0; i < block->count; i++)
        placed[i] = *entry(block, x, block->plan.order, i);
    wide_elimination.solve(&block->plan, block->wide_factors, placed, task.transposed);
    for (uint32_t i = 0; i < block->count; i++)
        *entry(block, x, block->plan.order, i) = placed[i];
    free(placed);
}

void block_solve(Block *block, BlockTask task, Wide *x, Wide largest) {
    if (block->sweeps && solve_in_doubles(block, task, x, largest))
        return;
    close_iteration(block);
    if (!block->plan.order && make_plan(block) && solve_in_doubles(block, task, x, largest))
        return;
    close_iteration(block);
    block->sweeps = 0;
    if (block->wide_factors || !solve_in_doubles(block, task, x, largest))
        solve_in_wide(block, task, x);
}
