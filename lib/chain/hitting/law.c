// Moments are taken of the delay X = T - D, where D is the fewest steps that a hit can take, so a
// time that is nearly fixed loses no digits. A move from i to j adds e = 1 + D(j) - D(i) >= 0:
//     h = P(hit)         h(i) = sum p h(j)
//     a = E[X; hit]      a(i) = sum p (e h(j) + a(j))
//     s = E[X^2; hit]    s(i) = sum p (e^2 h(j) + 2 e a(j) + s(j))
// The sums include the hit itself, where D = a = s = 0 and h = 1.
#include "chain/hitting/law.h"

#include "base/number.h"
#include "base/parallel.h"
#include "chain/dense.h"
#include "chain/solve/classes.h"

#include <stdio.h>

enum { LOOK_AHEAD = 32, STRETCH = 16384 };

typedef struct {
    const Walk *walk;
    Solver *solver;
    uint8_t *fates;   // for each component, a bit for each fate that it can lead to
    uint32_t *fewest; // D
    Wide *hit;        // null if it is 1 everywhere
    Wide *delay;      // a
} Analysis;

static unsigned fates_from(const Analysis *analysis, uint32_t node) {
    return analysis->fates[solver_components(analysis->solver)->of[node]];
}

static bool hits_for_certain(const Analysis *analysis, uint32_t node) {
    return fates_from(analysis, node) == 1U << FATE_HIT;
}

static Wide hit_from(const Analysis *analysis, uint32_t node) {
    return analysis->hit ? analysis->hit[node] : wide_of(1);
}

// Staying in a closed class for ever is a miss.
static void find_possible(Analysis *analysis, Outlook *outlooks) {
    const Walk *walk = analysis->walk;
    const Chain *chain = &walk->chain;
    const Components *components = solver_components(analysis->solver);
    uint8_t *fates = analysis->fates = NEW(uint8_t, components->count);
    double *latest = NEW(double, components->count);
    for (uint32_t at = 0; at < chain->count; at++) {
        uint32_t node = components->members[at], own = components->of[node];
        fates[own] |= solver_is_closed(analysis->solver, own) << FATE_MISS;
        for (int fate = 0; chain->exit[node] > 0 && fate < FATES; fate++)
            fates[own] |= (walk->fate[fate][node] > 0) << fate;
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++) {
            uint32_t other = components->of[chain->next[edge]];
            fates[own] |= fates[other];
            if (other == own)
                latest[own] = INFINITY;
            else if (fates[other] & 1U << FATE_HIT)
                latest[own] = MAX(latest[own], latest[other]);
        }
        latest[own] += !walk->instant[node];
        if (node < walk->entries)
            outlooks[node] = (Outlook){.can_miss = fates[own] & 1U << FATE_MISS,
                                       .can_be_unknown = fates[own] & 1U << FATE_UNKNOWN,
                                       .latest = latest[own]};
    }
    free(latest);
}

// A restart node breaks the rule that each edge is a step, and then D is left at 0.
static uint32_t *fewest_steps(const Walk *walk) {
    uint32_t count = walk->chain.count;
    if (memchr(walk->instant + walk->entries, true, count - walk->entries))
        return NEW(uint32_t, count);
    uint32_t *fewest = walk_distances(walk, 1U << FATE_HIT);
    for (uint32_t node = 0; node < count; node++)
        fewest[node] = fewest[node] == NONE ? 0 : fewest[node] + !walk->instant[node];
    return fewest;
}

// What one visit to a node adds to a sum.
typedef Wide Term(const Analysis *analysis, uint32_t node);

typedef struct {
    const Analysis *analysis;
    Term *term;
    Wide *sum;
} Summing;

static void find_terms(void *context, size_t stretch, size_t worker) {
    (void)worker;
    const Summing *job = context;
    size_t end = MIN((stretch + 1) * STRETCH, job->analysis->walk->chain.count);
    for (size_t node = stretch * STRETCH; node < end; node++)
        job->sum[node] = job->term(job->analysis, node);
}

// The expected sum of the terms over the walk from each node.
static Wide *sum_over_walk(const Analysis *analysis, Term *term) {
    size_t count = analysis->walk->chain.count;
    Summing job = {analysis, term, NEW(Wide, count)};
    parallel_for((count + STRETCH - 1) / STRETCH, find_terms, &job);
    solver_values_wide(analysis->solver, job.sum);
    return job.sum;
}

static Wide hit_at_once(const Analysis *analysis, uint32_t node) {
    return wide_of(analysis->walk->fate[FATE_HIT][node]);
}

static Wide unknown_at_once(const Analysis *analysis, uint32_t node) {
    return wide_of(analysis->walk->fate[FATE_UNKNOWN][node]);
}

