// Lagoudakis and Parr's inverted pendulum on a cart.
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

//       g sin a - c m l a'^2 sin a cos a - c u cos a
// a'' = --------------------------------------------, where c = 1 / (m + M)
//                 4 l / 3 - c m l cos^2 a
static double acceleration(double angle, double speed, double force) {
    double c = 1 / (POLE_MASS + CART_MASS), cml = c * POLE_MASS * LENGTH;
    double sine = sin(angle), cosine = cos(angle);
    return (GRAVITY * sine - cml * speed * speed * sine * cosine - c * force * cosine) /
           (4 * LENGTH / 3 - cml * cosine * cosine);
}

static void swing(double *angle, double *speed, double force) {
    double h = SECONDS / SUBSTEPS;
    double v1 = *speed, a1 = acceleration(*angle, v1, force);
    double v2 = v1 + h / 2 * a1, a2 = acceleration(*angle + h / 2 * v1, v2, force);
    double v3 = v1 + h / 2 * a2, a3 = acceleration(*angle + h / 2 * v2, v3, force);
    double v4 = v1 + h * a3, a4 = acceleration(*angle + h * v3, v4, force);
    *angle += h / 6 * (v1 + 2 * v2 + 2 * v3 + v4);
    *speed += h / 6 * (a1 + 2 * a2 + 2 * a3 + a4);
}

static void step(Lanes *lanes, uint32_t live) {
    while (live) {
        size_t lane = take_lane(&live);
        double angle = lanes->previous[2 * lane], speed = lanes->previous[2 * lane + 1];
        double force = (lanes->action[lane] - 1) * FORCE + within(&lanes->noise[lane], FORCE_NOISE);
        for (int i = 0; i < SUBSTEPS; i++)
            swing(&angle, &speed, force);
        bool fallen = fabs(angle) > HIGH[0];
        lanes->state[2 * lane] = angle;
        lanes->state[2 * lane + 1] = speed;
        lanes->reward[lane] = fallen ? -1 : 0;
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
