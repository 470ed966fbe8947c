#include "plan/total.h"

#include "plan/finish.h"
#include "plan/parts.h"
#include "plan/reach.h"

// What going on for ever can bring in each state.
typedef struct {
    const Mdp *mdp;
    Reach reach;
    Plan plan;
    bool *idles;  // nothing; the plan holds a pair that keeps to such a loop
    bool *gains;  // more and more; the plan holds the way
    bool *swings; // gains and losses that cancel
} Loops;

enum { WINS = 1, LOSES = 2, GAINS = 4 };

static void find_idle(Loops *loops, const bool *inside) {
    const Mdp *mdp = loops->mdp;
    bool *idle = NEW(bool, mdp->pair_count);
    for (uint32_t p = 0; p < mdp->pair_count; p++)
        idle[p] = inside[p] && mdp->reward[p] == 0;
    Components components = reach_keep_loops(&loops->reach, idle);
    for (uint32_t p = mdp->pair_count; p-- > 0;)
        if (idle[p]) {
            loops->idles[loops->reach.owner[p]] = true;
            loops->plan.pair[loops->reach.owner[p]] = p;
        }
    components_free(&components);
    free(idle);
}

// Where there are both wins and losses, let every state quit for nothing. Then the values are
// unbounded if some loop gains, and otherwise a loop of best pairs is one that breaks even.
static void weigh_mixed(Loops *loops, bool *mixed) {
    const Mdp *mdp = loops->mdp;
    bool *quit = memset(NEW(bool, mdp->state_count), true, mdp->state_count);
    uint32_t *origin;
    Mdp trial = mdp_subset(mdp, mixed, quit, &origin);
    Plan plan = plan_new(mdp->state_count);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        plan.pair[s] = trial.first_pair[s + 1] - 1;
    Accuracy accuracy = {.horizon = INFINITY, .exact = true, .may_gain = true};
    solve_parts(&trial, 1, &accuracy, plan.value, plan.pair);
    Bellman bellman = mdp_bellman(mdp, 1);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        if (plan.value[s] == INFINITY) {
            loops->gains[s] = true;
            loops->plan.pair[s] = origin[plan.pair[s]];
        }
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++) {
            double slack = 1e-10 * (plan.value[s] + fabs(mdp->reward[p]));
            mixed[p] = mixed[p] && backup_pair(&bellman, p, plan.value) >= plan.value[s] - slack;
        }
    }
    Components components = reach_keep_loops(&loops->reach, mixed);
    for (uint32_t p = 0; p < mdp->pair_count; p++)
        loops->swings[loops->reach.owner[p]] |= mixed[p];
    components_free(&components);
    plan_free(&plan);
    mdp_free(&trial);
    free(origin);
    free(quit);
}

static void find_gains(Loops *loops, const bool *inside, const Components *components) {
    const Mdp *mdp = loops->mdp;
    const uint32_t *owner = loops->reach.owner;
    uint8_t *signs = NEW(uint8_t, components->count);
    for (uint32_t p = 0; p < mdp->pair_count; p++)
        if (inside[p] && mdp->reward[p] != 0)
            signs[components->of[owner[p]]] |= mdp->reward[p] > 0 ? WINS : LOSES;
    for (uint32_t p = 0; p < mdp->pair_count; p++) {
        uint32_t state = owner[p];
        uint8_t *sign = &signs[components->of[state]];
        if (!inside[p] || mdp->reward[p] <= 0 || (*sign & LOSES && !mdp_stays_put(mdp, state, p)))
            continue;
        if (!loops->gains[state] || mdp->reward[p] > mdp->reward[loops->plan.pair[state]])
            loops->plan.pair[state] = p;
        loops->gains[state] = true;
        *sign |= GAINS;
    }
    bool *mixed = NEW(bool, mdp->pair_count), any_mixed = false;
    for (uint32_t p = 0; p < mdp->pair_count; p++)
        any_mixed |= mixed[p] = inside[p] && signs[components->of[owner[p]]] == (WINS | LOSES);
    if (any_mixed)
        weigh_mixed(loops, mixed);
    reach_approach(&loops->reach, (Approach){inside, false, loops->gains, loops->plan.pair, NULL});
    free(mixed);
    free(signs);
}

