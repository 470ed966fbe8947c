// A policy for a finite world, as a weight for each of the model's pairs.
#pragma once

#include "stream/reader.h"
#include "world/model.h"

// Layer t is for when t steps of the episode have been taken, and the last is for ever after.
// So a stationary policy has one layer, and a policy with steps 0 to T-1 has T+1.
typedef struct {
    size_t layers;
    double *weight;  // [layer * pair_count + pair], summing to 1 over a state that has pairs
    bool *uncovered; // [layer * state_count + state]: left out, so weighed as the table does

    // [layer * state_count + state]: the weight that the policy put on actions that a log never
    // saw there. The rest is scaled up to 1; where nothing is left, the state is uncovered too.
    double *unseen;
} Policy;

static inline size_t policy_layer(const Policy *policy, uint64_t steps_taken) {
    return MIN(steps_taken, policy->layers - 1);
}

// As the table weighs actions: uniformly in a model, as logged in a log. Nothing is uncovered.
Policy *policy_of_table(const Model *model);

// Uniform over each state's actions, in a log too.
Policy *policy_uniform(const Model *model);

// Reads state,action[,probability][,step].
Policy *policy_read(const char *path, const Model *model);
Policy *policy_read_from(Source *source, const Model *model); // takes the source over

// One state's weights in a layer, as the table has them.
void weigh_as_table(const Model *model, uint32_t state, double *weight);

void policy_free(Policy *policy);
