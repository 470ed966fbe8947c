#include "agent/alias.h"

#include "base/memory.h"
#include "base/parallel.h"

enum { RUNS_PER_PIECE = 4096 };

typedef struct {
    AliasSlot *slots;
    const double *weight;
    const uint32_t *first;
    size_t runs;
} Tables;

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
static void build_run(AliasSlot *slots, const double *weight, uint32_t first, uint32_t end) {
    double mean = 0;
    uint32_t heaviest = first;
    for (uint32_t i = first; i < end; i++) {
        mean += weight[i];
        heaviest = weight[i] > weight[heaviest] ? i : heaviest;
        slots[i] = (AliasSlot){.threshold = UINT64_MAX, .alias = i};
    }
    mean = MIN(mean / (end - first), weight[heaviest]);
    uint32_t heavy = next_heavy(weight, first, end, mean);
    double spare = weight[heavy];
    for (uint32_t light = first; light < end; light++) {
        if (weight[light] >= mean)
            continue;
        fill_slot(&slots[light], weight[light] / mean, heavy);
        spare -= mean - weight[light];
        while (spare < mean) {
            uint32_t donor = next_heavy(weight, heavy + 1, end, mean);
            if (donor == end)
                break;
            fill_slot(&slots[heavy], spare / mean, donor);
            spare = weight[donor] - (mean - spare);
            heavy = donor;
        }
    }
}

static void build_piece(void *context, size_t piece, size_t worker) {
    (void)worker;
    const Tables *tables = context;
    size_t end = MIN((piece + 1) * RUNS_PER_PIECE, tables->runs);
    for (size_t run = piece * RUNS_PER_PIECE; run < end; run++)
        if (tables->first[run] < tables->first[run + 1])
            build_run(tables->slots, tables->weight, tables->first[run], tables->first[run + 1]);
}

void alias_build(AliasSlot *slots, const double *weight, const uint32_t *first, size_t runs) {
    Tables tables = {slots, weight, first, runs};
    parallel_for((runs + RUNS_PER_PIECE - 1) / RUNS_PER_PIECE, build_piece, &tables);
}
