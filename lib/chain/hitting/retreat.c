#include "chain/hitting/retreat.h"

#include "chain/dense.h"
#include "chain/hitting/stepper.h"

#include <math.h>

// At step k, the steppers hold each node's chance of meeting a fate at step k + 1, of being still
// going at k, and of hitting after k.
struct Retreat {
    const Walk *walk;
    uint32_t begin, end;
    Stepper *meeting[FATES]; // null for a fate that never comes
    Stepper *going, *to_hit;
    Account *accounts;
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

Retreat *retreat_new(const Walk *walk, uint32_t begin, uint32_t end, const double *hit) {
    double *live = find_live(walk), *miss = find_misses(walk, live);
    Retreat retreat = {walk,
                       begin,
                       end,
                       .going = stepper_backward(walk, live),
                       .to_hit = hit ? stepper_backward(walk, hit) : NULL,
                       .accounts = NEW(Account, end - begin)};
    for (int fate = 0; fate < FATES; fate++) {
        const double *at_once = fate == FATE_MISS ? miss : walk->fate[fate];
        if (!is_all_zero(at_once + walk->entries, walk->chain.count - walk->entries))
            retreat.meeting[fate] = stepper_leaving(walk, at_once);
        for (uint32_t entry = begin; entry < end; entry++)
            retreat.accounts[entry - begin].met[fate] = at_once[entry];
    }
    for (uint32_t entry = begin; entry < end; entry++)
        retreat.accounts[entry - begin].just_hit = walk->fate[FATE_HIT][entry];
    free(live);
    free(miss);
    return COPY(&retreat, 1);
}

void retreat_free(Retreat *retreat) {
    for (int fate = 0; fate < FATES; fate++)
        stepper_free(retreat->meeting[fate]);
    stepper_free(retreat->going);
    stepper_free(retreat->to_hit);
    free(retreat->accounts);
    free(retreat);
}

void retreat_step(Retreat *retreat) {
    for (int fate = 0; fate < FATES; fate++) {
        Stepper *meeting = retreat->meeting[fate];
        for (uint32_t entry = retreat->begin; entry < retreat->end; entry++) {
            Account *account = &retreat->accounts[entry - retreat->begin];
            double chance = meeting ? stepper_value(meeting, entry) : 0;
            account->met[fate] += chance;
            account->just_hit = fate == FATE_HIT ? chance : account->just_hit;
        }
        if (meeting)
            stepper_retreat(meeting);
    }
    stepper_retreat(retreat->going);
    if (retreat->to_hit)
        stepper_retreat(retreat->to_hit);
}

Account retreat_account(const Retreat *retreat, uint32_t entry) {
    Account account = retreat->accounts[entry - retreat->begin];
    account.going = stepper_value(retreat->going, entry);
    account.to_hit = retreat->to_hit ? stepper_value(retreat->to_hit, entry) : account.going;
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
