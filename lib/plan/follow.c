#include "plan/follow.h"

#include "chain/solve/solver.h"

double value_from(const double *start, const double *value, uint32_t count) {
    double sum = 0;
    for (uint32_t s = 0; s < count; s++)
        sum += start[s] > 0 ? start[s] * value[s] : 0;
    return sum;
}

// What is left once the rule has chosen: at most one pair in each state. Where there is a `risk`,
// it is the reward and ends the walk.
static Mdp mdp_under(const Mdp *mdp, const Rule *rule, size_t layer, const double *risk) {
    Mdp chain = mdp_new(mdp->state_count, mdp->state_count, mdp_move_count(mdp));
    uint32_t *slot = NEW(uint32_t, mdp->state_count);
    double *weight = NEW(double, mdp->pair_count);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        double lost = risk ? risk[s] : 0;
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
            weight[p - mdp->first_pair[s]] = (1 - lost) * rule_weight(rule, layer, s, p);
        if (mdp->first_pair[s] < mdp->first_pair[s + 1]) {
            Mixture mixture = mdp_add_mixture(&chain, mdp, s, weight, slot);
            mdp_end_pair(&chain, risk ? lost : mixture.reward, mixture.stop + lost);
        }
        mdp_end_state(&chain);
    }
    chain.relay_count = mdp->relay_count;
    free(weight);
    free(slot);
    return chain;
}

// A rule, and perhaps risks in place of the rewards.
typedef struct {
    const Mdp *mdp;
    const Rule *rule;
    size_t layers;
    const double *risk;
    size_t risk_layers;
} Walk;

static Mdp walk_layer(const Walk *walk, size_t layer) {
    const double *risk = walk->risk;
    if (risk)
        risk += MIN(layer, walk->risk_layers - 1) * walk->mdp->state_count;
    return mdp_under(walk->mdp, walk->rule, layer, risk);
}

static Schedule walk_values(const Walk *walk, Span span) {
    const Mdp *mdp = walk->mdp;
    uint64_t steps = span.steps ? span.steps : walk->layers - 1;
    Schedule schedule =
        schedule_new(mdp, span.steps ? span : (Span){span.gamma, walk->layers, true});
    size_t layer = MIN(walk->layers - 1, span.steps - 1);
    Mdp chain = walk_layer(walk, layer);
    if (span.steps == 0) {
        Plan plan = plan_solve(&chain, span.gamma);
        memcpy(schedule_values(&schedule, steps), plan.value, mdp->state_count * sizeof(double));
        schedule.limited = false;
        schedule.error = plan.error;
        plan_free(&plan);
    }
    double scale = 0;
    for (uint64_t step = steps; step-- > 0;) {
        if (step < layer) {
            mdp_free(&chain);
            chain = walk_layer(walk, layer = step);
        }
        double *value = schedule_make_room(&schedule, step);
        Bellman bellman = mdp_bellman(&chain, span.gamma);
        for (uint32_t s = 0; s < mdp_first_relay(mdp); s++) {
            uint32_t pair = chain.first_pair[s];
            if (pair < chain.first_pair[s + 1])
                value[s] = backup_pair(&bellman, pair, value + mdp->state_count);
        }
        settle_relays(&chain, value);
        scale = fmax(scale, largest_value(value, mdp->state_count));
    }
    schedule.error += rounding_over(steps, span.gamma, scale);
    mdp_free(&chain);
    return schedule;
}

Schedule follow_values(const Mdp *mdp, const Rule *rule, Span span) {
    return walk_values(&(Walk){mdp, rule, rule->layers, NULL, 0}, span);
}

double *follow_risk(const Mdp *mdp, const Rule *rule, uint64_t steps, const double *risk,
                    size_t risk_layers) {
    double *chance = NEW(double, mdp->state_count);
    if (largest_value(risk, risk_layers * mdp->state_count) == 0)
        return chance;
    Walk walk = {mdp, rule, MAX(rule->layers, risk_layers), risk, risk_layers};
    Schedule schedule = walk_values(&walk, (Span){1, steps, false});
    for (uint32_t s = 0; s < mdp->state_count; s++)
        chance[s] = fmin(fmax(schedule.value[s], 0), 1);
    schedule_free(&schedule);
    return chance;
}

// Moves the mass of the states from `begin` up to `end` one step on, and adds it to `after`.
static void push_mass(const Mdp *chain, double gamma, uint32_t begin, uint32_t end,
                      const double *mass, double *after) {
    for (uint32_t s = begin; s < end; s++)
        for (uint32_t p = chain->first_pair[s]; p < chain->first_pair[s + 1]; p++)
            for (uint32_t m = chain->first_move[p]; m < chain->first_move[p + 1]; m++)
                after[chain->next[m]] += gamma * mass[s] * chain->probability[m];
}

struct Visits {
    const Mdp *mdp;
    const Rule *rule;
    Span span;
    Chain lasting; // without a limit: the last layer, discounted
    Solver *solver;
};

static Chain discounted_chain(const Mdp *mdp, double gamma) {
    Chain chain = chain_new(mdp->state_count, mdp_move_count(mdp));
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        double discount = fmax(mdp_discount(mdp, s, gamma), 1e-100); // edges must stay above 0
        chain.first[s + 1] = mdp->first_move[mdp->first_pair[s + 1]];
        chain.exit[s] = 1;
        for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
            chain.exit[s] = (1 - discount) + discount * mdp->stop[p];
        for (uint32_t m = chain.first[s]; m < chain.first[s + 1]; m++) {
            chain.next[m] = mdp->next[m];
            chain.probability[m] = discount * mdp->probability[m];
        }
    }
    return chain;
}

Visits *visits_open(const Mdp *mdp, const Rule *rule, Span span) {
    Visits *visits = NEW(Visits, 1);
    *visits = (Visits){mdp, rule, .span = span};
    if (span.steps == 0) {
        Mdp last = mdp_under(mdp, rule, rule->layers - 1, NULL);
        visits->lasting = discounted_chain(&last, span.gamma);
        visits->solver = solver_new(&visits->lasting);
        mdp_free(&last);
    }
    return visits;
}

void visits_close(Visits *visits) {
    solver_free(visits->solver);
    chain_free(&visits->lasting);
    free(visits);
}

void visits_from(Visits *visits, const double *start,
                 void (*visit)(void *context, size_t layer, const double *mass), void *context) {
    const Rule *rule = visits->rule;
    uint32_t count = visits->mdp->state_count, first_relay = mdp_first_relay(visits->mdp);
    double *mass = NEW(double, count), *after = NEW(double, count);
    memcpy(mass, start, rule->state_count * sizeof *mass);
    Mdp chain = {0};
    uint64_t last_layer = rule->layers - 1,
             steps = visits->solver ? last_layer : visits->span.steps;
    for (uint64_t step = 0; step < steps; step++) {
        if (step <= last_layer) {
            mdp_free(&chain);
            chain = mdp_under(visits->mdp, rule, step, NULL);
        }
        memset(after, 0, count * sizeof *after);
        push_mass(&chain, visits->span.gamma, 0, first_relay, mass, after);
        push_mass(&chain, 1, first_relay, count, after, after);
        visit(context, step, mass);
        memcpy(mass, after, first_relay * sizeof *mass);
    }
    if (visits->solver) {
        solver_occupancy(visits->solver, mass);
        visit(context, steps, mass);
    }
    mdp_free(&chain);
    free(mass);
    free(after);
}
