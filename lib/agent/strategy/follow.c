// Following a policy for labelled states, where the terrain cannot do it: by step, or in a
// simulator.
#include "agent/alias.h"
#include "agent/strategy/strategies.h"

typedef struct {
    const Policy *policy;
    const Model *shape;
    AliasSlot slots[]; // laid out as the policy's weights are
} Follower;

void *follow_policy(const Policy *policy, const Model *shape) {
    size_t pairs = shape->pair_count;
    Follower *follower = allocate(1, sizeof *follower + policy->layers * pairs * sizeof(AliasSlot));
    follower->policy = policy;
    follower->shape = shape;
    for (size_t layer = 0; layer < policy->layers; layer++) {
        for (uint32_t state = 0; state < shape->state_count; state++) {
            size_t at = layer * pairs + shape->first_pair[state];
            if (model_action_count(shape, state) > 0)
                alias_build(follower->slots + at, policy->weight + at,
                            model_action_count(shape, state));
        }
    }
    return follower;
}

static void choose(void *agent, State state, uint64_t episode_steps, Random *random,
                   Choice *choice) {
    const Follower *follower = agent;
    const uint32_t *first = follower->shape->first_pair + state.label;
    const AliasSlot *slots = follower->slots + policy_layer(follower->policy, episode_steps) *
                                                   follower->shape->pair_count;
    choice->index = alias_draw(slots + first[0], first[1] - first[0], random_bits(random));
}

const Strategy follow_strategy = {
    .variant = {"policy", NULL, "as a policy says"},
    .choose = choose,
};
