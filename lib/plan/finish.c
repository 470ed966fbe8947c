#include "plan/finish.h"

#include "base/error.h"
#include "chain/solve/solver.h"
#include "plan/parts.h"
#include "plan/reach.h"

#include <float.h>

// Charged on each change in value, so that no long way round seems to gain by rounding alone.
#define MARGIN 1e-12

typedef struct {
    const Mdp *mdp;
    const bool *quits;
    Plan plan;
    double *q;
    bool *tied;
    double *clock; // minus the steps that the chosen policy expects to take from each state
    double steps;  // the most of those
} Attempt;

// Marks the pairs within `slack` of the plan's, relative to their size.
static void find_ties(Attempt *attempt, double slack) {
    const Mdp *mdp = attempt->mdp;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
            attempt->q[p] = value_on_leaving(mdp, 1, s, p, attempt->plan.value);
        uint32_t chosen = attempt->plan.pair[s];
        if (chosen == NONE)
            continue;
        if (!isfinite(attempt->q[chosen]))
            fail("the values are too large for double precision: scale the rewards down");
        double size = fabs(attempt->q[chosen]) + fabs(mdp->reward[chosen]);
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
            attempt->tied[p] = attempt->q[p] >= attempt->q[chosen] - slack * size;
    }
}

// Where some ties are sure to end, the others go. `ended` marks the states without pairs.
static void prefer_sure(const Reach *reach, const bool *ended, bool *tied) {
    const Mdp *mdp = reach->mdp;
    bool *sure = COPY(tied, mdp->pair_count);
    reach_keep_sure(reach, ended, sure);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        uint32_t first = mdp->first_pair[s], count = mdp->first_pair[s + 1] - first;
        if (memchr(sure + first, true, count))
            memcpy(tied + first, sure + first, count);
    }
    free(sure);
}

// Lets a state quit only if no tie gives it a chance of a real ending. Returns whether every state
// can then finish.
static bool ties_finish(Attempt *attempt) {
    const Mdp *mdp = attempt->mdp;
    Reach reach = reach_new(mdp, attempt->tied);
    bool *reached = NEW(bool, mdp->state_count), *may_quit = NEW(bool, mdp->state_count);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        reached[s] = attempt->plan.pair[s] == NONE;
        if (attempt->quits && attempt->quits[s]) {
            may_quit[s] = attempt->tied[mdp->first_pair[s + 1] - 1];
            attempt->tied[mdp->first_pair[s + 1] - 1] = false;
        }
    }
    if (memchr(may_quit, true, mdp->state_count))
        prefer_sure(&reach, reached, attempt->tied);
    Approach approach = {.usable = attempt->tied, .endings = true, .reached = reached};
    reach_approach(&reach, approach);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (may_quit[s] && !reached[s])
            attempt->tied[mdp->first_pair[s + 1] - 1] = true;
    reach_approach(&reach, approach);
    bool finish = !memchr(reached, false, mdp->state_count);
    free(reached);
    free(may_quit);
    reach_free(&reach);
    return finish;
}

// Tied pairs can form a loop that never finishes, or hardly ever. So solve again among them, at a
// cost of 1 for each step.
static void choose_quickest(Attempt *attempt) {
    uint32_t *origin;
    Mdp race = mdp_subset(attempt->mdp, attempt->tied, NULL, &origin);
    for (uint32_t p = 0; p < race.pair_count; p++)
        race.reward[p] = -1;
    Plan plan = plan_new(race.state_count);
    solve_parts(&race, 1, &(Accuracy){.horizon = 1}, plan.value, plan.pair);
    for (uint32_t s = 0; s < race.state_count; s++)
        if (plan.pair[s] != NONE)
            attempt->plan.pair[s] = origin[plan.pair[s]];
    attempt->steps = 1.01 * largest_value(plan.value, race.state_count);
    memcpy(attempt->clock, plan.value, race.state_count * sizeof *plan.value);
    plan_free(&plan);
    mdp_free(&race);
    free(origin);
}

// How far the values may be from those of the chosen policy. That is at most the residual times the
// expected steps. After elimination it is also at most the solver's own, plus the steps times what
// any pair differs from the one that was solved for.
static double bound_error(const Attempt *attempt, const uint32_t *solved_for) {
    const Mdp *mdp = attempt->mdp;
    const double *q = attempt->q, *value = attempt->plan.value;
    double residual = 0, difference = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        uint32_t chosen = attempt->plan.pair[s];
        if (chosen == NONE)
            continue;
        double best = q[chosen];
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
            best = MAX(best, q[p]);
        double rounding = DBL_EPSILON * (fabs(value[s]) + fabs(mdp->reward[chosen]));
        residual = fmax(residual, fmax(best - value[s], value[s] - q[chosen]) + rounding);
        if (solved_for)
            difference = fmax(difference, best - fmin(q[chosen], q[solved_for[s]]));
    }
    double error = residual * attempt->steps;
    if (solved_for)
        error = fmin(error, SOLVER_ERROR * largest_value(value, mdp->state_count) +
                                difference * attempt->steps);
    return error;
}

