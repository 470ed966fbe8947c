#include "chain/hitting/powers.h"

#include "base/progress.h"
#include "chain/dense.h"
#include "chain/hitting/stepper.h"
#include "chain/product.h"

#include <math.h>

enum { SQUARINGS_PER_LEVEL = 3, PRODUCTS_PER_EDGE = 6 };

#define MOST_BYTES 2e9

static double work_of_levels(const Walk *walk, double levels, double journeys) {
    double size = FIRST_NODE_PLACE + (double)walk->chain.count - walk->entries;
    if (!(levels <= MOST_LEVELS) || (levels + 1) * size * size * sizeof(double) > MOST_BYTES)
        return INFINITY;
    return levels * size * size *
           (SQUARINGS_PER_LEVEL * size / PRODUCTS_PER_EDGE + journeys * LEAP_BASE / 2);
}

double powers_work(const Walk *walk, double steps, double journeys) {
    double levels = ceil(log2(steps + 2) / SQUARINGS_PER_LEVEL) + 1;
    return work_of_levels(walk, levels, journeys);
}

Powers powers_new(const Walk *walk) {
    Powers powers = {walk, FIRST_NODE_PLACE, .place = NEW(uint32_t, walk->chain.count)};
    for (uint32_t node = 0; node < walk->chain.count; node++)
        powers.place[node] = walk->instant[node] ? NONE : powers.size++;
    return powers;
}

void powers_free(Powers *powers) {
    for (uint32_t level = 0; level < powers->levels; level++)
        free(powers->power[level]);
    free(powers->place);
}

// Adds where `mass` goes from a node, straight through any restart.
static void spread(const Powers *powers, uint32_t node, double mass, double *row) {
    const Walk *walk = powers->walk;
    for (int fate = 0; fate < FATES; fate++)
        row[fate == FATE_HIT ? PLACE_JUST_HIT : fate] += mass * walk->fate[fate][node];
    for (uint32_t edge = walk->chain.first[node]; edge < walk->chain.first[node + 1]; edge++) {
        uint32_t next = walk->chain.next[edge];
        if (walk->instant[next])
            spread(powers, next, mass * walk->chain.probability[edge], row);
        else
            row[powers->place[next]] += mass * walk->chain.probability[edge];
    }
}

void powers_enter(const Powers *powers, uint32_t entry, double *position) {
    memset(position, 0, powers->size * sizeof *position);
    spread(powers, entry, 1, position);
}

static double *one_step(const Powers *powers) {
    size_t size = powers->size;
    double *matrix = NEW(double, size *size);
    for (int fate = 0; fate < FATES; fate++)
        matrix[fate * size + fate] = 1;
    matrix[PLACE_JUST_HIT * size + FATE_HIT] = 1;
    for (uint32_t node = 0; node < powers->walk->chain.count; node++)
        if (powers->place[node] != NONE)
            spread(powers, node, 1, matrix + powers->place[node] * size);
    return matrix;
}

// Rounding that adds mass to a row would double at each squaring, and soon swamp a slow leak.
// With the rows scaled back to 1, each squaring changes the leak only in its last digits.
static double *square(const double *matrix, size_t size) {
    double *result = NEW(double, size *size);
    product_add(&(Product){size, size, size, matrix, matrix, result, size, size, size});
    for (double *row = result; row < result + size * size; row += size) {
        double sum = dense_sum(row, size);
        for (size_t j = 0; j < size; j++)
            row[j] /= sum;
    }
    return result;
}

static void add_level(Powers *powers) {
    double *below = powers->levels ? powers->power[powers->levels - 1] : NULL;
    double *matrix = below ? square(below, powers->size) : one_step(powers);
    for (int i = 1; below && i < SQUARINGS_PER_LEVEL; i++) {
        double *squared = square(matrix, powers->size);
        free(matrix);
        matrix = squared;
    }
    powers->power[powers->levels++] = matrix;
    progress_report(
        (Progress){"doubling", "squarings", powers->levels * SQUARINGS_PER_LEVEL, 0, 0});
}

bool powers_leap(Powers *powers, uint32_t level, const double *from, double *to) {
    if (level >= powers->levels && work_of_levels(powers->walk, level + 1, 0) > MOST_WORK)
        return false;
    while (powers->levels <= level)
        add_level(powers);
    size_t size = powers->size;
    memset(to, 0, size * sizeof *to);
    for (size_t i = 0; i < size; i++)
        if (from[i] > 0)
            dense_add_weighted(to, from[i], powers->power[level] + i * size, size);
    return true;
}
