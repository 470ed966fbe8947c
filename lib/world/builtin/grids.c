// The built-in worlds that are mazes.
#include "world/maze.h"
#include "world/world.h"

static uint32_t size_of(Spec spec) {
    return (uint32_t)spec_count(spec, "size", 2, MOST_MAZE_SIDE);
}

static Model *walk_in(Maze maze, Spec spec) {
    return maze_model(maze, spec_number(spec, "slip", 0, 1), spec.text);
}

static Model *make_gridworld(Spec spec) {
    return walk_in(maze_of_thesis(), spec);
}

static Model *make_grid(Spec spec) {
    return walk_in(maze_without_walls(size_of(spec)), spec);
}

static Model *make_maze(Spec spec) {
    return walk_in(maze_carved(size_of(spec), spec_count(spec, "seed", 0, UINT64_MAX)), spec);
}

const Builtin gridworld_world = {{"gridworld", "slip=0.2", "Walker's 5x5 maze, from 23 to 3"},
                                 .model = make_gridworld};
const Builtin grid_world = {{"grid", "size=10,slip=0.2", "an open square, from corner to corner"},
                            .model = make_grid};
const Builtin maze_world = {
    {"maze", "size=10,seed=1,slip=0.2", "a random maze, from corner to corner"},
    .model = make_maze};
