// A table over equal bins of each input. Only the cells that hold an example are kept.
#include "base/labels.h"
#include "fit/regressor/groups.h"

enum { MOST_BINS = UINT16_MAX };

typedef struct {
    size_t bins, dimension;
    float *low, *high;
    Labels cells;      // each is its bin on every input, as uint16_t
    float *values;     // per cell, and then NaN for all that are empty
    uint32_t *members; // of the cells; null in a model that was loaded
} Grid;

// A point outside the range belongs to the bin at that end.
static Text cell_key(const Grid *grid, const float *point, uint16_t *key) {
    for (size_t i = 0; i < grid->dimension; i++) {
        double range = (double)grid->high[i] - grid->low[i];
        double bin = range > 0 ? ((double)point[i] - grid->low[i]) / range * (double)grid->bins : 0;
        key[i] = (uint16_t)MIN(MAX(bin, 0), (double)grid->bins - 1);
    }
    return (Text){(const char *)key, grid->dimension * sizeof *key};
}

static void refit(void *model, const Examples *examples) {
    Grid *grid = model;
    group_means(examples, grid->members, grid->values);
}

static void *fit(Spec spec, const Examples *examples, const void *previous, Random random) {
    (void)previous, (void)random;
    Grid *grid = NEW(Grid, 1);
    grid->bins = spec_count(spec, "cells", 1, MOST_BINS);
    grid->dimension = examples->dimension;
    grid->low = COPY(examples->low, grid->dimension);
    grid->high = COPY(examples->high, grid->dimension);
    grid->members = NEW(uint32_t, examples->count);
    uint16_t key[MOST_INPUTS] = {0};
    for (size_t i = 0; i < examples->count; i++)
        grid->members[i] =
            labels_add(&grid->cells, cell_key(grid, examples->inputs + i * grid->dimension, key));
    grid->values = NEW(float, grid->cells.count + 1);
    grid->values[grid->cells.count] = NAN;
    group_members(grid->members, examples->count, grid->cells.count);
    refit(grid, examples);
    return grid;
}

static size_t terms(const void *model) {
    (void)model;
    return 1;
}

static const float *values(const void *model) {
    return ((const Grid *)model)->values;
}

static void locate(const void *model, const float *points, size_t count, uint32_t *places,
                   float *shares) {
    (void)shares;
    const Grid *grid = model;
    uint16_t key[MOST_INPUTS] = {0};
    for (size_t i = 0; i < count; i++) {
        uint32_t cell =
            labels_find(&grid->cells, cell_key(grid, points + i * grid->dimension, key));
        places[i] = MIN(cell, grid->cells.count);
    }
}

enum { BINS, LOW, HIGH, BIN, MEAN };

static void save(const void *model, Parameters *parameters) {
    const Grid *grid = model;
    parameters_put(parameters, BINS, 0, (float)grid->bins);
    for (size_t i = 0; i < grid->dimension; i++) {
        parameters_put(parameters, LOW, i + 1, grid->low[i]);
        parameters_put(parameters, HIGH, i + 1, grid->high[i]);
    }
    for (uint32_t cell = 0; cell < grid->cells.count; cell++) {
        const uint16_t *key = (const uint16_t *)labels_text(&grid->cells, cell).bytes;
        for (size_t i = 0; i < grid->dimension; i++)
            parameters_put(parameters, BIN, i + 1, key[i]);
        parameters_put(parameters, MEAN, 0, grid->values[cell]);
    }
}

static void *load(Parameters *parameters, size_t dimension) {
    Grid *grid = NEW(Grid, 1);
    grid->bins = parameters_take_count(parameters, BINS, 0, 1, MOST_BINS);
    grid->dimension = dimension;
    grid->low = NEW(float, dimension);
    grid->high = NEW(float, dimension);
    for (size_t i = 0; i < dimension; i++) {
        grid->low[i] = parameters_take(parameters, LOW, i + 1);
        grid->high[i] = parameters_take(parameters, HIGH, i + 1);
    }
    grid->values = NEW(float, parameters->count / (dimension + 1) + 2);
    uint16_t key[MOST_INPUTS] = {0};
    while (parameters_next_is(parameters, BIN)) {
        for (size_t i = 0; i < dimension; i++)
            key[i] = (uint16_t)parameters_take_count(parameters, BIN, i + 1, 0, grid->bins - 1);
        uint32_t cell =
            labels_add(&grid->cells, (Text){(const char *)key, dimension * sizeof *key});
        grid->values[cell] = parameters_take(parameters, MEAN, 0);
    }
    grid->values[grid->cells.count] = NAN;
    return grid;
}

static void release(void *model) {
    Grid *grid = model;
    labels_free(&grid->cells);
    free(grid->low);
    free(grid->high);
    free(grid->values);
    free(grid->members);
    free(grid);
}

const Regressor grid_regressor = {
    .variant = {"table", "cells=," SHARED_REGRESSOR_KEYS,
                "the default for labels; cells=N cuts each dimension of a vector into N bins"},
    .items = (const char *const[]){"bins", "low", "high", "bin", "mean", NULL},
    .has_gaps = true,
    .fit = fit,
    .refit = refit,
    .refit_is_exact = true,
    .averager = &(const Averager){terms, values, locate, .weighted = false},
    .save = save,
    .load = load,
    .release = release,
};
