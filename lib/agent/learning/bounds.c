#include "agent/learning/bounds.h"

#include "base/error.h"
#include "base/progress.h"
#include "plan/solve.h"

static const double MOST_WORK = 1e10;       // moves and states visited
static const double NO_DISCOUNT = 0.999999; // its optimal policy stands for the average reward's

// The chain of one policy, with the work done on it so far.
typedef struct {
    Bellman bellman;
    const uint32_t *pair;
    uint32_t count;
    double *now, *next;
    double work;
} Walk;

// now = stay·now + (1 - stay)·P now. Returns the largest change, or NaN when the work is used up.
static double advance(Walk *walk, double stay) {
    double change = 0, *now = walk->now;
    for (uint32_t state = 0; state < walk->count; state++) {
        uint32_t pair = walk->pair[state];
        if (pair == NONE)
            continue;
        walk->next[state] =
            stay * now[state] + (1 - stay) * expected_next(&walk->bellman, pair, now);
        change = MAX(fabs(walk->next[state] - now[state]), change);
        walk->work += 1 + walk->bellman.end_move[pair] - walk->bellman.first_move[pair];
    }
    walk->now = walk->next;
    walk->next = now;
    return walk->work < MOST_WORK ? change : NAN;
}

static double distance(const double *a, const double *b, uint32_t count) {
    double most = 0;
    for (uint32_t i = 0; i < count; i++)
        most = MAX(fabs(a[i] - (b ? b[i] : 0)), most);
    return most;
}

// With the lazy chain L = (I + P)/2, which has no period, the gain is g = lim Lᵗr and the bias is
// h = Σ (Lᵗr - g)/2. Returns false if that takes too long.
static bool find_bias(Walk *walk, double *bias) {
    for (uint32_t state = 0; state < walk->count; state++)
        walk->now[state] = walk->pair[state] == NONE ? 0 : walk->bellman.reward[walk->pair[state]];
    double tolerance = 1e-14 * distance(walk->now, NULL, walk->count), change = INFINITY;
    for (uint64_t steps = 1; change > tolerance; steps++) {
        change = advance(walk, 0.5);
        for (uint32_t state = 0; state < walk->count; state++)
            bias[state] += (double)steps * (walk->next[state] - walk->now[state]) / 2;
        if (steps % 1024 == 0)
            progress_report((Progress){"mixing", "steps", (double)steps, 0, change});
    }
    return !isnan(change);
}

// The least T from which on every state's T-step average return is within ε of its limit. Their
// difference is (h - Pᵀh)/T, in which the largest entry of Pᵀh never grows.
static double last_straying(Walk *walk, const double *bias, double epsilon) {
    double size = distance(bias, NULL, walk->count), least = 1;
    memcpy(walk->now, bias, walk->count * sizeof *bias);
    for (uint64_t taken = 1; walk->work < MOST_WORK; taken++) {
        double change = advance(walk, 0), steps = (double)taken;
        double gap = distance(bias, walk->now, walk->count);
        if (gap > epsilon * steps)
            least = steps + 1;
        if (size + distance(walk->now, NULL, walk->count) <= epsilon * steps)
            return least;
        if (change <= 1e-13 * size)
            return MAX(least, ceil(gap / epsilon));
    }
    return NAN;
}

static double mixing_time(const Model *model, double gamma, double epsilon) {
    Mdp mdp = mdp_of_model(model);
    Plan plan = plan_solve(&mdp, MIN(gamma, NO_DISCOUNT));
    Walk walk = {.bellman = mdp_bellman(&mdp, 1),
                 .pair = plan.pair,
                 .count = mdp.state_count,
                 .now = NEW(double, mdp.state_count),
                 .next = NEW(double, mdp.state_count)};
    double *bias = NEW(double, mdp.state_count);
    double time = find_bias(&walk, bias) ? last_straying(&walk, bias, epsilon * (1 + 1e-9)) : NAN;
    if (isnan(time))
        note("%s: the optimal policy mixes too slowly to follow, so mixing_time is left empty",
             model->name);
    free(bias);
    free(walk.now);
    free(walk.next);
    plan_free(&plan);
    mdp_free(&mdp);
    return time;
}

// The largest variance of anything that has to be estimated: a pair's reward, or one outcome.
static double largest_variance(const Model *model) {
    double largest = 0;
    for (uint32_t pair = 0; pair < model->pair_count; pair++) {
        uint32_t first = model->first_outcome[pair], end = model->first_outcome[pair + 1];
        double mean = 0, variance = 0;
        for (uint32_t i = first; i < end; i++)
            mean += model->probability[i] * model->reward[i];
        for (uint32_t i = first; i < end; i++) {
            variance += model->probability[i] * pow(model->reward[i] - mean, 2);
            largest = MAX(largest, model->probability[i] * (1 - model->probability[i]));
        }
        largest = MAX(largest, variance);
    }
    return largest;
}

static double reward_range(const Model *model) {
    double least = 0, most = 0;
    for (uint32_t i = 0; i < model->outcome_count; i++) {
        least = MIN(least, model->reward[i]);
        most = MAX(most, model->reward[i]);
    }
    return most > least ? most - least : 1;
}

// m_known = (N T Gmax / ε)⁴ Var ln(1/δ), where Gmax bounds a T-step return.
Bounds e3_bounds(const Model *model, const E3Keys *keys) {
    double range = reward_range(model), epsilon = e3_epsilon(keys, range);
    uint64_t horizon = criterion_horizon(keys->criterion, range, epsilon);
    double gamma = keys->criterion.gamma, steps = (double)horizon;
    double most_return = gamma < 1 ? range * (1 - pow(gamma, steps)) / (1 - gamma) : range;
    double noise = largest_variance(model) * -log(keys->delta);
    double visits =
        noise > 0 ? pow(model->state_count * steps * most_return / epsilon, 4) * noise : 1;
    return (Bounds){horizon, ceil(visits), mixing_time(model, gamma, epsilon)};
}
