// The temporal-difference learners, Q-learning and SARSA, under four rules of selection.
#include "agent/learning/learner.h"
#include "base/error.h"
#include "base/hints.h"

#include <float.h>

static const double NEGLIGIBLE_LOSS = 40; // exp(-40) is below the step of a random number

typedef enum { EPSILON, BOLTZMANN, UCB, OPTIMISTIC } Selection;

#define KEYS "select=epsilon,gamma=,alpha=,epsilon=,temperature=,bonus=,initial="

// A key without a value is NaN.
typedef struct {
    Selection selection;
    double gamma, alpha, epsilon, temperature, bonus, initial;
} Keys;

// The highest of some scores, and where it is; NONE if several share it.
typedef struct {
    double score;
    double rival; // no other score is above this
    uint32_t action;
} Top;

typedef struct {
    Top top;
    double visits; // 1 more than the choices counted there; 0 until the state is met
} StateValue;

typedef struct {
    Keys keys;
    const uint32_t *first_pair;
    StateValue *states;
    double *q, *tries; // per pair, and valid once its state is met
    double *doubt;     // 1/√tries, for ucb alone
    uint32_t *met, met_count;
    double *score; // per action of one state
    double initial, least_reward, most_reward;

    // SARSA's update needs the next action, so it draws that one while it learns.
    Random random;
    uint32_t promised;
} Temporal;

static double optional(Spec spec, const char *key, double least, double most) {
    return spec_has(spec, key) ? spec_number(spec, key, least, most) : NAN;
}

static void *configure(Spec spec, const Setting *setting) {
    Keys keys = {
        .selection = spec_choice(spec, "select", "epsilon|boltzmann|ucb|optimistic"),
        .gamma = discount_of(spec, setting),
        .alpha = optional(spec, "alpha", 0, 1),
        .epsilon = spec_has(spec, "epsilon") ? spec_number(spec, "epsilon", 0, 1) : 0.1,
        .temperature = optional(spec, "temperature", 1e-300, 1e300),
        .bonus = optional(spec, "bonus", 0, 1e300),
        .initial = optional(spec, "initial", -1e300, 1e300),
    };
    if (spec_has(spec, "epsilon") && keys.selection != EPSILON)
        fail_usage("%s: epsilon needs select=epsilon", spec.text);
    if (!isnan(keys.temperature) && keys.selection != BOLTZMANN)
        fail_usage("%s: temperature needs select=boltzmann", spec.text);
    if (!isnan(keys.bonus) && keys.selection != UCB)
        fail_usage("%s: bonus needs select=ucb", spec.text);
    if (keys.selection == OPTIMISTIC && keys.gamma == 1 && isnan(keys.initial))
        fail_usage("%s: at gamma 1, select=optimistic needs initial, a bound on the return",
                   spec.text);
    return COPY(&keys, 1);
}

static void *create(const void *configured, const Setting *setting) {
    const Keys *keys = configured;
    const Model *shape = setting->shape;
    Temporal agent = {
        .keys = *keys,
        .first_pair = shape->first_pair,
        .q = NEW(double, shape->pair_count),
        .tries = NEW(double, shape->pair_count),
        .doubt = NEW(double, keys->selection == UCB ? shape->pair_count : 0),
        .states = NEW(StateValue, shape->state_count),
        .met = NEW(uint32_t, shape->state_count),
        .score = NEW(double, shape->actions.count + 1),
    };
    return COPY(&agent, 1);
}

static void destroy(void *context) {
    Temporal *agent = context;
    free(agent->q);
    free(agent->tries);
    free(agent->doubt);
    free(agent->states);
    free(agent->met);
    free(agent->score);
    free(agent);
}

static bool sets_own_optimism(const Keys *keys) {
    return keys->selection == OPTIMISTIC && isnan(keys->initial);
}

static void reset(void *context, Random *random) {
    Temporal *agent = context;
    while (agent->met_count)
        agent->states[agent->met[--agent->met_count]].visits = 0;
    agent->initial = isnan(agent->keys.initial) ? 0 : agent->keys.initial;
    if (sets_own_optimism(&agent->keys))
        agent->initial = FLT_MIN; // the untried is better than a reward of 0
    agent->least_reward = agent->most_reward = 0;
    agent->random = random_stream(random_bits(random), 0);
}

