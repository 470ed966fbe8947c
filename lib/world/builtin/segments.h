// Straight walls in a rectangle, and elastic motion among them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double x, y;
} Point;

static inline Point advanced(Point point, Point move, double share) {
    return (Point){point.x + share * move.x, point.y + share * move.y};
}

typedef struct {
    Point from, to;
} Segment;

typedef struct {
    Point low, high;
} Rectangle;

// Every wall is a very thin rectangle, far thicker than any rounding error, and a walker bounces
// off its faces and ends. So rounding never puts the walker on the other side, even in a corner.
typedef struct {
    Point centre, along; // `along` has length 1
    double half_length;  // without the skin
} Wall;

typedef struct {
    Wall *walls;
    size_t count;
    Rectangle bounds; // whose four sides are among the walls
    double skin;      // half a wall's thickness
    struct WallIndex *index;
} Segments;

Rectangle segments_bounds(const Segment *segments, size_t count);

// The segments have some length, and their bounds some area. `reach` is the length of a usual move.
Segments segments_build(const Segment *list, size_t count, double reach);
void segments_free(Segments *segments);

// Moves a walker, reflecting it as often as it takes. False if that is over a million times.
bool segments_move(const Segments *segments, Point *walker, Point move);

// Whether a walker may stand there: within the bounds and off every wall.
bool segments_admit(const Segments *segments, Point point);

// Whether no wall lies between two such places.
bool segments_clear(const Segments *segments, Point from, Point to);
