#include "agent/learning/lookahead.h"

enum {
    FIRST_RADIUS = 4,
    CENTRE = UNKNOWN + 1,
    PATIENCE = 1 << 21, // moves to back up before a likely escape will do for a nearly sure one
};
static const double NEARLY_SURE = 0.99;
static const double SETTLED = 1e-10; // of the largest value

static void swap(double **a, double **b) {
    double *first = *a;
    *a = *b;
    *b = first;
}

// What `pay` for each of that many steps is worth. Under a discount, T steps stand for all time.
static double annuity(const Aim *aim, double pay, uint64_t steps) {
    return aim->gamma < 1 ? pay / (1 - aim->gamma) : pay * (double)(steps + aim->exploring);
}

// Sets the places that take no step of their own. RESTART is worth what the starts are worth now.
static void pin(Lookahead *plan, const Aim *aim, uint64_t steps) {
    const Region *region = &plan->region;
    plan->value[UNKNOWN] = annuity(aim, aim->unknown_pay, steps);
    plan->escape[UNKNOWN] = 1;
    for (uint32_t place = region->inner; place < region->count; place++) {
        plan->value[place] = annuity(aim, aim->worst_pay, steps);
        plan->escape[place] = 0;
    }
    uint32_t restart = region_find(region, RESTART);
    if (restart != UNKNOWN) {
        Bellman bellman = region_bellman(region, 1);
        plan->value[restart] = expected_next(&bellman, region->first_pair[restart], plan->value);
        plan->escape[restart] = expected_next(&bellman, region->first_pair[restart], plan->escape);
    }
}

// V_0. Exploring counts the states that are not absorbing, the first too, so a last step matters.
// Otherwise a plan that may stop short values the steps left over at their most, so that an escape
// which it chooses is one that the whole plan would choose.
static double first_value(const Region *region, const Aim *aim) {
    if (aim->exploring)
        return -1;
    return aim->seeks_escape && region->exits ? annuity(aim, aim->unknown_pay, 0) : 0;
}

static void begin_iteration(Lookahead *plan, const Aim *aim) {
    if (plan->capacity < plan->region.place_capacity) {
        plan->capacity = plan->region.place_capacity;
        RESIZE(plan->pair, plan->capacity);
        RESIZE(plan->value, plan->capacity);
        RESIZE(plan->escape, plan->capacity);
        RESIZE(plan->spare_value, plan->capacity);
        RESIZE(plan->spare_escape, plan->capacity);
    }
    for (uint32_t place = 0; place < plan->region.inner; place++) {
        plan->value[place] = first_value(&plan->region, aim);
        plan->escape[place] = plan->spare_escape[place] = 0;
    }
    pin(plan, aim, 0);
}

// V_t(s) = max over a of r(s,a) + γ Σ P(s'|s,a) V_{t-1}(s'), and E_t(s) = Σ P(s'|s,a) E_{t-1}(s')
static void sweep(Lookahead *plan, const Aim *aim, uint64_t steps) {
    swap(&plan->value, &plan->spare_value);
    swap(&plan->escape, &plan->spare_escape);
    Bellman bellman = region_bellman(&plan->region, aim->gamma);
    double worst = annuity(aim, aim->worst_pay, steps);
    for (uint32_t place = CENTRE; place < plan->region.inner; place++) {
        Best best = backup_state(&bellman, place, plan->spare_value);
        plan->pair[place] = best.pair;
        plan->value[place] = best.pair == NONE ? worst : best.value;
        if (aim->seeks_escape && best.pair != NONE)
            plan->escape[place] = expected_next(&bellman, best.pair, plan->spare_escape);
    }
    pin(plan, aim, steps);
}

// Once a sweep adds the same d to every value, no later one changes a choice, and the k that are
// left add d (γ + ... + γ^k). Returns whether that is so, after adding it.
static bool finish_early(Lookahead *plan, const Aim *aim, uint64_t sweeps_left) {
    const Region *region = &plan->region;
    double low = region->ends ? 0 : INFINITY, high = -low, largest = 0;
    for (uint32_t place = region->exits ? UNKNOWN : CENTRE; place < region->count; place++) {
        double gain = plan->value[place] - plan->spare_value[place];
        low = MIN(low, gain);
        high = MAX(high, gain);
        largest = MAX(largest, fabs(plan->value[place]));
    }
    if (high - low > SETTLED * largest)
        return false;
    double gamma = aim->gamma, left = (double)sweeps_left;
    double weight = gamma < 1 ? gamma * (1 - pow(gamma, left)) / (1 - gamma) : left;
    for (uint32_t place = CENTRE; place < region->count; place++)
        plan->value[place] += weight * (low > 0 ? low : MIN(high, 0));
    return true;
}

// Returns whether the plan holds at the centre after at most that many sweeps.
static bool iterate(Lookahead *plan, const Aim *aim, uint64_t sweeps) {
    bool closed = region_closed(&plan->region);
    begin_iteration(plan, aim);
    plan->enough = -1;
    for (uint64_t steps = 1; steps <= sweeps; steps++) {
        sweep(plan, aim, steps);
        plan->work += plan->region.move_count;
        bool due = steps % 8 == 1 || steps == sweeps;
        if (closed && (steps == sweeps || (due && finish_early(plan, aim, sweeps - steps))))
            return true;
        double escape = plan->escape[CENTRE];
        bool weary = steps > FIRST_RADIUS && steps * plan->region.move_count > PATIENCE;
        if (escape > aim->threshold && (escape >= NEARLY_SURE || weary)) {
            plan->enough = MAX(aim->threshold, 0.9 * escape);
            return true;
        }
    }
    return false;
}

static void grow_layer(Region *region) {
    for (uint32_t end = region->count; region->inner < end;)
        region_grow(region);
}

void lookahead_plan(Lookahead *plan, const Experience *experience, uint32_t state, const Aim *aim,
                    uint64_t version) {
    Region *region = &plan->region;
    bool missed = plan->version == version;
    plan->version = version;
    plan->work = 0;
    region_begin(region, experience, aim->known, aim->exploring);
    region_add(region, state);

    uint64_t layers = 0;
    for (uint64_t radius = FIRST_RADIUS; aim->seeks_escape && radius < aim->horizon; radius *= 2) {
        for (; layers < radius; layers++)
            grow_layer(region);
        if (region_closed(region))
            break;
        if (region->exits && iterate(plan, aim, radius))
            return;
    }
    // If the last plan for this model left the state out, make one that leaves none out.
    for (uint32_t other = RESTART + 1; missed && other < experience->state_count; other++)
        region_add(region, other);
    while (!region_closed(region))
        region_grow(region);
    iterate(plan, aim, aim->horizon);
}

void lookahead_free(Lookahead *plan) {
    region_free(&plan->region);
    free(plan->pair);
    free(plan->value);
    free(plan->escape);
    free(plan->spare_value);
    free(plan->spare_escape);
}