static inline void meet(Temporal *agent, uint32_t state) {
    if (agent->states[state].visits > 0)
        return;
    agent->states[state] = (StateValue){{agent->initial, agent->initial, NONE}, 1};
    agent->met[agent->met_count++] = state;
    for (uint32_t pair = agent->first_pair[state]; pair < agent->first_pair[state + 1]; pair++) {
        agent->q[pair] = agent->initial;
        agent->tries[pair] = 0;
    }
}

static Top find_top(const double *score, uint32_t count) {
    double best = score[0], second = -INFINITY;
    uint32_t action = 0;
    for (uint32_t i = 1; i < count; i++) {
        double lower = MIN(score[i], best);
        action = score[i] > best ? i : action;
        second = MAX(lower, second);
        best = MAX(score[i], best);
    }
    return (Top){best, second, second < best ? action : NONE};
}

// Ties are broken at random.
static inline uint32_t greedy(Top top, const double *score, uint32_t count, Random *random) {
    while (top.action == NONE) {
        uint32_t action = (uint32_t)random_below(random, count);
        if (!(score[action] < top.score))
            return action;
    }
    return top.action;
}

// P(a) ∝ exp(Q(s,a) / τ). By default τ = 2 (max Q - min Q) / ln N(s), so that the worst action
// has 1/√N(s) of the best one's chance, whatever the scale of rewards.
__attribute__((noinline)) static uint32_t boltzmann(Temporal *agent, StateValue *state,
                                                    const double *q, uint32_t count) {
    double best = state->top.score, worst = best;
    for (uint32_t i = 0; i < count; i++)
        worst = MIN(worst, q[i]);
    double temperature = agent->keys.temperature;
    state->visits++;
    if (isnan(temperature))
        temperature = MAX(2 * (best - worst) / log(state->visits), DBL_MIN);
    for (;;) { // by rejection, which seldom has to weigh many actions
        uint32_t action = (uint32_t)random_below(&agent->random, count);
        double loss = (best - q[action]) / temperature;
        if (!(loss > 0) || (loss < NEGLIGIBLE_LOSS && random_unit(&agent->random) < exp(-loss)))
            return action;
    }
}

// The highest Q(s,a) + c √(ln N(s) / N(s,a)). By default c is 10 times the range of rewards seen.
__attribute__((noinline)) static uint32_t ucb(Temporal *agent, uint32_t first, uint32_t count,
                                              double visits) {
    double bonus = agent->keys.bonus, range = agent->most_reward - agent->least_reward;
    if (isnan(bonus))
        bonus = range > 0 ? 10 * range : 1;
    bonus *= sqrt(log(visits));
    const double *q = agent->q + first, *tries = agent->tries + first,
                 *doubt = agent->doubt + first;
    for (uint32_t i = 0; i < count; i++) {
        double choices[] = {INFINITY, q[i] + bonus * doubt[i]}; // a branch would be mispredicted
        agent->score[i] = choices[tries[i] > 0];
    }
    return greedy(find_top(agent->score, count), agent->score, count, &agent->random);
}

INLINED uint32_t select_action(Temporal *agent, uint32_t state) {
    uint32_t first = agent->first_pair[state], count = agent->first_pair[state + 1] - first;
    Selection selection = agent->keys.selection;
    if (selection == BOLTZMANN)
        return boltzmann(agent, &agent->states[state], &agent->q[first], count);
    if (selection == UCB)
        return ucb(agent, first, count, agent->states[state].visits++);
    if (selection == EPSILON && random_unit(&agent->random) < agent->keys.epsilon)
        return (uint32_t)random_below(&agent->random, count);
    return greedy(agent->states[state].top, &agent->q[first], count, &agent->random);
}

// Optimism stays above what any reward seen could add up to. Every value rises with it, and the
// margin keeps that rare.
__attribute__((noinline)) static void keep_optimistic(Temporal *agent, const Transition *step) {
    double bound = step->done ? step->reward : step->reward / (1 - agent->keys.gamma);
    if (bound <= agent->initial)
        return;
    double rise = 1.25 * bound - agent->initial;
    agent->initial += rise;
    for (uint32_t i = 0; i < agent->met_count; i++) {
        const uint32_t *pairs = &agent->first_pair[agent->met[i]];
        for (uint32_t pair = pairs[0]; pair < pairs[1]; pair++)
            agent->q[pair] += rise;
        agent->states[agent->met[i]].top = find_top(&agent->q[pairs[0]], pairs[1] - pairs[0]);
    }
}

