#include "world/maze.h"

#include "base/random.h"
#include "world/builder.h"

Maze maze_of_thesis(void) {
    Maze maze = maze_of_drawing(text_of("+-+-+-+-+-+\n"
                                        "|       | |\n"
                                        "+ +-+-+ + +\n"
                                        "| |   | | |\n"
                                        "+ + + + + +\n"
                                        "|   | |   |\n"
                                        "+-+ + +-+ +\n"
                                        "|   | |   |\n"
                                        "+ +-+ + +-+\n"
                                        "|   | |   |\n"
                                        "+-+-+-+-+-+\n"),
                                "gridworld");
    maze.start = labels_find(&maze.labels, text_of("23"));
    maze.goal = labels_find(&maze.labels, text_of("3"));
    return maze;
}

static Maze walled_square(uint32_t size) {
    Maze maze = {size, size, NEW(uint8_t, size * size), .goal = size * size - 1};
    for (uint32_t cell = 0; cell < size * size; cell++)
        labels_add_integer(&maze.labels, cell + 1);
    return maze;
}

static bool is_border(const Maze *maze, uint32_t cell, Side side) {
    uint32_t x = cell % maze->width, y = cell / maze->width;
    return (bool[]){y + 1 == maze->height, y == 0, x + 1 == maze->width, x == 0}[side];
}

Maze maze_without_walls(uint32_t size) {
    Maze maze = walled_square(size);
    for (uint32_t cell = 0; cell < size * size; cell++)
        for (Side side = 0; side < SIDES; side++)
            maze.open[cell] |= !is_border(&maze, cell, side) << side;
    return maze;
}

Maze maze_carved(uint32_t size, uint64_t seed) {
    Maze maze = walled_square(size);
    Random random = random_stream(seed, 0);
    uint32_t *path = NEW(uint32_t, size * size);
    for (size_t depth = 1; depth > 0;) {
        uint32_t cell = path[depth - 1];
        Side ways[SIDES];
        size_t count = 0;
        for (Side side = 0; side < SIDES; side++)
            if (!is_border(&maze, cell, side) && !maze.open[maze_beyond(&maze, cell, side)])
                ways[count++] = side;
        if (count == 0) {
            depth--;
            continue;
        }
        Side way = ways[random_below(&random, count)];
        maze_open_wall(&maze, cell, way);
        path[depth++] = maze_beyond(&maze, cell, way);
    }
    free(path);
    return maze;
}

void maze_free(Maze *maze) {
    free(maze->open);
    labels_free(&maze->labels);
}

Model *maze_model(Maze maze, double slip, const char *name) {
    static const char *const actions[SIDES] = {"up", "down", "right", "left"};
    uint32_t cells = maze.width * maze.height;
    Builder builder = {.states = maze.labels};
    RESERVE(builder.rows, builder.row_capacity, (size_t)cells * SIDES * 3);
    for (Side side = 0; side < SIDES; side++)
        labels_add(&builder.actions, text_of(actions[side]));
    for (uint32_t cell = 0; cell < cells; cell++) {
        for (Side action = 0; action < SIDES; action++) {
            for (Side way = 0; way < SIDES; way++) {
                uint32_t next =
                    maze_has_wall(&maze, cell, way) ? cell : maze_beyond(&maze, cell, way);
                double chance = way == action ? 1 - slip : way == (action ^ 1) ? 0 : slip / 2;
                builder_add(&builder,
                            (Outcome){cell, action, next, false, next == maze.goal, chance});
            }
        }
    }
    builder_add_start(&builder, maze.start, 1);
    free(maze.open);
    return builder_model(&builder, name);
}