// A state that cannot be sure to finish, idle or gain is worth -inf, or has no value if it might
// also gain or swing. It does what it can to finish.
static void settle_lost(Loops *loops, const bool *offered, const bool *lost) {
    const Mdp *mdp = loops->mdp;
    bool *undefined = NEW(bool, mdp->state_count), *reached = NEW(bool, mdp->state_count);
    bool *usable = NEW(bool, mdp->pair_count);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        undefined[s] = loops->gains[s] || (lost[s] && loops->swings[s]);
        reached[s] = !lost[s];
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
            if (lost[s] && offered[p]) {
                usable[p] = true;
                if (loops->plan.pair[s] == NONE ||
                    mdp->reward[p] > mdp->reward[loops->plan.pair[s]])
                    loops->plan.pair[s] = p;
            }
    }
    reach_approach(&loops->reach, (Approach){.usable = usable, .reached = undefined});
    reach_approach(&loops->reach, (Approach){usable, true, reached, loops->plan.pair, NULL});
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (lost[s])
            loops->plan.value[s] = undefined[s] ? NAN : -INFINITY;
    free(usable);
    free(undefined);
    free(reached);
}

// Gives their values to the states that have no finite one. Returns the pairs that the rest may
// use.
static bool *settle_unbounded(Loops *loops, const bool *offered) {
    const Mdp *mdp = loops->mdp;
    bool *safe = NEW(bool, mdp->state_count), *lost = NEW(bool, mdp->state_count);
    bool *usable = COPY(offered, mdp->pair_count), any_lost = false;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        safe[s] =
            loops->idles[s] || loops->gains[s] || mdp->first_pair[s] == mdp->first_pair[s + 1];
    reach_keep_sure(&loops->reach, safe, usable);
    reach_approach(&loops->reach, (Approach){usable, false, loops->gains, loops->plan.pair, NULL});
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        lost[s] = !safe[s];
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++) {
            lost[s] &= !usable[p];
            usable[p] &= !loops->gains[s] && !mdp_stays_put(mdp, s, p);
        }
        any_lost |= lost[s];
        if (loops->gains[s]) {
            loops->plan.value[s] = INFINITY;
            loops->idles[s] = false;
        }
    }
    if (any_lost)
        settle_lost(loops, offered, lost);
    free(safe);
    free(lost);
    return usable;
}

// Idling for ever is as good as quitting, and with that choice every state can finish.
static void settle_bounded(Loops *loops, const bool *usable) {
    uint32_t *origin;
    Mdp bounded = mdp_subset(loops->mdp, usable, loops->idles, &origin);
    Plan plan = solve_finishing(&bounded, loops->idles);
    for (uint32_t s = 0; s < bounded.state_count; s++) {
        if (plan.pair[s] == NONE)
            continue;
        loops->plan.value[s] = plan.value[s];
        if (origin[plan.pair[s]] != NONE)
            loops->plan.pair[s] = origin[plan.pair[s]];
    }
    loops->plan.error = plan.error;
    plan_free(&plan);
    mdp_free(&bounded);
    free(origin);
}

static Plan solve_with_loops(const Mdp *mdp, const bool *offered, const bool *inside,
                             const Components *components) {
    uint32_t count = mdp->state_count;
    Loops loops = {mdp,
                   reach_new(mdp, NULL),
                   plan_new(count),
                   NEW(bool, count),
                   NEW(bool, count),
                   NEW(bool, count)};
    find_idle(&loops, inside);
    find_gains(&loops, inside, components);
    bool *usable = settle_unbounded(&loops, offered);
    reach_free(&loops.reach);
    settle_bounded(&loops, usable);
    free(usable);
    free(loops.idles);
    free(loops.gains);
    free(loops.swings);
    return loops.plan;
}

Plan solve_total(const Mdp *mdp) {
    bool *offered = NEW(bool, mdp->pair_count), *inside = NEW(bool, mdp->pair_count);
    for (uint32_t p = 0; p < mdp->pair_count; p++) {
        offered[p] = mdp->reward[p] > -INFINITY;
        inside[p] = offered[p] && mdp->stop[p] == 0;
    }
    Reach reach = reach_new(mdp, inside);
    Components components = reach_keep_loops(&reach, inside);
    reach_free(&reach);
    Plan plan = memchr(inside, true, mdp->pair_count)
                    ? solve_with_loops(mdp, offered, inside, &components)
                    : solve_finishing(mdp, NULL);
    components_free(&components);
    free(offered);
    free(inside);
    return plan;
}
