#include "world/cells.h"

enum { MOST_DENSE_CELLS = 1 << 16, KEPT_SLOTS = 256 };

static Axis cut_axis(double low, double high, double cells) {
    Axis axis = {.origin = low, .last = cells - 1};
    if (isfinite(high - low)) {
        axis.scale = high > low ? cells / (high - low) : 0;
    } else if (isfinite(low) == isfinite(high)) {
        axis.origin = 0;
        axis.offset = 1;
        axis.scale = cells / 2;
    } else {
        axis.origin = isfinite(low) ? low : high;
        axis.offset = isfinite(low) ? 0 : 1;
        axis.scale = cells;
    }
    axis.unbounded = !isfinite(high - low);
    return axis;
}

static Axis axis_of(const Space *states, size_t i, uint64_t per_axis, double grain) {
    if (states->kind == SPACE_LABELS)
        return (Axis){.scale = 1, .last = states->names.count - 1};
    if (states->kind == SPACE_BITS)
        return (Axis){.scale = 1, .last = 1};
    double low = states->low[i], high = states->high[i];
    return cut_axis(low, high, per_axis ? (double)per_axis : fmax(round((high - low) / grain), 1));
}

Partition *partition_new(const Space *states, uint64_t per_axis, double grain) {
    Partition *partition = allocate(1, sizeof(Partition) + states->width * sizeof(Axis));
    partition->width = states->width;
    partition->count = 1;
    uint64_t stride = 1;
    for (size_t i = 0; i < states->width; i++) {
        Axis *axis = &partition->axes[i];
        *axis = axis_of(states, i, per_axis, grain);
        partition->count *= axis->last + 1;
        axis->stride = partition->count < 0x1p63 ? stride : mix_bits(i) | 1;
        stride *= (uint64_t)axis->last + 1;
    }
    return partition;
}

static inline uint64_t cell_along(Axis axis, double x) {
    double at = x - axis.origin;
    if (axis.unbounded)
        at = at / (1 + fabs(at)) + axis.offset;
    at *= axis.scale;
    at = MIN(at, axis.last);
    return at > 0 ? (uint64_t)(int64_t)at : 0;
}

void partition_cells(const Partition *partition, const double *states, size_t count,
                     uint64_t *cells) {
    memset(cells, 0, count * sizeof *cells);
    for (size_t i = 0, width = partition->width; i < width; i++) {
        Axis axis = partition->axes[i];
        for (size_t k = 0; k < count; k++)
            cells[k] += axis.stride * cell_along(axis, states[k * width + i]);
    }
}

CellVisits cell_visits_new(double cells) {
    if (cells > MOST_DENSE_CELLS)
        return (CellVisits){0};
    return (CellVisits){NEW(uint64_t, (size_t)cells), .visited = NEW(uint32_t, (size_t)cells + 1)};
}

void cell_visits_clear(CellVisits *visits) {
    while (visits->visited_count)
        visits->counts[visits->visited[--visits->visited_count]] = 0;
    if (visits->sparse.capacity > 16 * visits->sparse.count + KEPT_SLOTS)
        map_free(&visits->sparse);
    else
        map_clear(&visits->sparse);
}

void cell_visits_free(CellVisits *visits) {
    map_free(&visits->sparse);
    free(visits->counts);
    free(visits->visited);
}