static void try_solving(Attempt *attempt, bool exact, double slack) {
    const Mdp *mdp = attempt->mdp;
    Plan *plan = &attempt->plan;
    solve_parts(mdp, 1, &(Accuracy){.horizon = INFINITY, .exact = exact}, plan->value, plan->pair);
    find_ties(attempt, slack);
    plan->error = INFINITY;
    if (!ties_finish(attempt))
        return;
    uint32_t *solved_for = exact ? COPY(plan->pair, mdp->state_count) : NULL;
    choose_quickest(attempt);
    plan->error = bound_error(attempt, solved_for);
    free(solved_for);
}

static bool is_accurate(const Plan *plan, uint32_t count, double error) {
    double scale = largest_value(plan->value, count);
    return error <= fmax(error_allowed(scale), 2 * SOLVER_ERROR * scale);
}

// Sweeps are quick, but can stall on a stiff chain or settle on values that only a loop attains.
// Each later try is exact, and takes fewer pairs for ties.
static void try_until_accurate(Attempt *attempt, size_t first_try) {
    const double slacks[] = {1e-12, 1e-14, 0};
    for (size_t i = first_try; i < COUNT_OF(slacks); i++) {
        try_solving(attempt, i > 0, slacks[i]);
        double scale = largest_value(attempt->plan.value, attempt->mdp->state_count);
        if (attempt->plan.error <= fmax(error_allowed(scale), i ? 2 * SOLVER_ERROR * scale : 0))
            break;
    }
}

// The most that any policy could make, if rewards come only with a chance of ending.
static double find_ceiling(const Mdp *mdp) {
    double ceiling = 0;
    for (uint32_t p = 0; p < mdp->pair_count; p++)
        if (mdp->reward[p] > 0)
            ceiling = MAX(ceiling, mdp->reward[p] / mdp->stop[p]);
    return ceiling;
}

// No policy that finishes is worth more than a U with Q ≤ U for every pair. Looks for one of the
// form min(ceiling, V + gap + c × steps), and returns the most that it is above V, or infinity.
static double bound_other_policies(const Attempt *attempt, double allowed) {
    const Mdp *mdp = attempt->mdp;
    const double *value = attempt->plan.value;
    Mdp unpaid = *mdp;
    unpaid.reward = NEW(double, mdp->pair_count);
    double *advantage = mdp_advantages(mdp, 1, value, 0);
    double *progress = mdp_advantages(&unpaid, 1, attempt->clock, 0);
    double ceiling = find_ceiling(mdp), gap = 0, least_c = 0, most_c = INFINITY;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        if (ceiling - value[s] <= allowed / 100) {
            gap = MAX(gap, ceiling - value[s]);
            continue;
        }
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
            if (progress[p] > 0)
                least_c = MAX(least_c, advantage[p] / progress[p]);
            else if (advantage[p] > 0)
                most_c = -1;
            else if (progress[p] < 0)
                most_c = MIN(most_c, advantage[p] / progress[p]);
    }
    free(unpaid.reward);
    free(advantage);
    free(progress);
    return least_c <= most_c ? gap + least_c * attempt->steps : INFINITY;
}

// A gain too small to show in Q can still add up over a long enough walk. It does show in the same
// problem with the rewards Q - V, whose values are what V lacks. Returns the largest of those, and
// takes up the better policy if that is too much.
static double find_lack(Attempt *attempt) {
    Mdp rest = *attempt->mdp;
    rest.reward = mdp_advantages(&rest, 1, attempt->plan.value, MARGIN);
    Plan lacking = {NEW(double, rest.state_count), COPY(attempt->plan.pair, rest.state_count), 0};
    solve_parts(&rest, 1, &(Accuracy){.horizon = INFINITY, .exact = true}, lacking.value,
                lacking.pair);
    double lack = 0;
    for (uint32_t s = 0; s < rest.state_count; s++)
        lack = fmax(lack, lacking.value[s]);
    if (!is_accurate(&attempt->plan, rest.state_count, lack))
        memcpy(attempt->plan.pair, lacking.pair, rest.state_count * sizeof *lacking.pair);
    plan_free(&lacking);
    free(rest.reward);
    return lack;
}

static bool has_choices(const Mdp *mdp) {
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (mdp->first_pair[s + 1] - mdp->first_pair[s] > 1)
            return true;
    return false;
}

Plan solve_finishing(const Mdp *mdp, const bool *quits) {
    enum { MOST_ROUNDS = 8 };
    Attempt attempt = {mdp,
                       quits,
                       plan_new(mdp->state_count),
                       NEW(double, mdp->pair_count),
                       NEW(bool, mdp->pair_count),
                       NEW(double, mdp->state_count),
                       1};
    Plan *plan = &attempt.plan;
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        try_until_accurate(&attempt, round > 0);
        if (!has_choices(mdp))
            break;
        double allowed = error_allowed(largest_value(plan->value, mdp->state_count));
        double lack = bound_other_policies(&attempt, allowed);
        if (lack > allowed)
            lack = find_lack(&attempt);
        plan->error = fmax(plan->error, lack);
        if (is_accurate(plan, mdp->state_count, lack))
            break;
    }
    free(attempt.q);
    free(attempt.tied);
    free(attempt.clock);
    return attempt.plan;
}
