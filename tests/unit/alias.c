// An alias table must give each item its share exactly, but for rounding.
#include "agent/alias.h"
#include "base/memory.h"
#include "base/random.h"
#include "check.h"

enum { MOST = 200 };

static void check_shares(const double *weight, uint32_t end) {
    AliasSlot slots[MOST];
    double share[MOST] = {0}, total = 0;
    alias_build(slots, weight, end);
    for (uint32_t i = 0; i < end; i++) {
        CHECK(slots[i].alias < end);
        share[i] += (double)slots[i].threshold * 0x1p-64;
        share[slots[i].alias] += (double)(UINT64_MAX - slots[i].threshold) * 0x1p-64;
        total += weight[i];
    }
    for (uint32_t i = 0; i < end; i++)
        CHECK_CLOSE(share[i] / end, weight[i] / total, weight[i] < 1e-9 ? 1e-4 : 1e-10);
}

int main(void) {
    Random random = random_stream(1, 0);
    for (int round = 0; round < 20000; round++) {
        double weight[MOST] = {0};
        uint32_t end = 1 + random_below(&random, round % 2 ? 6 : MOST);
        for (uint32_t i = 0; i < end; i++) {
            const double choices[] = {0.1, 0, 1e-13, 0.3, 0.001 + random_unit(&random)};
            weight[i] = choices[i == 0 ? 0 : random_below(&random, 1 + round % 5)];
        }
        check_shares(weight, end);
    }
    return 0;
}
