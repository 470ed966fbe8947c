// Brafman and Tennenholtz's R-max: one plan, in which whatever is not known pays the most.
// An action that is not known is then the best in its state, so such a state is simply wandered.
#include "agent/learning/learner.h"

// Without a bound on the reward, the unknown is taken to pay this many times the range seen.
static const double HOPE = 1000;

// Moves that it may back up: at first, and for each step.
enum { FIRST_CREDIT = 1 << 26, CREDIT_PER_STEP = 512 };

typedef struct {
    Criterion criterion;
    double known;
    double most; // NaN if not given
} Keys;

typedef struct {
    Learner learner;
    double most;
    Lookahead plan;
    int64_t credit;
} Rmax;

static void *configure(Spec spec, const Setting *setting) {
    Keys keys = {
        .criterion = criterion_of(spec, setting),
        .known = (double)spec_count(spec, "known", 1, 1ULL << 50),
        .most = spec_has(spec, "most") ? spec_number(spec, "most", -1e300, 1e300) : NAN,
    };
    return COPY(&keys, 1);
}

static void *create(const void *configured, const Setting *setting) {
    const Keys *keys = configured;
    Rmax rmax = {.learner = learner_new(setting, keys->criterion, keys->known), .most = keys->most};
    return COPY(&rmax, 1);
}

static void destroy(void *agent) {
    Rmax *rmax = agent;
    learner_free(&rmax->learner);
    lookahead_free(&rmax->plan);
    free(rmax);
}

static void reset(void *agent, Random *random) {
    (void)random;
    Rmax *rmax = agent;
    learner_reset(&rmax->learner);
    rmax->credit = FIRST_CREDIT;
}

static void plan(Rmax *rmax, uint32_t state) {
    const Learner *learner = &rmax->learner;
    double range = learner_reward_range(learner);
    Aim aim = learner_exploiting(learner, range / 10);
    aim.unknown_pay =
        isnan(rmax->most) ? HOPE * range : MAX(rmax->most, learner->experience.most_reward);
    aim.horizon = criterion_horizon(learner->criterion, MAX(aim.unknown_pay, range), range / 10);
    aim.seeks_escape = true;
    aim.threshold = 0.05;
    // Until there is a reward its one aim is escape, and a discount would only hide the long ways.
    if (!learner_rewarded(learner) && aim.unknown_pay > 0)
        aim = learner_exploring(learner, range / 10, aim.threshold);
    lookahead_plan(&rmax->plan, &learner->experience, state, &aim, learner->version);
    rmax->credit -= (int64_t)rmax->plan.work;
}

static void choose(void *agent, State state, uint64_t episode_steps, Random *random,
                   Choice *choice) {
    Rmax *rmax = agent;
    Experience *experience = &rmax->learner.experience;
    uint32_t here = experience_enter(experience, state, episode_steps);
    bool known = experience->states[here].least >= rmax->learner.known;
    rmax->credit += CREDIT_PER_STEP;
    if (known && rmax->credit > 0 && !lookahead_holds(&rmax->plan, here, rmax->learner.version))
        plan(rmax, here);
    // Until it can afford a new plan, it is R-max on the states that were known for the last one.
    if (known && lookahead_holds(&rmax->plan, here, rmax->plan.version))
        choice->index = lookahead_advice(&rmax->plan, here).action;
    else
        choice->index = experience_least_tried(experience, here, random);
}

const Strategy rmax_strategy = {
    .variant = {"rmax", "known=16,gamma=,horizon=,most=", "plans as if the unknown paid the most"},
    .configure = configure,
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .choose = choose,
    .learn = learner_learn,
    .best_pair = learner_best_pair,
    .known = learner_known,
    .settles = true,
};
