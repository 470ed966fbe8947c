#include "world/gauge.h"

#include "base/memory.h"
#include "base/random.h"

#include <string.h>

// Changing cells forgets their visits, so their width may be off by this factor.
static const double TOLERATED = 1.5;

struct Gauge {
    size_t width;
    uint64_t states;
    struct {
        double last, travelled;
        double scale; // cells to a unit; 0 until the axis has moved
    } axes[];
};

Gauge *gauge_new(size_t width) {
    Gauge *gauge = allocate(1, sizeof *gauge + width * sizeof *gauge->axes);
    gauge->width = width;
    return gauge;
}

void gauge_reset(Gauge *gauge) {
    gauge->states = 0;
    memset(gauge->axes, 0, gauge->width * sizeof *gauge->axes);
}

bool gauge_observe(Gauge *gauge, const double *state) {
    uint64_t steps = gauge->states++;
    for (size_t i = 0; i < gauge->width; i++) {
        gauge->axes[i].travelled += steps ? fabs(state[i] - gauge->axes[i].last) : 0;
        gauge->axes[i].last = state[i];
    }
    bool changed = false;
    for (size_t i = 0; steps && !(steps & (steps - 1)) && i < gauge->width; i++) {
        double wanted = (double)steps / gauge->axes[i].travelled, *scale = &gauge->axes[i].scale;
        if (isfinite(wanted) && (wanted > *scale * TOLERATED || wanted < *scale / TOLERATED)) {
            *scale = wanted;
            changed = true;
        }
    }
    return changed;
}

uint64_t gauge_cell(const Gauge *gauge) {
    uint64_t hash = 0;
    for (size_t i = 0; i < gauge->width; i++) {
        double cell = floor(gauge->axes[i].last * gauge->axes[i].scale) + 0.0; // not -0
        uint64_t bits;
        memcpy(&bits, &cell, sizeof bits);
        hash = mix_bits(hash + bits + 1);
    }
    return hash;
}
