// Ernst, Geurts and Wehenkel's car, too weak to climb its hill without backing up first.
#include "base/pack.h"
#include "world/simulator.h"

enum { EULER_STEPS = 100, MOST_PACKS = MOST_LANES / PACK };
static const double EULER_SECONDS = 0.001, GRAVITY = 9.81, FORCE = 4;
static const double LOW[] = {-1, -3}, HIGH[] = {1, 3};

static void reset(Lanes *lanes, size_t lane, const double *start) {
    lanes->state[2 * lane] = start ? start[0] : -0.5;
    lanes->state[2 * lane + 1] = start ? start[1] : 0;
}

// H = p^2 + p for p < 0, and p / sqrt(1 + 5 p^2) after.
// v' = (u - g H' - v^2 H' H'') / (1 + H'^2)
INLINED Pack acceleration(Pack p, Pack v, Pack force) {
    Pack stretch = 1 + 5 * p * p;
    Pack inverse = 1 / (stretch * stretch * pack_sqrt(stretch));
    Pack slope = pack_select(p < 0, 2 * p + 1, stretch * inverse);
    Pack bend = pack_select(p < 0, pack_of(2), -15 * p * inverse);
    return (force - GRAVITY * slope - v * v * slope * bend) / (1 + slope * slope);
}

// Packs advance together, since each Euler step has to wait for the one before.
INLINED void drive(Lanes *lanes, size_t packs) {
    Pack p[MOST_PACKS], v[MOST_PACKS], force[MOST_PACKS];
    for (size_t k = 0; k < packs; k++) {
        pack_load_pairs(lanes->previous + 2 * k * PACK, &p[k], &v[k]);
        memcpy(&force[k], lanes->action + k * PACK, sizeof(Pack));
        force[k] = (2 * force[k] - 1) * FORCE;
    }
    for (int i = 0; i < EULER_STEPS; i++) {
        for (size_t k = 0; k < packs; k++) {
            Pack change = acceleration(p[k], v[k], force[k]);
            p[k] += EULER_SECONDS * v[k];
            v[k] += EULER_SECONDS * change;
        }
    }
    for (size_t k = 0; k < packs; k++)
        pack_store_pairs(lanes->state + 2 * k * PACK, p[k], v[k]);
}

WIDEST_REGISTERS static void step(Lanes *lanes, uint32_t live) {
    drive(lanes, lanes_spanned(live, PACK));
    while (live) {
        size_t lane = take_lane(&live);
        double position = lanes->state[2 * lane], speed = lanes->state[2 * lane + 1];
        bool lost = position < LOW[0] || fabs(speed) > HIGH[1], won = position > HIGH[0];
        lanes->reward[lane] = lost ? -1 : won;
        lanes->done |= (uint32_t)(lost || won) << lane;
    }
}

static Simulator *make(Spec spec) {
    Simulator simulator = {
        .name = text_copy(text_of(spec.text)),
        .states = space_of_box("position,speed", LOW, HIGH),
        .actions = space_of_labels("-4,4"),
        .can_end = true,
        .takes_start = true,
        .reset = reset,
        .step = step,
    };
    return COPY(&simulator, 1);
}

const Builtin car_on_hill_world = {
    {"car-on-hill", NULL, "a car that must back up to climb a hill"},
    .simulator = make,
};
