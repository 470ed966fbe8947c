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
    return (Maze){size, size, NEW(uint8_t, size * size),
                  .labels = labels_numbered(1, (size_t)size * size), .goal = size * size - 1};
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

typedef struct {
    Maze maze;
    double slip;
} Slippery;

static void add_moves(void *context, uint32_t cell, Builder *rows) {
    const Maze *maze = &((const Slippery *)context)->maze;
    double slip = ((const Slippery *)context)->slip;
    uint32_t next[SIDES];
    for (Side way = 0; way < SIDES; way++)
        next[way] = maze_has_wall(maze, cell, way) ? cell : maze_beyond(maze, cell, way);
    for (Side action = 0; action < SIDES; action++) {
        for (Side way = 0; way < SIDES; way++) {
            double chance = way == action ? 1 - slip : way == (action ^ 1) ? 0 : slip / 2;
            builder_add(rows,
                        (Outcome){cell, action, next[way], false, next[way] == maze->goal, chance});
        }
    }
}

Model *maze_model(Maze maze, double slip, const char *name) {
    static const char *const actions[SIDES] = {"up", "down", "right", "left"};
    Builder builder = {.states = maze.labels};
    for (Side side = 0; side < SIDES; side++)
        labels_add(&builder.actions, text_of(actions[side]));
    builder_add_start(&builder, maze.start, 1);
    Generator moves = {add_moves, &(Slippery){maze, slip}, (size_t)SIDES * (SIDES - 1)};
    Model *model = builder_generate(&builder, moves, name);
    free(maze.open);
    return model;
}
