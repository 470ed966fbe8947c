#include "plan/improve.h"

#include "base/progress.h"
#include "chain/solve/solver.h"
#include "plan/reach.h"

#include <float.h>

typedef struct {
    const Mdp *mdp;
    const Accuracy *accuracy;
    double *value;
    uint32_t *choice;
    uint32_t *previous; // the last choices that were evaluated
    double *gain;       // what each switch since then was worth, relative to the values
    double noise;       // a relative gain up to this is taken for rounding, and the incumbent stays
} Search;

// Steers each state that would never finish towards those that do.
static void make_finishing(const Mdp *mdp, uint32_t *choice) {
    Reach reach = reach_new(mdp, NULL);
    bool *chosen = NEW(bool, mdp->pair_count), *finishes = NEW(bool, mdp->state_count);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        chosen[choice[s]] = true;
    reach_approach(&reach, (Approach){.usable = chosen, .endings = true, .reached = finishes});
    reach_approach(&reach, (Approach){.endings = true, .reached = finishes, .choice = choice});
    free(chosen);
    free(finishes);
    reach_free(&reach);
}

static Chain chain_of_choice(const Mdp *mdp, const uint32_t *choice) {
    Chain chain = chain_new(mdp->state_count, mdp_move_count(mdp));
    uint32_t edges = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        for (uint32_t m = mdp->first_move[choice[s]]; m < mdp->first_move[choice[s] + 1]; m++) {
            chain.next[edges] = mdp->next[m];
            chain.probability[edges++] = mdp->probability[m];
        }
        chain.first[s + 1] = edges;
        chain.exit[s] = mdp->stop[choice[s]];
    }
    return chain;
}

typedef enum { FINISHES, UNDONE, GAINS } Verdict;

// Improving a policy that finishes can close a loop only if the loop pays, or through rounding.
static Verdict judge_loops(Search *search, const Solver *solver) {
    const Components *components = solver_components(solver);
    Verdict verdict = FINISHES;
    for (uint32_t c = 0; c < components->count; c++) {
        if (!solver_is_closed(solver, c))
            continue;
        const uint32_t *members = components->members + components->first[c];
        uint32_t count = components->first[c + 1] - components->first[c];
        bool pays = false;
        for (uint32_t i = 0; i < count; i++)
            pays |= search->accuracy->may_gain && search->gain[members[i]] > 10 * SOLVER_ERROR;
        for (uint32_t i = 0; i < count; i++)
            if (pays)
                search->value[members[i]] = INFINITY;
            else
                search->choice[members[i]] = search->previous[members[i]];
        if (pays)
            return GAINS;
        verdict = UNDONE;
    }
    return verdict;
}

static Verdict evaluate(Search *search) {
    const Mdp *mdp = search->mdp;
    Chain chain = chain_of_choice(mdp, search->choice);
    Solver *solver = solver_new(&chain);
    Verdict verdict = judge_loops(search, solver);
    if (verdict == FINISHES) {
        for (uint32_t s = 0; s < mdp->state_count; s++) {
            search->value[s] = mdp->reward[search->choice[s]];
            search->previous[s] = search->choice[s];
            search->gain[s] = 0;
        }
        solver_values(solver, search->value);
    }
    solver_free(solver);
    chain_free(&chain);
    return verdict;
}

// Switches in place, so that one sweep carries good news a long way. Returns the largest gain.
static double switch_pairs(Search *search, bool backwards) {
    const Mdp *mdp = search->mdp;
    Bellman bellman = mdp_bellman(mdp, 1);
    double largest = 0;
    for (uint32_t i = 0; i < mdp->state_count; i++) {
        uint32_t s = backwards ? mdp->state_count - 1 - i : i;
        double kept = backup_pair(&bellman, search->choice[s], search->value);
        Best best = backup_state(&bellman, s, search->value);
        double scale = fabs(kept) + fabs(mdp->reward[best.pair]) + DBL_MIN / DBL_EPSILON;
        if (best.value - kept > search->noise * scale) {
            largest = fmax(largest, best.value - kept);
            search->gain[s] = fmax(search->gain[s], (best.value - kept) / scale);
            search->choice[s] = best.pair;
            kept = best.value;
        }
        if (kept - search->value[s] > search->noise * scale)
            search->value[s] = kept;
    }
    return largest;
}

void improve_policy(const Mdp *mdp, const Accuracy *accuracy, double *value, uint32_t *choice) {
    enum { SWEEPS = 8 };
    if (mdp->pair_count > mdp->state_count)
        make_finishing(mdp, choice);
    uint32_t count = mdp->state_count;
    Search search = {
        mdp, accuracy, value, choice, COPY(choice, count), NEW(double, count), 4 * DBL_EPSILON};
    double best_sum = -INFINITY;
    for (size_t round = 0;; round++) {
        Verdict verdict = evaluate(&search);
        if (verdict == GAINS)
            break;
        if (verdict == UNDONE)
            continue;
        double sum = 0, scale = 0;
        for (uint32_t s = 0; s < mdp->state_count; s++) {
            sum += value[s];
            scale = fmax(scale, fabs(value[s]));
        }
        // Real improvements raise the values, so switches that do not were rounding.
        if (!(sum > best_sum))
            search.noise *= 4;
        best_sum = fmax(best_sum, sum);
        double gain = switch_pairs(&search, false);
        if (gain <= error_allowed(scale) / (2 * accuracy->horizon))
            break;
        for (size_t i = 1; i < SWEEPS; i++)
            switch_pairs(&search, i % 2);
        progress_report((Progress){"solving", "policies", (double)round, 0, gain});
    }
    free(search.previous);
    free(search.gain);
}