static void find_chances(Analysis *analysis, Outlook *outlooks) {
    const Walk *walk = analysis->walk;
    unsigned fates = 0;
    for (uint32_t entry = 0; entry < walk->entries; entry++)
        fates |= fates_from(analysis, entry);
    if (fates != 1U << FATE_HIT) {
        analysis->hit = sum_over_walk(analysis, hit_at_once);
        for (uint32_t node = 0; node < walk->chain.count; node++)
            if (hits_for_certain(analysis, node))
                analysis->hit[node] = wide_of(1);
    }
    Wide *unknown = fates & 1U << FATE_UNKNOWN ? sum_over_walk(analysis, unknown_at_once) : NULL;
    for (uint32_t entry = 0; entry < walk->entries; entry++) {
        outlooks[entry].hit = hit_from(analysis, entry);
        outlooks[entry].unknown = unknown ? unknown[entry] : wide_of(0);
    }
    free(unknown);
}

// The term for a, or once that is known for s.
static Wide moment_of_step(const Analysis *analysis, uint32_t node) {
    const Walk *walk = analysis->walk;
    const Chain *chain = &walk->chain;
    const Wide *delay = analysis->delay;
    uint32_t edges = chain->first[chain->count];
    double lost = (double)!walk->instant[node] - analysis->fewest[node];
    Wide sum = wide_of(walk->fate[FATE_HIT][node] * lost); // here e is 0 or 1
    for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++) {
        uint32_t next = chain->next[edge];
        uint32_t ahead = chain->next[MIN(edge + LOOK_AHEAD, edges - 1)];
        __builtin_prefetch(&analysis->fewest[ahead]);
        if (delay)
            __builtin_prefetch(&delay[ahead]);
        double e = lost + analysis->fewest[next];
        Wide term = hit_from(analysis, next);
        if (delay)
            term = wide_add_weighted(wide_add(delay[next], delay[next]), e, term);
        sum = wide_add_weighted(sum, chain->probability[edge] * e, term);
    }
    return sum;
}

// E[T] from `node` less that from `base`, where NONE is the hit. A difference that rounding could
// explain adds nothing to the variance that counts, but its error could, so it is dropped.
static Wide mean_beyond(const Analysis *analysis, uint32_t node, uint32_t base) {
    Wide from_base = analysis->delay[base],
         delay = node == NONE ? wide_of(0) : analysis->delay[node];
    double steps = (node == NONE ? 0.0 : analysis->fewest[node]) - analysis->fewest[base];
    Wide difference = wide_add(wide_subtract(delay, from_base), wide_of(steps));
    bool lost = wide_less(wide_abs(difference), wide_multiply(wide_of(1e-14), from_base));
    return lost ? wide_of(0) : difference;
}

// The variance of E[T] over where a node leads, measured from the likeliest place. By the law of
// total variance these sum to that of T, for where s - a^2 would cancel.
static Wide spread_of_step(const Analysis *analysis, uint32_t node) {
    const Chain *chain = &analysis->walk->chain;
    uint32_t begin = chain->first[node], end = chain->first[node + 1], likeliest = begin;
    if (begin == end || !hits_for_certain(analysis, node))
        return wide_of(0);
    for (uint32_t edge = begin; edge < end; edge++)
        likeliest = chain->probability[edge] > chain->probability[likeliest] ? edge : likeliest;
    Wide centre = {0}, spread = {0};
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t edge = begin; edge <= end; edge++) {
            double probability = edge < end ? chain->probability[edge] : chain->exit[node];
            Wide beyond = mean_beyond(analysis, edge < end ? chain->next[edge] : NONE,
                                      chain->next[likeliest]);
            Wide off = wide_subtract(beyond, centre);
            if (pass == 0)
                centre = wide_add_weighted(centre, probability, beyond);
            else
                spread = wide_add_weighted(spread, probability, wide_multiply(off, off));
        }
    return spread;
}

static void find_moments(Analysis *analysis, Outlook *outlooks) {
    analysis->delay = sum_over_walk(analysis, moment_of_step);
    Wide *square = sum_over_walk(analysis, moment_of_step), *summed = NULL;
    for (uint32_t entry = 0; entry < analysis->walk->entries; entry++) {
        Outlook *outlook = &outlooks[entry];
        Wide delay = wide_divide(analysis->delay[entry], outlook->hit);
        outlook->mean = wide_add(delay, wide_of(analysis->fewest[entry]));
        outlook->variance =
            wide_subtract(wide_divide(square[entry], outlook->hit), wide_multiply(delay, delay));
        if (is_certain(outlook) &&
            wide_less(outlook->variance, wide_multiply(wide_of(0.02), square[entry]))) {
            summed = summed ? summed : sum_over_walk(analysis, spread_of_step);
            outlook->variance = summed[entry];
        }
    }
    free(square);
    free(summed);
}

