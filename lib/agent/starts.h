// Where episodes begin.
#pragma once

#include "agent/alias.h"
#include "world/simulator.h"

typedef struct {
    size_t count;     // 0 if a simulator chooses for itself
    bool each;        // a trial keeps to one start, and trials take them in turn
    uint32_t *states; // if they have labels
    double *vectors;  // in a simulator: [start * width + i]
    size_t width;
    AliasSlot *slots;
} Starts;

// Applies --from, --start and --each-start.
Starts starts_of(World world, const WorldOptions *options, bool each);
void starts_free(Starts *starts);

// Null leaves the start to the simulator.
static inline const double *starts_vector(const Starts *starts, size_t start) {
    return starts->count ? starts->vectors + start * starts->width : NULL;
}
