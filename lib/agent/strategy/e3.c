#include "agent/strategy/e3.h"

#include "base/error.h"

static const double DEFAULT_EPSILON = 0.1;

typedef enum { WANDER, EXPLORE, EXPLOIT } Phase;

typedef struct {
    Learner learner;
    E3Keys keys;
    Lookahead exploring, exploiting;
    Phase phase;
    uint64_t steps_left, version; // of the attempt under way, and the model that it began with
} E3;

E3Keys e3_keys(Spec spec, const Setting *setting) {
    bool has_epsilon = spec_has(spec, "epsilon"), has_optimal = spec_has(spec, "optimal");
    E3Keys keys = {
        .criterion = criterion_of(spec, setting),
        .known = (double)spec_count(spec, "known", 1, 1ULL << 50),
        .epsilon = has_epsilon ? spec_number(spec, "epsilon", 1e-300, 1e300) : DEFAULT_EPSILON,
        .scales_epsilon = !has_epsilon,
        .delta = spec_number(spec, "delta", 1e-300, 1),
        .optimal = has_optimal ? spec_number(spec, "optimal", -1e300, 1e300) : NAN,
        .threshold = spec_number(spec, "threshold", 0, 1),
        .halt = spec_flag(spec, "halt"),
    };
    if (has_optimal && !keys.criterion.horizon)
        fail_usage("%s: optimal is an average reward per step, so it needs a horizon", spec.text);
    return keys;
}

static void *configure(Spec spec, const Setting *setting) {
    E3Keys keys = e3_keys(spec, setting);
    return COPY(&keys, 1);
}

static void *create(const void *configured, const Setting *setting) {
    const E3Keys *keys = configured;
    E3 e3 = {.learner = learner_new(setting, keys->criterion, keys->known), .keys = *keys};
    return COPY(&e3, 1);
}

static void destroy(void *agent) {
    E3 *e3 = agent;
    learner_free(&e3->learner);
    lookahead_free(&e3->exploring);
    lookahead_free(&e3->exploiting);
    free(e3);
}

static void reset(void *agent, Random *random) {
    (void)random;
    E3 *e3 = agent;
    learner_reset(&e3->learner);
    e3->phase = WANDER;
}

static double epsilon(const E3 *e3) {
    return e3_epsilon(&e3->keys, learner_reward_range(&e3->learner));
}

static Aim aim_of(const E3 *e3, Phase phase) {
    double threshold = isnan(e3->keys.optimal) ? e3->keys.threshold : 0;
    return phase == EXPLOIT ? learner_exploiting(&e3->learner, epsilon(e3))
                            : learner_exploring(&e3->learner, epsilon(e3), threshold);
}

static inline Advice consult(E3 *e3, Phase phase, uint32_t state) {
    Lookahead *plan = phase == EXPLOIT ? &e3->exploiting : &e3->exploring;
    if (!lookahead_holds(plan, state, e3->learner.version)) {
        Aim aim = aim_of(e3, phase);
        lookahead_plan(plan, &e3->learner.experience, state, &aim, e3->learner.version);
    }
    return lookahead_advice(plan, state);
}

// With nowhere left to escape to, a return short of the optimum is the best that there is.
static Phase decide(E3 *e3, uint32_t state, const Aim *exploring) {
    if (!isnan(e3->keys.optimal)) {
        double wanted = e3->keys.optimal - epsilon(e3) / 2;
        if (e3->learner.experience.most_reward >= wanted &&
            consult(e3, EXPLOIT, state).value / (double)exploring->horizon >= wanted)
            return EXPLOIT;
    }
    return consult(e3, EXPLORE, state).escape > exploring->threshold ? EXPLORE : EXPLOIT;
}

static void choose(void *agent, State state, uint64_t episode_steps, Random *random,
                   Choice *choice) {
    E3 *e3 = agent;
    Experience *experience = &e3->learner.experience;
    uint32_t here = experience_enter(experience, state, episode_steps);
    if (experience->states[here].least < e3->keys.known) {
        choice->phase = e3->phase = WANDER;
        choice->index = experience_least_tried(experience, here, random);
        return;
    }
    if (e3->phase == WANDER || e3->steps_left == 0 || episode_steps == 0 ||
        e3->version != e3->learner.version) {
        Aim exploring = aim_of(e3, EXPLORE);
        e3->phase = decide(e3, here, &exploring);
        e3->steps_left = exploring.horizon;
        e3->version = e3->learner.version;
    }
    e3->steps_left--;
    choice->phase = e3->phase;
    choice->halt = e3->keys.halt && e3->phase == EXPLOIT;
    choice->index = consult(e3, e3->phase, here).action;
}

static uint32_t best_pair(void *agent, uint32_t state, double *value, double *seen) {
    const E3 *e3 = agent;
    if (state == 0 && e3->phase != EXPLOIT)
        note("the trial ended before e3 had done exploring, with %zu states known of %zu seen; "
             "more --steps may give a better policy",
             (size_t)e3->learner.known_count, e3->learner.experience.state_count - 1);
    return learner_best_pair(agent, state, value, seen);
}

const Strategy e3_strategy = {
    .variant = {"e3", "known=16,gamma=,horizon=,epsilon=,delta=0.05,optimal=,threshold=0.05,halt=0",
                "explicit explore or exploit"},
    .configure = configure,
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .choose = choose,
    .learn = learner_learn,
    .best_pair = best_pair,
    .phases = (const char *const[]){"wander", "explore", "exploit", NULL},
    .known = learner_known,
    .settles = true,
};
