#include "chain/solve/solver.h"

#include "base/memory.h"
#include "chain/solve/block.h"

struct Solver {
    const Chain *chain;
    Components components;
    uint32_t *rank; // of each node in its component
    bool *open;     // each component: whether the walk can leave it
    Block **blocks;
};

Solver *solver_new(const Chain *chain) {
    Components components = components_of(chain_graph(chain));
    Solver solver = {chain, components, NEW(uint32_t, chain->count), NEW(bool, components.count),
                     NEW(Block *, components.count)};
    for (uint32_t at = 0; at < chain->count; at++) {
        uint32_t node = components.members[at], component = components.of[node];
        solver.rank[node] = at - components.first[component];
        bool *open = &solver.open[component];
        *open |= chain->exit[node] > 0;
        for (uint32_t edge = chain->first[node]; !*open && edge < chain->first[node + 1]; edge++)
            *open = components.of[chain->next[edge]] != component && chain->probability[edge] > 0;
    }
    return COPY(&solver, 1);
}

void solver_free(Solver *solver) {
    if (!solver)
        return;
    for (uint32_t component = 0; component < solver->components.count; component++)
        block_free(solver->blocks[component]);
    components_free(&solver->components);
    free(solver->rank);
    free(solver->open);
    free(solver->blocks);
    free(solver);
}

const Components *solver_components(const Solver *solver) {
    return &solver->components;
}

bool solver_is_closed(const Solver *solver, uint32_t component) {
    return !solver->open[component];
}

static void solve_lone_node(const Chain *chain, uint32_t node, Wide *x) {
    double leaving = chain->exit[node];
    for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++)
        leaving += chain->next[edge] == node ? 0 : chain->probability[edge];
    x[node] = wide_divide(x[node], wide_of(leaving));
}

static void solve_component(Solver *solver, uint32_t component, BlockTask task, Wide *x) {
    const Components *components = &solver->components;
    const uint32_t *begin = components->members + components->first[component];
    const uint32_t *end = components->members + components->first[component + 1];
    bool open = solver->open[component];
    if (open && end - begin == 1) {
        solve_lone_node(solver->chain, *begin, x);
        return;
    }
    Wide largest = {0};
    double unbounded = 0; // what every node inherits, since each leads to all the others
    for (const uint32_t *node = begin; node < end; node++) {
        double digits = x[*node].digits;
        if (!isfinite(digits) || (!open && digits != 0))
            unbounded += digits * INFINITY;
        else if (wide_less(largest, wide_abs(x[*node])))
            largest = wide_abs(x[*node]);
    }
    if (unbounded != 0) {
        for (const uint32_t *node = begin; node < end; node++)
            x[*node] = wide_of(unbounded);
    } else if (largest.digits > 0) {
        if (!solver->blocks[component])
            solver->blocks[component] =
                block_new((BlockSite){solver->chain, components, solver->rank, component});
        block_solve(solver->blocks[component], task, x, largest);
    }
}

// Carries `x` along the edges that leave a component: back to it, or if `transposed` on from it.
static void cross_edges(const Solver *solver, uint32_t component, bool transposed, Wide *x) {
    const Chain *chain = solver->chain;
    const Components *components = &solver->components;
    for (uint32_t at = components->first[component]; at < components->first[component + 1]; at++) {
        uint32_t node = components->members[at];
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++) {
            uint32_t next = chain->next[edge];
            if (components->of[next] == component)
                continue;
            uint32_t to = transposed ? next : node, from = transposed ? node : next;
            x[to] = wide_add_weighted(x[to], chain->probability[edge], x[from]);
        }
    }
}

static void solve(Solver *solver, BlockTask task, Wide *x) {
    uint32_t count = solver->components.count;
    for (uint32_t component = 0; !task.transposed && component < count; component++) {
        cross_edges(solver, component, false, x);
        solve_component(solver, component, task, x);
    }
    for (uint32_t component = count; task.transposed && component--;)
        if (solver->open[component]) {
            solve_component(solver, component, task, x);
            cross_edges(solver, component, true, x);
        }
}

static void solve_doubles(Solver *solver, bool transposed, double *x) {
    Wide *wide = NEW(Wide, solver->chain->count);
    for (uint32_t node = 0; node < solver->chain->count; node++)
        wide[node] = wide_of(x[node]);
    solve(solver, (BlockTask){.transposed = transposed}, wide);
    for (uint32_t node = 0; node < solver->chain->count; node++)
        x[node] = narrow(wide[node]);
    free(wide);
}

void solver_values(Solver *solver, double *b) {
    solve_doubles(solver, false, b);
}

void solver_occupancy(Solver *solver, double *c) {
    solve_doubles(solver, true, c);
}

void solver_values_wide(Solver *solver, Wide *b) {
    solve(solver, (BlockTask){.tiny_entries_matter = true}, b);
}

void solver_occupancy_wide(Solver *solver, Wide *c) {
    solve(solver, (BlockTask){.transposed = true, .tiny_entries_matter = true}, c);
}
