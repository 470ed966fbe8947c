// The solver against every policy of small random problems, and against plain sweeps of large ones.
#include "base/parallel.h"
#include "base/random.h"
#include "check.h"
#include "plan/solve.h"

enum { MOST_STATES = 6, PROBLEMS = 3000 };

typedef enum { WINS_ONLY, LOSSES_ONLY, BOTH } Signs;

// Half the rewards are 0, so ties and idle loops abound. With both signs, every state can stop.
static Mdp small_problem(Random *random, Signs signs) {
    uint32_t states = 1 + random_below(random, MOST_STATES);
    Mdp mdp = mdp_new(states, 3 * states, 6 * states);
    for (uint32_t s = 0; s < states; s++) {
        for (uint64_t a = 0, actions = 1 + random_below(random, 3); a < actions; a++) {
            double stop = signs == BOTH && a == 0 ? 1 : random_below(random, 4) ? 0 : 0.25;
            double reward = random_below(random, 2) ? 0 : 0.5 + random_unit(random);
            bool loses = signs == BOTH ? random_below(random, 3) : signs == LOSSES_ONLY;
            for (uint64_t i = 0, moves = 1 + random_below(random, 2); i < moves && stop < 1; i++)
                mdp_add_move(&mdp, random_below(random, states), (1 - stop) / (double)moves);
            mdp_end_pair(&mdp, loses ? -reward : reward, stop);
        }
        mdp_end_state(&mdp);
    }
    return mdp;
}

// The sum over 2^doublings steps, by squaring.
static void policy_sum(const Mdp *mdp, double gamma, const uint32_t *pair, int doublings,
                       double *sum) {
    double step[MOST_STATES][MOST_STATES] = {0};
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        sum[s] = mdp->reward[pair[s]];
        for (uint32_t m = mdp->first_move[pair[s]]; m < mdp->first_move[pair[s] + 1]; m++)
            step[s][mdp->next[m]] += gamma * mdp->probability[m];
    }
    while (doublings--) {
        double twice[MOST_STATES][MOST_STATES] = {0}, later[MOST_STATES] = {0};
        for (uint32_t s = 0; s < mdp->state_count; s++)
            for (uint32_t t = 0; t < mdp->state_count; t++) {
                later[s] += step[s][t] * sum[t];
                for (uint32_t u = 0; u < mdp->state_count; u++)
                    twice[s][u] += step[s][t] * step[t][u];
            }
        for (uint32_t s = 0; s < mdp->state_count; s++)
            sum[s] += later[s];
        memcpy(step, twice, sizeof step);
    }
}

static void policy_value(const Mdp *mdp, double gamma, const uint32_t *pair, double *value) {
    policy_sum(mdp, gamma, pair, gamma < 1 ? 20 : 36, value);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (fabs(value[s]) > 1e5)
            value[s] *= INFINITY;
}

static void best_of_all(const Mdp *mdp, double gamma, double *best) {
    uint32_t pair[MOST_STATES], carried = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        pair[s] = mdp->first_pair[s];
        best[s] = -INFINITY;
    }
    while (carried < mdp->state_count) {
        double value[MOST_STATES];
        policy_value(mdp, gamma, pair, value);
        for (uint32_t s = 0; s < mdp->state_count; s++)
            best[s] = fmax(best[s], value[s]);
        for (carried = 0;
             carried < mdp->state_count && ++pair[carried] == mdp->first_pair[carried + 1];
             carried++)
            pair[carried] = mdp->first_pair[carried];
    }
}

static void small_problems_match_every_policy(void) {
    const double gammas[] = {0, 0.9, 0.9999, 1, 1};
    for (uint64_t i = 0; i < PROBLEMS; i++) {
        Random random = random_stream(1, i);
        double gamma = gammas[i % COUNT_OF(gammas)], best[MOST_STATES], attained[MOST_STATES];
        Mdp mdp = small_problem(&random, (Signs)(i % 3));
        Plan plan = plan_solve(&mdp, gamma);
        best_of_all(&mdp, gamma, best);
        policy_value(&mdp, gamma, plan.pair, attained);
        double scale = largest_value(best, mdp.state_count), slack = plan.error + 1e-11 * scale;
        CHECK(plan.error <= fmin(1e-6, 1e-7 * scale) + 1e-12);
        for (uint32_t s = 0; s < mdp.state_count; s++)
            if (!(plan.value[s] == best[s] || fabs(plan.value[s] - best[s]) <= slack) ||
                !(attained[s] == best[s] || fabs(attained[s] - best[s]) <= 2 * slack))
                fail("problem %d, state %u: claimed %.17g, attained %.17g, best %.17g", (int)i, s,
                     plan.value[s], attained[s], best[s]);
        plan_free(&plan);
        mdp_free(&mdp);
    }
}

