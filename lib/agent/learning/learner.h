// What the agents that learn a model share: the model, when it counts as changed, the return that
// they are after, and the policy that they end with. Such an agent begins with a Learner.
#pragma once

#include "agent/learning/lookahead.h"

// The discounted case, or with a horizon the undiscounted one, in which γ is 1.
typedef struct {
    double gamma;
    uint64_t horizon;
} Criterion;

// From the key gamma, or else --gamma, or else 0.99.
double discount_of(Spec spec, const Setting *setting);

// From the keys gamma and horizon.
Criterion criterion_of(Spec spec, const Setting *setting);

// T: as given, or ln(Rmax / (ε (1-γ))) / (1-γ), rounded up.
uint64_t criterion_horizon(Criterion criterion, double reward_range, double epsilon);

typedef struct {
    Experience experience;
    Criterion criterion;
    double known; // tries of each action that make a state known
    uint64_t known_count;

    // Rises when a state becomes known, and when new evidence about known states is taken up.
    uint64_t version;
    uint64_t steps, steps_at_version;
    bool drifted; // such evidence is waiting

    Lookahead final;
} Learner;

Learner learner_new(const Setting *setting, Criterion criterion, double known);
void learner_reset(Learner *learner);
void learner_free(Learner *learner);

// Rmax, the range of 0 and the rewards seen; 1 until there is one.
double learner_reward_range(const Learner *learner);

// The real rewards, with the least of them for each step in an unknown state.
Aim learner_exploiting(const Learner *learner, double epsilon);

// Escape from the known states as soon as may be, if the chance of that is above `threshold`.
Aim learner_exploring(const Learner *learner, double epsilon, double threshold);

static inline bool learner_rewarded(const Learner *learner) {
    return learner->experience.least_reward < learner->experience.most_reward;
}

// For a Strategy. The final policy is the best on all that was seen, in known states or not.
void learner_learn(void *agent, const Transition *transition);
uint32_t learner_best_pair(void *agent, uint32_t state, double *value, double *seen);
uint64_t learner_known(const void *agent);
