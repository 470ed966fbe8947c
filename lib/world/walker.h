// What the worlds of walls share: a walker in a rectangle, whose action is its move, plus noise.
#pragma once

#include "world/maze.h"
#include "world/noise.h"
#include "world/segments.h"
#include "world/simulator.h"

#define WALKER_KEYS "noise=0.001,goal="

typedef struct {
    Point start;
    double deviation; // of the noise along each axis
    uint32_t goal;    // the region where steps pay 1, or NONE
} Walker;

// A simulator that lacks only its world and its functions. It takes `regions` over. Reads the keys
// above into `walker`, whose goal is kept unless the spec names one.
Simulator walker_simulator(Spec spec, Walker *walker, Rectangle bounds, double reach,
                           Labels regions);

_Noreturn void fail_start_on_wall(const Simulator *simulator, Point start);

// The moves of the lanes up to the highest live one.
INLINED void walker_moves(const Walker *walker, Lanes *lanes, uint32_t live, Pack *x, Pack *y) {
    for (size_t group = 0; group < lanes_spanned(live, NOISE_LANES); group++) {
        float noise_x[NOISE_LANES], noise_y[NOISE_LANES];
        draw_normals(lanes->noise + group * NOISE_LANES, noise_x, noise_y);
        for (size_t i = 0; i < NOISE_LANES; i += PACK) {
            size_t lane = group * NOISE_LANES + i;
            Pack across, along;
            pack_load_pairs(lanes->action + 2 * lane, &across, &along);
            x[lane / PACK] = across + walker->deviation * pack_of_floats(noise_x + i);
            y[lane / PACK] = along + walker->deviation * pack_of_floats(noise_y + i);
        }
    }
}

// Uses the maze up.
Simulator *maze_simulator(Maze maze, Spec spec);
