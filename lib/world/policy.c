#include "world/policy.h"

static void weigh_by(const Model *model, uint32_t state, const double *counts, double *weight) {
    uint32_t first = model->first_pair[state], end = model->first_pair[state + 1];
    double sum = 0;
    for (uint32_t pair = first; pair < end; pair++)
        sum += weight[pair] = counts ? counts[pair] : 1;
    for (uint32_t pair = first; pair < end; pair++)
        weight[pair] /= sum;
}

void weigh_as_table(const Model *model, uint32_t state, double *weight) {
    weigh_by(model, state, model->log.pair_count, weight);
}

static Policy *policy_by(const Model *model, const double *counts) {
    Policy *policy = NEW(Policy, 1);
    *policy = (Policy){.layers = 1,
                       .weight = NEW(double, model->pair_count),
                       .uncovered = NEW(bool, model->state_count),
                       .unseen = NEW(double, model->state_count)};
    for (uint32_t state = 0; state < model->state_count; state++)
        weigh_by(model, state, counts, policy->weight);
    return policy;
}

Policy *policy_of_table(const Model *model) {
    return policy_by(model, model->log.pair_count);
}

Policy *policy_uniform(const Model *model) {
    return policy_by(model, NULL);
}

void policy_free(Policy *policy) {
    if (!policy)
        return;
    free(policy->weight);
    free(policy->uncovered);
    free(policy->unseen);
    free(policy);
}
