// Every strategy. To add one, define its Strategy in a file of its own and name it here.
#include "agent/strategy/strategies.h"

#include "base/error.h"

extern const Strategy vector_ras_strategy, vector_ldas_strategy;

static void *refuse_keys(Spec spec, const Setting *setting) {
    if (strchr(spec.text, ':'))
        fail_usage("strategy '%s': %s has labelled states and actions, where it takes no keys",
                   spec.text, setting->shape->name);
    return NULL;
}

const Strategy ras_strategy = {
    .variant = {"ras", NULL, "any action, uniformly"},
    .for_vectors = &vector_ras_strategy,
};

const Strategy ldas_strategy = {
    .variant = {"ldas", "cells=", "a least-tried action, or a cell's next low-discrepancy point"},
    .for_vectors = &vector_ldas_strategy,
    .configure = refuse_keys,
};

#define EACH_STRATEGY(X)                                                                           \
    X(ldas_strategy)                                                                               \
    X(ras_strategy)                                                                                \
    X(halton_strategy)                                                                             \
    X(sobol_strategy)                                                                              \
    X(hypercube_strategy)                                                                          \
    X(frontier_strategy)                                                                           \
    X(qlearning_strategy)                                                                          \
    X(sarsa_strategy)                                                                              \
    X(e3_strategy)                                                                                 \
    X(rmax_strategy)

#define DECLARED(strategy) extern const Strategy strategy;
#define LISTED(strategy) &(strategy).variant,

EACH_STRATEGY(DECLARED)
static const Variant *const variants[] = {EACH_STRATEGY(LISTED) NULL};
const Catalogue strategies = {"strategy", variants};
