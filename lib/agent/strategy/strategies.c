// The table of strategies.
#include "agent/strategy/strategies.h"

#include "base/error.h"

extern const Strategy vector_ras_strategy, vector_ldas_strategy, halton_strategy, sobol_strategy,
    hypercube_strategy, frontier_strategy, qlearning_strategy, sarsa_strategy, e3_strategy,
    rmax_strategy;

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

static const Variant *const variants[] = {
    &ldas_strategy.variant,
    &ras_strategy.variant,
    &halton_strategy.variant,
    &sobol_strategy.variant,
    &hypercube_strategy.variant,
    &frontier_strategy.variant,
    &qlearning_strategy.variant,
    &sarsa_strategy.variant,
    &e3_strategy.variant,
    &rmax_strategy.variant,
    NULL,
};

const Catalogue strategies = {"strategy", variants};
