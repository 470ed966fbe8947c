// A rectangle of cells with walls between them: the plan of every grid world, finite or not.
#pragma once

#include "stream/source.h"
#include "world/model.h"

typedef enum { SIDE_UP, SIDE_DOWN, SIDE_RIGHT, SIDE_LEFT, SIDES } Side;

enum { MOST_MAZE_SIDE = 4000 };

// Cell y * width + x has x to the right and y upwards. The border is always walled.
typedef struct {
    uint32_t width, height;
    uint8_t *open; // for each cell, a bit for each side without a wall
    uint32_t start, goal;
    Labels labels; // of the cells: as drawn, or else numbers from 1
} Maze;

static inline bool maze_has_wall(const Maze *maze, uint32_t cell, Side side) {
    return !(maze->open[cell] >> side & 1);
}

// The cell beyond that side, which must not be the border.
static inline uint32_t maze_beyond(const Maze *maze, uint32_t cell, Side side) {
    uint32_t stride = side <= SIDE_DOWN ? maze->width : 1;
    return side == SIDE_UP || side == SIDE_RIGHT ? cell + stride : cell - stride;
}

static inline void maze_open_wall(Maze *maze, uint32_t cell, Side side) {
    maze->open[cell] |= 1 << side;
    maze->open[maze_beyond(maze, cell, side)] |= 1 << (side ^ 1);
}

Maze maze_of_thesis(void);
Maze maze_without_walls(uint32_t size);
Maze maze_carved(uint32_t size, uint64_t seed); // by randomised depth-first search

// A drawing of '+', '-' and '|'. Recognising one consumes nothing; the caller closes the source.
bool maze_recognises(Source *source);
Maze maze_read(Source *source);
Maze maze_of_drawing(Text text, const char *name);

void maze_free(Maze *maze);

// A move goes as intended, or else to either side with chance slip / 2 each; a wall leaves the
// walker in place. Each step that ends in the goal pays 1. Uses the maze up.
#define USUAL_SLIP 0.2
Model *maze_model(Maze maze, double slip, const char *name);
