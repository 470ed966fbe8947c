#include "agent/learning/learner.h"

#include "base/error.h"

static const double DEFAULT_GAMMA = 0.99;
static const double FINAL_ERROR = 1e-7; // of the range of rewards
enum { LONGEST_HORIZON = 10000000 };

double discount_of(Spec spec, const Setting *setting) {
    if (spec_has(spec, "gamma"))
        return spec_number(spec, "gamma", 0, 1);
    return isnan(setting->gamma) ? DEFAULT_GAMMA : setting->gamma;
}

Criterion criterion_of(Spec spec, const Setting *setting) {
    if (spec_has(spec, "horizon")) {
        if (spec_has(spec, "gamma"))
            fail_usage("%s: give gamma (discounted) or horizon (undiscounted), not both",
                       spec.text);
        return (Criterion){1, spec_count(spec, "horizon", 1, LONGEST_HORIZON)};
    }
    double gamma = discount_of(spec, setting);
    if (gamma > 0.99999)
        fail_usage("%s: gamma is %.10g, expected at most 0.99999; for no discount, give a horizon",
                   spec.text, gamma);
    return (Criterion){gamma, 0};
}

uint64_t criterion_horizon(Criterion criterion, double reward_range, double epsilon) {
    if (criterion.horizon)
        return criterion.horizon;
    double scale = 1 / (1 - criterion.gamma);
    double steps = ceil(scale * (log(reward_range) - log(epsilon) + log(scale)));
    return steps >= 1 ? (uint64_t)MIN(steps, 1e9) : 1;
}

Learner learner_new(const Setting *setting, Criterion criterion, double known) {
    return (Learner){
        .experience = experience_new(setting->shape), .criterion = criterion, .known = known};
}

void learner_reset(Learner *learner) {
    experience_clear(&learner->experience);
    learner->known_count = learner->steps = learner->steps_at_version = 0;
    learner->drifted = false;
    learner->version++;
}

void learner_free(Learner *learner) {
    experience_free(&learner->experience);
    lookahead_free(&learner->final);
}

double learner_reward_range(const Learner *learner) {
    double range = learner->experience.most_reward - learner->experience.least_reward;
    return range > 0 ? range : 1;
}

Aim learner_exploiting(const Learner *learner, double epsilon) {
    return (Aim){
        .known = learner->known,
        .horizon = criterion_horizon(learner->criterion, learner_reward_range(learner), epsilon),
        .gamma = learner->criterion.gamma,
        .unknown_pay = learner->experience.least_reward,
        .worst_pay = learner->experience.least_reward,
    };
}

// It loses 1 for each step outside the absorbing state, which is to be paid inside.
Aim learner_exploring(const Learner *learner, double epsilon, double threshold) {
    uint64_t horizon = learner_exploiting(learner, epsilon).horizon;
    // Before any reward there is nothing to exploit and no Rmax to set T by: no way is too long.
    if (!learner->criterion.horizon && !learner_rewarded(learner))
        horizon = MAX(horizon, 8 * learner->experience.state_count);
    return (Aim){.known = learner->known,
                 .horizon = horizon,
                 .gamma = 1,
                 .exploring = true,
                 .worst_pay = -1,
                 .seeks_escape = true,
                 .threshold = threshold};
}

// A known pair's new outcome or doubled count is taken up once the trial has grown by an eighth, so
// estimates go on improving at the cost of O(log steps) plans.
void learner_learn(void *agent, const Transition *transition) {
    Learner *learner = agent;
    Experience *experience = &learner->experience;
    uint32_t state = experience->number[transition->from.label];
    bool was_known = experience->states[state].least >= learner->known;
    bool surprised = experience_record(experience, transition);

    const SeenState *seen = &experience->states[state];
    int64_t tries = (int64_t)experience->pairs[seen->first_pair + transition->choice->index].tries;
    bool promoted = !was_known && seen->least >= learner->known;
    learner->known_count += promoted;
    learner->drifted |= was_known && (surprised || (tries & (tries - 1)) == 0);
    learner->steps++;
    if (promoted || (learner->drifted && 8 * learner->steps > 9 * learner->steps_at_version)) {
        learner->version++;
        learner->steps_at_version = learner->steps;
        learner->drifted = false;
    }
}

uint32_t learner_best_pair(void *agent, uint32_t state, double *value, double *seen) {
    Learner *learner = agent;
    const Experience *experience = &learner->experience;
    uint32_t number = experience->number[state];
    if (!number)
        return NONE;
    if (!lookahead_holds(&learner->final, number, learner->version)) {
        Aim aim = learner_exploiting(learner, FINAL_ERROR * learner_reward_range(learner));
        aim.known = 0;
        lookahead_plan(&learner->final, experience, number, &aim, learner->version);
    }
    Advice advice = lookahead_advice(&learner->final, number);
    if (advice.action == NONE)
        return NONE;
    *value = advice.value;
    *seen = experience->pairs[experience->states[number].first_pair + advice.action].tries;
    return experience->shape->first_pair[state] + advice.action;
}

uint64_t learner_known(const void *agent) {
    return ((const Learner *)agent)->known_count;
}
