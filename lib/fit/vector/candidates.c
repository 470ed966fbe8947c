#include "fit/vector/candidates.h"

#include "sequence/sequence.h"

#include <math.h>

enum { CANDIDATES_PER_DIMENSION = 8, MOST_BY_DEFAULT = 64, MOST_ROWS_SEARCHED = 1 << 16 };
enum { ENOUGH_EXACT_ROWS = 3 };

static Text action_bytes(const Samples *log, size_t row) {
    size_t width = log->action_names.count;
    return (Text){(const char *)(log->action_vector + row * width), width * sizeof(double)};
}

// Maps each coordinate of the points onto [0, 1], from its least value to its greatest.
static void stretch(double *points, size_t count, size_t width) {
    for (double *column = points; column < points + width; column++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            low = MIN(low, column[i * width] / 2);
            high = MAX(high, column[i * width] / 2);
        }
        for (size_t i = 0; i < count; i++)
            column[i * width] = high > low ? (column[i * width] / 2 - low) / (high - low) : 0.5;
    }
}

static size_t nearest_point(const double *points, size_t count, size_t width, const double *to) {
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double distance = 0;
        for (size_t j = 0; j < width; j++)
            distance += (points[i * width + j] - to[j]) * (points[i * width + j] - to[j]);
        nearest = distance < least ? i : nearest;
        least = MIN(least, distance);
    }
    return nearest;
}

// Lays Sobol points over the box that the actions span, out to its faces, where the best action
// often is. Each then moves to the nearest action that was taken.
static Labels spread_over(const Samples *log, size_t wanted) {
    size_t width = log->action_names.count;
    double *ideal = NEW(double, wanted *width);
    Sequence *sobol = sobol_sequence(width);
    for (size_t i = 0; i < wanted; i++)
        sequence_point(sobol, (Draw){0, i}, ideal + i * width);
    stretch(ideal, wanted, width);

    size_t count = MIN(log->count, MOST_ROWS_SEARCHED);
    double *taken = NEW(double, count *width);
    for (size_t i = 0; i < count; i++)
        memcpy(taken + i * width, action_bytes(log, i * log->count / count).bytes,
               width * sizeof *taken);
    stretch(taken, count, width);

    Labels chosen = {0};
    for (size_t i = 0; i < wanted; i++) {
        size_t nearest = nearest_point(taken, count, width, ideal + i * width);
        labels_add(&chosen, action_bytes(log, nearest * log->count / count));
    }
    free(taken);
    free(sobol);
    free(ideal);
    return chosen;
}

double *choose_candidates(const Samples *log, Spec spec, size_t *count) {
    size_t width = log->action_names.count;
    size_t wanted = spec_has(spec, "candidates")
                        ? spec_count(spec, "candidates", 1, MOST_CANDIDATES)
                        : MIN(CANDIDATES_PER_DIMENSION * width, MOST_BY_DEFAULT);
    Labels chosen = {0};
    for (size_t row = 0; row < log->count && chosen.count <= wanted; row++)
        labels_add(&chosen, action_bytes(log, row));
    if (chosen.count > wanted) {
        labels_free(&chosen);
        chosen = spread_over(log, wanted);
    }
    *count = chosen.count;
    double *candidates = duplicate(chosen.bytes.bytes, chosen.count * width, sizeof(double));
    labels_free(&chosen);
    return candidates;
}

static bool is_within(const double *point, const double *low, const double *high, size_t width) {
    for (size_t j = 0; j < width; j++)
        if (point[j] < low[j] || point[j] > high[j])
            return false;
    return true;
}

uint32_t *match_candidates(const Samples *log, const double *candidates, size_t count) {
    size_t width = log->action_names.count;
    double *points = NEW(double, (count + log->count) * width), *taken = points + count * width;
    memcpy(points, candidates, count * width * sizeof *points);
    memcpy(taken, log->action_vector, log->count * width * sizeof *points);
    stretch(points, count + log->count, width);
    double *low = COPY(points, width), *high = COPY(points, width);
    for (size_t i = 0; i < count * width; i++) {
        low[i % width] = MIN(low[i % width], points[i]);
        high[i % width] = MAX(high[i % width], points[i]);
    }
    uint32_t *matches = NEW(uint32_t, log->count);
    bool *is_exact = NEW(bool, log->count);
    double *exact_rows = NEW(double, count);
    for (size_t row = 0; row < log->count; row++) {
        size_t nearest = matches[row] =
            (uint32_t)nearest_point(points, count, width, taken + row * width);
        const double *candidate = points + nearest * width;
        is_exact[row] = is_within(taken + row * width, candidate, candidate, width);
        exact_rows[nearest] += is_exact[row] ? log->weight[row] : 0;
    }
    for (size_t row = 0; row < log->count; row++)
        if (!is_exact[row] && (exact_rows[matches[row]] >= ENOUGH_EXACT_ROWS ||
                               !is_within(taken + row * width, low, high, width)))
            matches[row] = NONE;
    free(exact_rows);
    free(is_exact);
    free(high);
    free(low);
    free(points);
    return matches;
}