// A closed class that both pays and costs earns without bound as its long-run rate says.
static void settle_mixed_classes(const Analysis *analysis, Wide *reward) {
    const Components *components = solver_components(analysis->solver);
    Wide *share = NULL;
    for (uint32_t component = 0; component < components->count; component++) {
        const uint32_t *begin = components->members + components->first[component];
        const uint32_t *end = components->members + components->first[component + 1];
        bool pays = false, costs = false;
        if (solver_is_closed(analysis->solver, component))
            for (const uint32_t *node = begin; node < end; node++)
                pays |= reward[*node].digits > 0, costs |= reward[*node].digits < 0;
        if (!pays || !costs)
            continue;
        share = share ? share : class_distributions(&analysis->walk->chain, analysis->solver);
        Wide rate = {0}, size = {0};
        for (const uint32_t *node = begin; node < end; node++) {
            rate = wide_add(rate, wide_multiply(share[*node], reward[*node]));
            size = wide_add(size, wide_multiply(share[*node], wide_abs(reward[*node])));
        }
        if (fabs(narrow(wide_divide(rate, size))) > SOLVER_ERROR)
            for (const uint32_t *node = begin; node < end; node++)
                reward[*node] = rate;
    }
    free(share);
}

static void find_rewards(const Analysis *analysis, Outlook *outlooks) {
    const Walk *walk = analysis->walk;
    if (is_all_zero(walk->reward, walk->chain.count))
        return;
    Wide *reward = NEW(Wide, walk->chain.count);
    for (uint32_t node = 0; node < walk->chain.count; node++)
        reward[node] = wide_of(walk->reward[node]);
    settle_mixed_classes(analysis, reward);
    solver_values_wide(analysis->solver, reward);
    for (uint32_t entry = 0; entry < walk->entries; entry++)
        outlooks[entry].reward = reward[entry];
    free(reward);
}

// The chance of leaving a chain that also ends at the first step that the policy does not choose.
static void find_uncovered(const Walk *walk, Outlook *outlooks) {
    const Chain *whole = &walk->chain;
    if (is_all_zero(walk->uncovered, whole->count))
        return;
    Chain chain = chain_new(whole->count, whole->first[whole->count]);
    for (uint32_t node = 0, size = 0; node < whole->count; chain.first[++node] = size) {
        double kept = 1 - walk->uncovered[node];
        chain.exit[node] = walk->uncovered[node] + kept * whole->exit[node];
        for (uint32_t edge = whole->first[node]; kept > 0 && edge < whole->first[node + 1];
             edge++) {
            chain.next[size] = whole->next[edge];
            chain.probability[size++] = kept * whole->probability[edge];
        }
    }
    double *chance = COPY(walk->uncovered, whole->count);
    Solver *solver = solver_new(&chain);
    solver_values(solver, chance);
    for (uint32_t entry = 0; entry < walk->entries; entry++)
        outlooks[entry].uncovered = MIN(chance[entry], 1);
    solver_free(solver);
    chain_free(&chain);
    free(chance);
}

static void search_graph(void *context, size_t index, size_t worker) {
    (void)worker;
    Analysis *analysis = context;
    if (index == 0)
        analysis->solver = solver_new(&analysis->walk->chain);
    else
        analysis->fewest = fewest_steps(analysis->walk);
}

Law law_of(const Walk *walk, bool with_reward_and_uncovered) {
    Law law = {NEW(Outlook, walk->entries), NEW(double, walk->chain.count)};
    Analysis analysis = {.walk = walk};
    parallel_for(2, search_graph, &analysis);
    find_possible(&analysis, law.from);
    find_chances(&analysis, law.from);
    find_moments(&analysis, law.from);
    free(analysis.delay);
    free(analysis.fewest);
    if (with_reward_and_uncovered)
        find_rewards(&analysis, law.from);
    solver_free(analysis.solver);
    if (with_reward_and_uncovered)
        find_uncovered(walk, law.from);
    for (uint32_t node = 0; node < walk->chain.count; node++)
        law.hit[node] = narrow(hit_from(&analysis, node));
    free(analysis.hit);
    free(analysis.fates);
    return law;
}

void law_free(Law *law) {
    free(law->from);
    free(law->hit);
}

// An exponential tail, whose scale is long if a rare delay makes the variance. Chebyshev caps it.
double steps_until(const Outlook *outlook, double share) {
    double mean = narrow(outlook->mean), sd = narrow(wide_sqrt(wide_abs(outlook->variance)));
    if (!(share < 1) || !(mean > 0))
        return 0;
    double scale = fmax(sd, sd / mean * sd / 2);
    return fmin(outlook->latest, mean + fmin(-log(share) * scale, sd * sqrt((1 - share) / share)));
}

// Exact powers of ten give the nearest double to the rounded decimal, far faster than printf.
static double round_to_14_digits(double number) {
    int places = 13 - (int)floor(log10(fabs(number)));
    if (abs(places) > 22) {
        char text[NUMBER_ROOM];
        snprintf(text, sizeof text, "%.13e", number);
        return strtod(text, NULL);
    }
    double power = pow(10, abs(places));
    return places < 0 ? round(number / power) * power : round(number * power) / power;
}

char *format_result(Wide value, char *out) {
    double number = narrow(value);
    int64_t power = 0;
    if (value.digits != 0 && isfinite(value.digits)) {
        if (fabs(number) < 1e-307 || fabs(number) > 1e308)
            number = wide_decimal(value, &power);
        number = round_to_14_digits(number);
    }
    size_t length = format_number(number, out);
    out[length] = '\0';
    if (power)
        snprintf(out + length, NUMBER_ROOM - length, "e%lld", (long long)power);
    return out;
}
