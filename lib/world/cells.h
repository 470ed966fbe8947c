// A partition of a space of states into cells, and a count of the visits to each.
#pragma once

#include "world/simulator.h"

enum { MOST_CELLS_PER_AXIS = 1 << 30 };

typedef struct {
    double origin, scale; // a coordinate x lies in cell (x - origin) * scale
    double last;          // the highest cell, which takes whatever lies beyond it
    bool unbounded;       // then x / (1 + |x|) + offset stands in for x, measured from the origin
    double offset;
    uint64_t stride;
} Axis;

// One block of memory, released with free().
typedef struct {
    size_t width;
    double count; // of cells
    Axis axes[];
} Partition;

// Labels are cells already, and a bit makes two. A box gets `per_axis` cells along each axis, or if
// that is 0, cells about `grain` wide.
Partition *partition_new(const Space *states, uint64_t per_axis, double grain);

// The cell of each of `count` states. Cells are numbered from 0 if that fits 63 bits, and otherwise
// by a hash.
void partition_cells(const Partition *partition, const double *states, size_t count,
                     uint64_t *cells);

// Memory follows the cells visited, not the cells that there are.
typedef struct {
    uint64_t *counts;  // of every cell, if there are few; otherwise null
    uint32_t *visited; // those whose count is not 0, so that a short trial is quick to forget
    size_t visited_count;
    Map sparse; // from a cell to its count, which begins again after 2^32 - 1 visits
} CellVisits;

CellVisits cell_visits_new(double cells); // how many there are, which may be infinite
void cell_visits_clear(CellVisits *visits);
void cell_visits_free(CellVisits *visits);

// Counts a visit, and returns how many came before it.
static inline uint64_t cell_visit(CellVisits *visits, uint64_t cell) {
    if (visits->counts) {
        uint64_t before = visits->counts[cell]++;
        visits->visited[visits->visited_count] = (uint32_t)cell;
        visits->visited_count += before == 0;
        return before;
    }
    uint32_t before = map_intern(&visits->sparse, cell, 0);
    map_probe(&visits->sparse, cell)->id = before + 1 == NONE ? 0 : before + 1;
    return before;
}
