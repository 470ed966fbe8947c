#include "chain/solve/classes.h"

#include "base/memory.h"

#include <string.h>

enum { SETTLING_STEPS = 8 };

// A likely node of each closed class, so that returns to it are frequent; NONE for the others.
static uint32_t *choose_homes(const Chain *chain, const Solver *solver) {
    const Components *components = solver_components(solver);
    double *mass = NEW(double, chain->count);
    for (uint32_t node = 0; node < chain->count; node++)
        mass[node] = solver_is_closed(solver, components->of[node]);
    for (int step = 0; step < SETTLING_STEPS; step++) {
        double *moved = NEW(double, chain->count);
        for (uint32_t node = 0; node < chain->count; node++)
            for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++)
                moved[chain->next[edge]] += mass[node] * chain->probability[edge];
        free(mass);
        mass = moved;
    }
    uint32_t *home = NEW(uint32_t, components->count);
    memset(home, 0xFF, components->count * sizeof *home);
    for (uint32_t node = 0; node < chain->count; node++) {
        uint32_t *best = &home[components->of[node]];
        if (solver_is_closed(solver, components->of[node]) &&
            (*best == NONE || mass[node] > mass[*best]))
            *best = node;
    }
    free(mass);
    return home;
}

// A node's share is in proportion to its visits between two visits to its class's home.
Wide *class_distributions(const Chain *chain, const Solver *solver) {
    const Components *components = solver_components(solver);
    uint32_t *homes = choose_homes(chain, solver);
    Wide *share = NEW(Wide, chain->count), *total = NEW(Wide, components->count);
    Chain away = chain_new(chain->count, chain->first[chain->count]);
    for (uint32_t node = 0, size = 0; node < chain->count; away.first[++node] = size) {
        uint32_t home = homes[components->of[node]];
        if (home == NONE)
            continue;
        share[node] = wide_of(node == home);
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++)
            if (chain->next[edge] == home) {
                away.exit[node] += chain->probability[edge];
            } else {
                away.next[size] = chain->next[edge];
                away.probability[size++] = chain->probability[edge];
            }
    }
    Solver *excursions = solver_new(&away);
    solver_occupancy_wide(excursions, share);
    for (uint32_t node = 0; node < chain->count; node++)
        total[components->of[node]] = wide_add(total[components->of[node]], share[node]);
    for (uint32_t node = 0; node < chain->count; node++)
        if (share[node].digits != 0)
            share[node] = wide_divide(share[node], total[components->of[node]]);
    solver_free(excursions);
    chain_free(&away);
    free(homes);
    free(total);
    return share;
}