// The value that follows a step. A state where nothing can be done is worth the worst reward.
INLINED double future(Temporal *agent, uint32_t state, bool on_policy) {
    uint32_t first = agent->first_pair[state], count = agent->first_pair[state + 1] - first;
    if (count == 0)
        return agent->least_reward / (agent->keys.gamma < 1 ? 1 - agent->keys.gamma : 1);
    meet(agent, state);
    if (!on_policy)
        return agent->states[state].top.score;
    agent->promised = select_action(agent, state);
    return agent->q[first + agent->promised];
}

// Looks at the other actions only if the lead may have changed hands.
INLINED void revise(Temporal *agent, uint32_t state, uint32_t action, double value) {
    uint32_t first = agent->first_pair[state], count = agent->first_pair[state + 1] - first;
    Top *top = &agent->states[state].top;
    double old = agent->q[first + action];
    agent->q[first + action] = value;
    if (action == top->action && value > top->rival)
        top->score = value;
    else if (action != top->action && MAX(value, old) < top->score)
        top->rival = MAX(value, top->rival);
    else if (value != old)
        *top = find_top(&agent->q[first], count);
}

// Q(s,a) += α (r + γ Q(s',a') - Q(s,a)), where a' is the best action, or for SARSA the next one.
INLINED void update(Temporal *agent, const Transition *step, bool on_policy) {
    agent->least_reward = MIN(step->reward, agent->least_reward);
    agent->most_reward = MAX(step->reward, agent->most_reward);
    if (sets_own_optimism(&agent->keys))
        keep_optimistic(agent, step);
    uint32_t pair = agent->first_pair[step->from.label] + step->choice->index;
    double tries = ++agent->tries[pair], alpha = agent->keys.alpha, target = step->reward;
    if (agent->keys.selection == UCB)
        agent->doubt[pair] = 1 / sqrt(tries);
    if (isnan(alpha))
        alpha = 3 / sqrt(100 + tries);
    if (!step->done)
        target += agent->keys.gamma * future(agent, step->to.label, on_policy);
    revise(agent, step->from.label, step->choice->index,
           agent->q[pair] + alpha * (target - agent->q[pair]));
}

static void learn_off_policy(void *agent, const Transition *transition) {
    update(agent, transition, false);
}

static void learn_on_policy(void *agent, const Transition *transition) {
    update(agent, transition, true);
}

static void choose(void *agent, State state, uint64_t episode_steps, Random *random,
                   Choice *choice) {
    (void)random;
    if (episode_steps == 0)
        meet(agent, state.label);
    choice->index = select_action(agent, state.label);
}

static void choose_as_promised(void *agent, State state, uint64_t episode_steps, Random *random,
                               Choice *choice) {
    if (episode_steps == 0)
        choose(agent, state, episode_steps, random, choice);
    else
        choice->index = ((Temporal *)agent)->promised;
}

// An action that was never tried has no value to go by.
static uint32_t best_pair(void *context, uint32_t state, double *value, double *seen) {
    const Temporal *agent = context;
    if (agent->states[state].visits == 0)
        return NONE;
    uint32_t best = NONE;
    for (uint32_t pair = agent->first_pair[state]; pair < agent->first_pair[state + 1]; pair++)
        if (agent->tries[pair] > 0 && (best == NONE || agent->q[pair] > *value)) {
            best = pair;
            *value = agent->q[pair];
            *seen = agent->tries[pair];
        }
    return best;
}

const Strategy qlearning_strategy = {
    .variant = {"qlearning", KEYS, "Q-learning; select is epsilon, boltzmann, ucb or optimistic"},
    .configure = configure,
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .choose = choose,
    .learn = learn_off_policy,
    .best_pair = best_pair,
    .settles = true,
};

const Strategy sarsa_strategy = {
    .variant = {"sarsa", KEYS, "SARSA, with the same keys"},
    .configure = configure,
    .create = create,
    .destroy = destroy,
    .reset = reset,
    .choose = choose_as_promised,
    .learn = learn_on_policy,
    .best_pair = best_pair,
    .settles = true,
};
