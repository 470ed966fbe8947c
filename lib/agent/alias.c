#include "agent/alias.h"

#include "base/memory.h"

static uint32_t next_heavy(const double *weight, uint32_t from, uint32_t end, double mean) {
    while (from < end && weight[from] < mean)
        from++;
    return from;
}

static void fill_slot(AliasSlot *slot, double share, uint32_t alias) {
    slot->threshold = share >= 1 ? UINT64_MAX : share > 0 ? (uint64_t)(share * 0x1p64) : 0;
    slot->alias = alias;
}

// One sweep tops up each light item from the current heavy one. A heavy item that has given too
// much is light in its turn. Light items keep their own weight exactly, however small.
void alias_build(AliasSlot *slots, const double *weight, uint32_t count) {
    double mean = 0;
    uint32_t heaviest = 0;
    for (uint32_t i = 0; i < count; i++) {
        mean += weight[i];
        heaviest = weight[i] > weight[heaviest] ? i : heaviest;
        slots[i] = (AliasSlot){.threshold = UINT64_MAX, .alias = i};
    }
    mean = MIN(mean / count, weight[heaviest]);
    uint32_t heavy = next_heavy(weight, 0, count, mean);
    double spare = weight[heavy];
    for (uint32_t light = 0; light < count; light++) {
        if (weight[light] >= mean)
            continue;
        fill_slot(&slots[light], weight[light] / mean, heavy);
        spare -= mean - weight[light];
        while (spare < mean) {
            uint32_t donor = next_heavy(weight, heavy + 1, count, mean);
            if (donor == count)
                break;
            fill_slot(&slots[heavy], spare / mean, donor);
            spare = weight[donor] - (mean - spare);
            heavy = donor;
        }
    }
}
