// Cells for a box whose scale is not known: along each axis they are about as wide as the trial's
// mean step so far. In a much wider cell, evenly spread actions would cancel and hold the walk in.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// One block of memory, released with free().
typedef struct Gauge Gauge;

Gauge *gauge_new(size_t width);
void gauge_reset(Gauge *gauge);

// Takes the trial's next state. Returns whether the cells changed, which only a step whose number
// is a power of two can make them do.
bool gauge_observe(Gauge *gauge, const double *state);

// A hash of the cell in which the last state lies.
uint64_t gauge_cell(const Gauge *gauge);
