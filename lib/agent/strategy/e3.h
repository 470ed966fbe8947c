// Kearns and Singh's Explicit Explore or Exploit.
#pragma once

#include "agent/learning/learner.h"

typedef struct {
    Criterion criterion;
    double known;
    double epsilon;
    bool scales_epsilon; // it is the default, which shrinks with a range of rewards below 1
    double delta;
    double optimal; // NaN if not given
    double threshold;
    bool halt;
} E3Keys;

extern const Strategy e3_strategy;

// `spec` names e3_strategy.
E3Keys e3_keys(Spec spec, const Setting *setting);

static inline double e3_epsilon(const E3Keys *keys, double reward_range) {
    return keys->epsilon * (keys->scales_epsilon ? MIN(1, reward_range) : 1);
}
