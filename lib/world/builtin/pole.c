// Lagoudakis and Parr's inverted pendulum on a cart.
#include "base/pack.h"
#include "world/simulator.h"

static const double GRAVITY = 9.8, POLE_MASS = 2, CART_MASS = 8, LENGTH = 0.5;
static const double FORCE = 50, FORCE_NOISE = 10, START_SPREAD = 0.1, SECONDS = 0.1;

// No pole that starts near upright turns faster before it has fallen.
static const double LOW[] = {-M_PI_2, -8}, HIGH[] = {M_PI_2, 8};

// Fourth-order Runge-Kutta steps to a time step, which keep its error below 1e-3.
enum { SUBSTEPS = 2 };

static double within(Random *random, double spread) {
    return spread * (2 * random_unit(random) - 1);
}

static void reset(Lanes *lanes, size_t lane, const double *start) {
    for (size_t i = 0; i < 2; i++)
        lanes->state[2 * lane + i] = start ? start[i] : within(&lanes->noise[lane], START_SPREAD);
}

// 1 - z / (n (n + 1)) (1 - z / ((n + 2) (n + 3)) (...)): Taylor's series of cos a for n = 1, and of
// sin a / a for n = 2, where z = a^2. Within the bounds they are good to 1e-12, and unlike the C
// library's functions they round alike on every processor.
INLINED Pack taylor(Pack z, int n) {
    double terms[9] = {1};
#pragma GCC unroll 8
    for (int k = 1; k < 9; k++, n += 2)
        terms[k] = -terms[k - 1] / (n * (n + 1));
    Pack z2 = z * z, z4 = z2 * z2;
    return ((terms[0] + terms[1] * z) + z2 * (terms[2] + terms[3] * z)) +
           z4 * (((terms[4] + terms[5] * z) + z2 * (terms[6] + terms[7] * z)) + z4 * terms[8]);
}

//       g sin a - c m l a'^2 sin a cos a - c u cos a
// a'' = --------------------------------------------, where c = 1 / (m + M)
//                 4 l / 3 - c m l cos^2 a
INLINED Pack acceleration(Pack angle, Pack speed, Pack force) {
    double c = 1 / (POLE_MASS + CART_MASS), cml = c * POLE_MASS * LENGTH;
    Pack sine = angle * taylor(angle * angle, 2), cosine = taylor(angle * angle, 1);
    return (GRAVITY * sine - cml * speed * speed * sine * cosine - c * force * cosine) /
           (4 * LENGTH / 3 - cml * cosine * cosine);
}

INLINED void swing(Pack *angle, Pack *speed, Pack force) {
    double h = SECONDS / SUBSTEPS;
    Pack v1 = *speed, a1 = acceleration(*angle, v1, force);
    Pack v2 = v1 + h / 2 * a1, a2 = acceleration(*angle + h / 2 * v1, v2, force);
    Pack v3 = v1 + h / 2 * a2, a3 = acceleration(*angle + h / 2 * v2, v3, force);
    Pack v4 = v1 + h * a3, a4 = acceleration(*angle + h * v3, v4, force);
    *angle += h / 6 * (v1 + 2 * v2 + 2 * v3 + v4);
    *speed += h / 6 * (a1 + 2 * a2 + 2 * a3 + a4);
}

WIDEST_REGISTERS static void step(Lanes *lanes, uint32_t live) {
    size_t packs = lanes_spanned(live, PACK);
    Pack angle[MOST_LANES / PACK], speed[MOST_LANES / PACK], force[MOST_LANES / PACK];
    for (size_t k = 0; k < packs; k++) {
        pack_load_pairs(lanes->previous + 2 * k * PACK, &angle[k], &speed[k]);
        for (size_t i = 0, lane = k * PACK; i < PACK; i++, lane++)
            force[k][i] =
                (lanes->action[lane] - 1) * FORCE + within(&lanes->noise[lane], FORCE_NOISE);
    }
    for (int i = 0; i < SUBSTEPS; i++)
        for (size_t k = 0; k < packs; k++)
            swing(&angle[k], &speed[k], force[k]);
    for (size_t k = 0; k < packs; k++)
        pack_store_pairs(lanes->state + 2 * k * PACK, angle[k], speed[k]);
    while (live) {
        size_t lane = take_lane(&live);
        bool fallen = fabs(lanes->state[2 * lane]) > HIGH[0];
        lanes->reward[lane] = -fallen;
        lanes->done |= (uint32_t)fallen << lane;
    }
}

static Simulator *make(Spec spec) {
    Simulator simulator = {
        .name = text_copy(text_of(spec.text)),
        .states = space_of_box("angle,speed", LOW, HIGH),
        .actions = space_of_labels("-50,0,50"),
        .can_end = true,
        .takes_start = true,
        .reset = reset,
        .step = step,
    };
    return COPY(&simulator, 1);
}

const Builtin pole_world = {
    {"pole", NULL, "a pendulum to balance on a cart"},
    .simulator = make,
};
