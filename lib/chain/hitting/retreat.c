#include "chain/hitting/retreat.h"

#include "chain/dense.h"
#include "chain/hitting/stepper.h"

#include <math.h>

// At step k, the steppers hold each node's chance of meeting a fate at step k + 1, of being still
// going at k, and of hitting after k.
struct Retreat {
    const Walk *walk;
    bool has_stepped;
    Stepper *meeting[FATES]; // null for a fate that never comes
    Stepper *going, *to_hit;
    double *met[FATES]; // by step k from each node, but for an entry only at step 0
};

// 1 for each node that can lead to more than a miss.
static double *find_live(const Walk *walk) {
    uint32_t *distance = walk_distances(walk, 1U << FATE_HIT | 1U << FATE_UNKNOWN);
    double *live = NEW(double, walk->chain.count);
    for (uint32_t node = 0; node < walk->chain.count; node++)
        live[node] = distance[node] != NONE;
    free(distance);
    return live;
}

// A move to a node that is not live is the miss, and nothing happens after it.
static double *find_misses(const Walk *walk, const double *live) {
    const Chain *chain = &walk->chain;
    double *miss = NEW(double, chain->count);
    for (uint32_t node = 0; node < chain->count; node++) {
        if (live[node] == 0 && node >= walk->entries)
            continue;
        miss[node] = walk->fate[FATE_MISS][node];
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++)
            miss[node] += live[chain->next[edge]] == 0 ? chain->probability[edge] : 0;
    }
    return miss;
}

Retreat *retreat_new(const Walk *walk, const double *hit) {
    double *live = find_live(walk), *miss = find_misses(walk, live);
    Retreat retreat = {walk, .going = stepper_backward(walk, live),
                       .to_hit = hit ? stepper_backward(walk, hit) : NULL};
    for (int fate = 0; fate < FATES; fate++) {
        const double *at_once = fate == FATE_MISS ? miss : walk->fate[fate];
        if (!is_all_zero(at_once + walk->entries, walk->chain.count - walk->entries))
            retreat.meeting[fate] = stepper_leaving(walk, at_once);
        retreat.met[fate] =
            memcpy(NEW(double, walk->chain.count), at_once, walk->entries * sizeof *at_once);
    }
    free(live);
    free(miss);
    return COPY(&retreat, 1);
}

void retreat_free(Retreat *retreat) {
    for (int fate = 0; fate < FATES; fate++) {
        stepper_free(retreat->meeting[fate]);
        free(retreat->met[fate]);
    }
    stepper_free(retreat->going);
    stepper_free(retreat->to_hit);
    free(retreat);
}

void retreat_step(Retreat *retreat) {
    uint32_t first = retreat->walk->entries, count = retreat->walk->chain.count - first;
    for (int fate = 0; fate < FATES; fate++) {
        Stepper *meeting = retreat->meeting[fate];
        if (!meeting)
            continue;
        dense_add_weighted(retreat->met[fate] + first, 1, stepper_values(meeting) + first, count);
        stepper_retreat(meeting);
    }
    stepper_retreat(retreat->going);
    if (retreat->to_hit)
        stepper_retreat(retreat->to_hit);
    retreat->has_stepped = true;
}

Account retreat_account(const Retreat *retreat, uint32_t entry) {
    const Chain *chain = &retreat->walk->chain;
    Account account = {.going = stepper_value(retreat->going, entry)};
    account.to_hit = retreat->to_hit ? stepper_value(retreat->to_hit, entry) : account.going;
    for (int fate = 0; fate < FATES; fate++)
        account.met[fate] =
            retreat->met[fate][entry] + chain_expect(chain, entry, retreat->met[fate]);
    if (!retreat->has_stepped)
        account.just_hit = account.met[FATE_HIT];
    else if (retreat->meeting[FATE_HIT])
        account.just_hit =
            chain_expect(chain, entry, stepper_earlier_values(retreat->meeting[FATE_HIT]));
    return account;
}

// A later walk is a mixture of walks from the nodes, so its rate lies between theirs.
double retreat_rates(const Retreat *retreat, double rate[FATES]) {
    const Walk *walk = retreat->walk;
    const double *going = stepper_values(retreat->going);
    double doubt = 0;
    for (int fate = 0; fate < FATES; fate++) {
        rate[fate] = 0;
        if (!retreat->meeting[fate])
            continue;
        const double *meeting = stepper_values(retreat->meeting[fate]);
        double low = INFINITY, high = 0;
        for (uint32_t node = walk->entries; node < walk->chain.count; node++)
            if (going[node] > 0 && !walk->instant[node]) {
                double own = meeting[node] / going[node];
                low = MIN(low, own);
                high = MAX(high, own);
            }
        rate[fate] = (low + high) / 2;
        if (low != high)
            doubt = low < high ? MAX(doubt, (high - low) / low) : INFINITY;
    }
    return doubt;
}
