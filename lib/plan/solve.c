#include "plan/solve.h"

#include "base/error.h"
#include "base/parallel.h"
#include "plan/parts.h"
#include "plan/reach.h"
#include "plan/total.h"

#include <float.h>

enum { SLICE_STATES = 2048 };

Plan plan_new(uint32_t states) {
    Plan plan = {NEW(double, states), NEW(uint32_t, states), 0};
    memset(plan.pair, 0xFF, states * sizeof *plan.pair);
    return plan;
}

void plan_free(Plan *plan) {
    free(plan->value);
    free(plan->pair);
}

double largest_value(const double *value, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        if (fabs(value[i]) > largest && isfinite(value[i]))
            largest = fabs(value[i]);
    return largest;
}

// What one backup of the final values shows.
typedef struct {
    double residual; // with an allowance for rounding
    bool ties;
} Finding;

typedef struct {
    const Mdp *mdp;
    double gamma;
    Plan *plan;
    bool *best;    // each pair that is as good as its state's choice
    bool *decided; // each state with only one
    Finding *findings;
} Review;

static void review_slice(void *context, size_t slice, size_t worker) {
    (void)worker;
    Review *review = context;
    const Mdp *mdp = review->mdp;
    const double *value = review->plan->value;
    Finding finding = {0};
    uint32_t end = MIN((slice + 1) * SLICE_STATES, mdp->state_count);
    for (uint32_t s = slice * SLICE_STATES; s < end; s++) {
        Bellman bellman = mdp_bellman(mdp, mdp_discount(mdp, s, review->gamma));
        Best best = backup_state(&bellman, s, value);
        review->plan->pair[s] = best.pair;
        if (best.pair == NONE)
            continue;
        double rounding = DBL_EPSILON * (fabs(best.value) + fabs(mdp->reward[best.pair]));
        double residual = fabs(best.value - value[s]) + rounding;
        finding.residual = isfinite(residual) ? MAX(finding.residual, residual) : INFINITY;
        double least = best.value - 8 * rounding - DBL_MIN / DBL_EPSILON;
        uint32_t count = 0;
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
            count += review->best[p] = p == best.pair || backup_pair(&bellman, p, value) >= least;
        review->decided[s] = count == 1;
        finding.ties |= count > 1;
    }
    review->findings[slice] = finding;
}

// Among equals, head for the end of the episode; failing that, for states where the choice matters.
static void break_ties(const Review *review) {
    const Mdp *mdp = review->mdp;
    Reach reach = reach_new(mdp, review->best);
    bool *reached = NEW(bool, mdp->state_count);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        reached[s] = review->plan->pair[s] == NONE;
    Approach approach = {review->best, true, reached, review->plan->pair, NULL};
    reach_approach(&reach, approach);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        reached[s] |= review->decided[s];
    reach_approach(&reach, approach);
    free(reached);
    reach_free(&reach);
}

// Makes the final choices, and returns the residual.
static double review_plan(const Mdp *mdp, double gamma, Plan *plan) {
    size_t slices = (mdp->state_count + SLICE_STATES - 1) / SLICE_STATES;
    Review review = {mdp,
                     gamma,
                     plan,
                     NEW(bool, mdp->pair_count),
                     NEW(bool, mdp->state_count),
                     NEW(Finding, slices)};
    parallel_for(slices, review_slice, &review);
    Finding all = {0};
    for (size_t i = 0; i < slices; i++)
        all = (Finding){fmax(all.residual, review.findings[i].residual),
                        all.ties || review.findings[i].ties};
    if (isinf(all.residual))
        fail("the values are too large for double precision: scale the rewards down");
    if (all.ties)
        break_ties(&review);
    free(review.best);
    free(review.decided);
    free(review.findings);
    return all.residual;
}

// ‖V - V*‖ ≤ ‖TV - V‖ / (1 - γ)
static Plan solve_discounted(const Mdp *mdp, double gamma) {
    Plan plan = plan_new(mdp->state_count);
    Accuracy accuracy = {.horizon = (mdp->relay_count ? 2 : 1) / (1 - gamma)};
    if (!iterate_mixing(mdp, gamma, &accuracy, plan.value, plan.pair))
        solve_parts(mdp, gamma, &accuracy, plan.value, plan.pair);
    plan.error = review_plan(mdp, gamma, &plan) * accuracy.horizon;
    return plan;
}

// When values are large and γ is near 1, their own rounding spoils that bound. What they still lack
// is the value of the same problem with the rewards Q - V, which are small.
static void refine(const Mdp *mdp, double gamma, Plan *plan) {
    const double *value = plan->value;
    Mdp rest = *mdp;
    rest.reward = mdp_advantages(mdp, gamma, value, 0);
    Plan lacking = solve_discounted(&rest, gamma);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        plan->value[s] += lacking.value[s];
    review_plan(mdp, gamma, plan);
    plan->error = lacking.error + 2 * DBL_EPSILON * largest_value(value, mdp->state_count);
    plan_free(&lacking);
    free(rest.reward);
}

Plan plan_solve(const Mdp *mdp, double gamma) {
    if (gamma == 1)
        return solve_total(mdp);
    Plan plan = solve_discounted(mdp, gamma);
    if (plan.error > error_allowed(largest_value(plan.value, mdp->state_count)))
        refine(mdp, gamma, &plan);
    return plan;
}
