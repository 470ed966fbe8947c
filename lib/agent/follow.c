// Following a policy for labelled states.
#include "agent/alias.h"
#include "agent/strategies.h"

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
    for (size_t layer = 0; layer < policy->layers; layer++)
        alias_build(follower->slots + layer * pairs, policy->weight + layer * pairs,
                    shape->first_pair, shape->state_count);
    return follower;
}

static void choose(void *agent, State state, uint64_t episode_steps, Random *random,
                   Choice *choice) {
    const Follower *follower = agent;
    const uint32_t *first = follower->shape->first_pair + state.label;
    const AliasSlot *slots = follower->slots + policy_layer(follower->policy, episode_steps) *
                                                   follower->shape->pair_count;
    choice->index = alias_draw(slots, first[0], first[1], random_bits(random)) - first[0];
}

const Strategy follow_strategy = {
    .variant = {"policy", NULL, "as a policy says"},
    .choose = choose,
};
