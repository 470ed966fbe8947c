#include "chain/hitting/tail.h"

#include "chain/hitting/stepper.h"

#include <math.h>

enum { STEPS_PER_CHECK = 8, SHARE_OF_WORK = 32, LEAST_WORK = 10000000 };

// An error in a rate tells at most 700 times over, before the chances underflow.
#define MOST_DOUBT 1e-12
#define ROUNDING 2e-14

// No walk forgets its start before it can have hit from anywhere.
static uint32_t steps_to_furthest(const Walk *walk) {
    uint32_t *distance = walk_distances(walk, 1U << FATE_HIT), furthest = 0;
    for (uint32_t node = 0; node < walk->chain.count; node++)
        furthest = distance[node] == NONE ? furthest : MAX(furthest, distance[node]);
    free(distance);
    return furthest;
}

Tail tail_of(const Walk *walk, double work) {
    Tail tail = {.step = INFINITY};
    double steps = (work <= MOST_WORK ? work / SHARE_OF_WORK : TRIAL_WORK) / work_per_step(walk);
    if (work < LEAST_WORK || steps < STEPS_PER_CHECK || steps < 2.0 * steps_to_furthest(walk))
        return tail;
    Retreat *retreat = retreat_new(walk, NULL);
    double step = 0, doubt = INFINITY;
    while (step < steps && doubt > ROUNDING) {
        for (int i = 0; i < STEPS_PER_CHECK; i++, step++)
            retreat_step(retreat);
        double before = doubt;
        doubt = retreat_rates(retreat, tail.rate);
        if (doubt <= MOST_DOUBT && doubt >= before)
            break;
    }
    for (int fate = 0; fate < FATES; fate++)
        tail.leaving += tail.rate[fate];
    // Nearer to 1, the chance of staying would lose digits.
    if (doubt <= MOST_DOUBT && tail.leaving > 0 && tail.leaving < 0.5) {
        tail.step = step;
        tail.accounts = NEW(Account, walk->entries);
        for (uint32_t entry = 0; entry < walk->entries; entry++) {
            Account *account = &tail.accounts[entry];
            *account = retreat_account(retreat, entry);
            account->to_hit = account->going * (tail.rate[FATE_HIT] / tail.leaving);
        }
    }
    retreat_free(retreat);
    return tail;
}

void tail_free(Tail *tail) {
    free(tail->accounts);
}

Account tail_account(const Tail *tail, uint32_t entry, double step) {
    Account account = tail->accounts[entry];
    double fall = (step - tail->step) * log1p(-tail->leaving), left = exp(fall);
    double gone = account.going * -expm1(fall);
    for (int fate = 0; fate < FATES; fate++)
        account.met[fate] += gone * (tail->rate[fate] / tail->leaving);
    account.going *= left;
    account.to_hit *= left;
    account.just_hit = account.going / (1 - tail->leaving) * tail->rate[FATE_HIT];
    return account;
}

double tail_step(const Tail *tail, double log_share) {
    return tail->step + fmax(1, ceil(log_share / log1p(-tail->leaving)));
}
