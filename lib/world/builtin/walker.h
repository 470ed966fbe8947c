// What the worlds of walls share: a walker in a rectangle, whose action is its move, plus noise.
#pragma once

#include "world/builtin/noise.h"
#include "world/builtin/segments.h"
#include "world/maze.h"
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

// Standard normal numbers for the lanes up to the highest live one.
typedef struct {
    float x[MOST_LANES], y[MOST_LANES];
} Jitter;

void draw_jitter(Lanes *lanes, uint32_t live, Jitter *jitter);

// Puts the lane's walker at a start.
void walker_reset(Lanes *lanes, size_t lane, Point at, uint32_t region);

static inline Point walker_move(const Walker *walker, const Lanes *lanes, const Jitter *jitter,
                                size_t lane) {
    Point action = {lanes->action[2 * lane], lanes->action[2 * lane + 1]};
    return advanced(action, (Point){jitter->x[lane], jitter->y[lane]}, walker->deviation);
}

// Uses the maze up.
Simulator *maze_simulator(Maze maze, Spec spec);
