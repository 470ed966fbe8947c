// Elastic motion in a maze of unit squares, four walkers at a time and without branches.
//
// A move of less than 1 along each axis meets at most one line of each kind, and a bounce off one
// changes only that axis. So its outcome follows from its square, its two signs and which line it
// meets first, and a table holds all eight.
#pragma once

#include "world/pack.h"

#include <stdbool.h>
#include <stddef.h>

enum { GOES_RIGHT = 1, GOES_UP = 2, X_FIRST = 4, HEADINGS = 8 };
enum { BOUNCES_X = 1, BOUNCES_Y = 2 };

typedef struct {
    uint16_t *bounces; // [row * columns + column], two bits for each heading
    double columns;
} Corridors;

// Walkers keep this far inside their squares, so that rounding never changes which one that is.
static const double CORRIDOR_MARGIN = 0x1p-32;

// Walkers along one axis.
typedef struct {
    Pack at, move;
    Pack square; // set by a move: `at`, rounded down
} Track;

typedef struct {
    PackMask rising, crosses;
    Pack line, gap, length; // the next line ahead, the distance to it, and that of the move
} Approach;

INLINED Approach track_approach(Track *track) {
    track->square = __builtin_convertvector(__builtin_convertvector(track->at, PackIndex), Pack);
    Approach approach = {.rising = track->move > 0, .length = pack_abs(track->move)};
    approach.line = track->square + pack_if(approach.rising, pack_of(1));
    approach.gap = pack_abs(approach.line - track->at);
    approach.crosses = approach.length > approach.gap;
    return approach;
}

INLINED void track_advance(Track *track, Approach approach, PackMask wall) {
    PackMask bounces = approach.crosses & wall, passes = approach.crosses & ~wall;
    Pack end = track->at + track->move;
    end += pack_if(bounces, 2 * (approach.line - end));
    track->square += pack_if(passes, 2 * (approach.line - track->square) - 1);
    track->at = pack_min(pack_max(end, track->square + CORRIDOR_MARGIN),
                         track->square + (1 - CORRIDOR_MARGIN));
    track->move = (Pack)((PackMask)track->move ^ (bounces & INT64_MIN));
}

// Leaves `move` reflected too. Marks the walkers whose move was too long, and so came out wrong.
INLINED PackMask corridors_move(Corridors corridors, Track *x, Track *y) {
    Approach across = track_approach(x), along = track_approach(y);
    PackMask sooner = across.gap * along.length < along.gap * across.length;
    PackMask x_first = ~along.crosses | (across.crosses & sooner);
    PackMask shift =
        (across.rising & 2 * GOES_RIGHT) | (along.rising & 2 * GOES_UP) | (x_first & 2 * X_FIRST);
    PackIndex square = __builtin_convertvector(y->square * corridors.columns + x->square, PackIndex);
    PackBits walls = {corridors.bounces[square[0]], corridors.bounces[square[1]],
                      corridors.bounces[square[2]], corridors.bounces[square[3]]};
    walls >>= (PackBits)shift;
    track_advance(x, across, (walls & BOUNCES_X) == BOUNCES_X);
    track_advance(y, along, (walls & BOUNCES_Y) == BOUNCES_Y);
    return pack_max(across.length - across.gap, along.length - along.gap) >= 1;
}