// Each move goes at most `reach` states away, so a short reach makes a deep problem.
static Mdp large_problem(uint32_t states, uint32_t reach, double stop) {
    Random random = random_stream(2, reach);
    Mdp mdp = mdp_new(states, 2 * states, 6 * states);
    for (uint32_t s = 0; s < states; s++) {
        for (int a = 0; a < 2; a++) {
            for (int i = 0; i < 3; i++)
                mdp_add_move(&mdp,
                             (s + states - reach + random_below(&random, 2 * reach + 1)) % states,
                             (1 - stop) / 3);
            mdp_end_pair(&mdp, random_unit(&random) - 0.3, stop);
        }
        mdp_end_state(&mdp);
    }
    return mdp;
}

static void large_problem_matches_sweeps(uint32_t reach, double gamma, double stop) {
    enum { COUNT = 33000 };
    Mdp mdp = large_problem(COUNT, reach, stop);
    parallel_use(1);
    Plan plan = plan_solve(&mdp, gamma);
    parallel_use(3);
    Plan threaded = plan_solve(&mdp, gamma);
    // Sweeps too slow to find the values would still carry wrong ones away.
    double *value = gamma * (1 - stop) > 0.99 ? COPY(plan.value, COUNT) : NEW(double, COUNT);
    Bellman bellman = mdp_bellman(&mdp, gamma);
    for (int sweep = 0; sweep < 300; sweep++)
        for (uint32_t s = 0; s < mdp.state_count; s++)
            value[s] = backup_state(&bellman, s, value).value;
    CHECK(plan.error <= 1e-7 * largest_value(value, COUNT));
    for (uint32_t s = 0; s < mdp.state_count; s++) {
        CHECK(fabs(plan.value[s] - value[s]) <= plan.error + 1e-12);
        CHECK(plan.value[s] == threaded.value[s] && plan.pair[s] == threaded.pair[s]);
    }
    free(value);
    plan_free(&plan);
    plan_free(&threaded);
    mdp_free(&mdp);
}

// Each state can settle for 1, run ahead at great risk, or walk against a drift to an end that pays
// 2. Walking is best everywhere, but far from the end it gains under 1e-50 in a step.
static void a_gain_below_rounding_is_found(void) {
    enum { COUNT = 60 };
    Mdp mdp = mdp_new(COUNT, 3 * COUNT, 3 * COUNT);
    for (uint32_t s = 0; s < COUNT; s++) {
        bool last = s + 1 == COUNT;
        mdp_end_pair(&mdp, 1, 1);
        mdp_add_move(&mdp, s ? s - 1 : 0, 0.875);
        if (!last)
            mdp_add_move(&mdp, s + 1, 0.125);
        mdp_end_pair(&mdp, last ? 0.25 : 0, last ? 0.125 : 0);
        mdp_add_move(&mdp, last ? s : s + 1, 0.25);
        mdp_end_pair(&mdp, 0, 0.75);
        mdp_end_state(&mdp);
    }
    Plan plan = plan_solve(&mdp, 1);
    CHECK(plan.error < 1e-9);
    for (uint32_t s = 0; s < COUNT; s++)
        CHECK(fabs(plan.value[s] - 2) <= plan.error && plan.pair[s] == 3 * s + 1);
    plan_free(&plan);
    mdp_free(&mdp);
}

int main(void) {
    a_gain_below_rounding_is_found();
    small_problems_match_every_policy();
    large_problem_matches_sweeps(16000, 0.9, 0);
    large_problem_matches_sweeps(16000, 1, 0.1);
    large_problem_matches_sweeps(10, 0.9, 0);
    large_problem_matches_sweeps(10, 1, 0.1);
    large_problem_matches_sweeps(1000, 0.995, 0);
    return 0;
}
