#include "chain/solve/clusters.h"

#include "base/memory.h"
#include "chain/solve/classes.h"

// Beside the likeliest edge of its node.
#define RARE 1e-3

static Chain without_rare_edges(const Chain *chain) {
    Chain common = chain_new(chain->count, chain->first[chain->count]);
    for (uint32_t node = 0, size = 0; node < chain->count; common.first[++node] = size) {
        double likeliest = 0;
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++)
            likeliest = MAX(likeliest, chain->probability[edge]);
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++)
            if (chain->probability[edge] >= RARE * likeliest) {
                common.next[size] = chain->next[edge];
                common.probability[size++] = chain->probability[edge];
            }
    }
    return common;
}

// Returns how many there are. `closed` counts those that are more than a node passed through.
static uint32_t number_clusters(const Solver *solver, uint32_t *of, uint32_t *closed) {
    const Components *components = solver_components(solver);
    uint32_t count = 0;
    for (uint32_t component = 0; component < components->count; component++) {
        bool is_cluster = solver_is_closed(solver, component);
        for (uint32_t at = components->first[component]; at < components->first[component + 1];
             at++)
            of[components->members[at]] = is_cluster ? count : count++;
        count += is_cluster;
        *closed += is_cluster;
    }
    return count;
}

// `members` has the nodes in the order of their clusters.
static void add_moves(Clusters *clusters, const Chain *chain, const uint32_t *members) {
    Chain *coarse = &clusters->chain;
    for (uint32_t at = 0, size = 0; at < chain->count; at++) {
        uint32_t node = members[at], own = clusters->of[node];
        coarse->exit[own] += clusters->share[node] * chain->exit[node];
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++) {
            double flow = clusters->share[node] * chain->probability[edge];
            if (clusters->of[chain->next[edge]] != own && flow > 0) {
                coarse->next[size] = clusters->of[chain->next[edge]];
                coarse->probability[size++] = flow;
            }
        }
        coarse->first[own + 1] = size;
    }
}

Clusters *clusters_of(const Chain *chain) {
    Chain common = without_rare_edges(chain);
    Solver *solver = solver_new(&common);
    const Components *components = solver_components(solver);
    uint32_t *of = NEW(uint32_t, chain->count), closed = 0;
    uint32_t count = number_clusters(solver, of, &closed);
    Clusters *clusters = NULL;
    if (closed > 1 && count <= chain->count / 2) {
        clusters = NEW(Clusters, 1);
        *clusters = (Clusters){chain_new(count, chain->first[chain->count]),
                               .of = COPY(of, chain->count), .share = NEW(double, chain->count)};
        Wide *share = class_distributions(&common, solver);
        for (uint32_t node = 0; node < chain->count; node++)
            clusters->share[node] =
                solver_is_closed(solver, components->of[node]) ? narrow(share[node]) : 1;
        free(share);
        add_moves(clusters, chain, components->members);
        clusters->solver = solver_new(&clusters->chain);
    }
    free(of);
    solver_free(solver);
    chain_free(&common);
    return clusters;
}

void clusters_free(Clusters *clusters) {
    if (!clusters)
        return;
    solver_free(clusters->solver);
    chain_free(&clusters->chain);
    free(clusters->of);
    free(clusters->share);
    free(clusters);
}
