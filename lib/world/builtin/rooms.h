// Which places among walls can be reached from which, found by flooding a lattice of probes.
#pragma once

#include "world/builtin/segments.h"

#include <stdint.h>

typedef struct {
    const Segments *segments;
    double spacing;       // of the probes, which stand at the centres of a grid's squares
    size_t columns, rows; // of probes, from the low corner of the bounds
    uint32_t *room;       // per probe, a number that all in its room share; NONE on a wall
} Rooms;

Rooms rooms_find(const Segments *segments, double spacing); // release with free(rooms.room)

Point rooms_probe(const Rooms *rooms, size_t probe);

// NONE if no probe can be seen from there.
uint32_t rooms_at(const Rooms *rooms, Point point);

// The probe of the largest room that is nearest to `point`; NONE if every probe is on a wall.
uint32_t rooms_nearest_in_largest(const Rooms *rooms, Point point);
