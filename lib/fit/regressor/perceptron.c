// Points lie across vector lanes, and lanes are added up last and in a fixed order, so every
// instruction set gives the same bits.
#include "fit/regressor/perceptron.h"

#include "base/hints.h"
#include "base/memory.h"
#include "fit/regressor/quad.h"

#include <stdint.h>
#include <string.h>

#define EACH_GROUP(g) _Pragma("GCC unroll 8") for (size_t g = 0; (g) < GROUPS; (g)++)

enum { GROUPS = PERCEPTRON_BATCH / LANES };

typedef int32_t LaneBits __attribute__((vector_size(4 * LANES)));
#define MAGNITUDE(lanes) ((Lanes)((LaneBits)(lanes)&INT32_MAX))

// One number for each point of a batch.
typedef union {
    Lanes groups[GROUPS];
    float points[PERCEPTRON_BATCH];
} Unit;

void perceptron_allocate(Perceptron *net) {
    net->weight_count = 0;
    for (size_t layer = 0; layer < net->layers; layer++)
        net->weight_count += (net->widths[layer] + 1) * net->widths[layer + 1];
    net->weights = NEW(float, net->weight_count);
}

// Fills in every unit after the inputs, and returns the last.
INLINED Unit *forward(const Perceptron *net, Unit *units) {
    const float *weight = net->weights;
    for (size_t layer = 0; layer < net->layers; layer++) {
        size_t width = net->widths[layer];
        for (size_t j = 0; j < net->widths[layer + 1]; j++, weight += width + 1) {
            Lanes sums[GROUPS];
            EACH_GROUP(g) sums[g] = (Lanes){0} + weight[0];
            for (size_t i = 0; i < width; i++)
                EACH_GROUP(g) sums[g] += units[i].groups[g] * weight[i + 1];
            if (layer + 1 < net->layers)
                EACH_GROUP(g) sums[g] /= 1 + MAGNITUDE(sums[g]);
            EACH_GROUP(g) units[width + j].groups[g] = sums[g];
        }
        units += width;
    }
    return units;
}

// Adds one unit's part of the gradient: its error times 1, then times each input.
INLINED void add_slopes(const Unit *error, const Unit *inputs, size_t width, Lanes *slopes) {
    Lanes e[GROUPS];
    EACH_GROUP(g) e[g] = error->groups[g];
    slopes[0] += ((e[0] + e[1]) + (e[2] + e[3])) + ((e[4] + e[5]) + (e[6] + e[7]));
    for (size_t i = 0; i < width; i++) {
        const Lanes *x = inputs[i].groups;
        slopes[i + 1] += ((e[0] * x[0] + e[1] * x[1]) + (e[2] * x[2] + e[3] * x[3])) +
                         ((e[4] * x[4] + e[5] * x[5]) + (e[6] * x[6] + e[7] * x[7]));
    }
}

// From the output back, replaces each unit's activation a by its error. The slope of a hidden unit
// is (1 - |a|)^2.
INLINED void backward(const Perceptron *net, Unit *errors, Lanes *slopes) {
    size_t first = net->weight_count;
    for (size_t layer = net->layers; layer-- > 0;) {
        size_t width = net->widths[layer], outputs = net->widths[layer + 1];
        Unit *inputs = errors - width;
        first -= (width + 1) * outputs;
        for (size_t j = 0; j < outputs; j++)
            add_slopes(&errors[j], inputs, width, slopes + first + j * (width + 1));
        for (size_t i = 0; layer > 0 && i < width; i++) {
            Lanes sums[GROUPS] = {0};
            const float *weight = net->weights + first + i + 1;
            for (size_t j = 0; j < outputs; j++, weight += width + 1)
                EACH_GROUP(g) sums[g] += errors[j].groups[g] * *weight;
            EACH_GROUP(g) {
                Lanes root = 1 - MAGNITUDE(inputs[i].groups[g]);
                inputs[i].groups[g] = sums[g] * root * root;
            }
        }
        errors = inputs;
    }
}

typedef struct {
    const Perceptron *net;
    const float *points;
    size_t count;
    float *outputs; // or else all of these:
    const float *targets, *weights;
    Lanes *slopes;
} Pass;

WIDEST_REGISTERS static void run_batches(const Pass *pass, Unit *units) {
    size_t dimension = pass->net->widths[0];
    for (size_t first = 0; first < pass->count; first += PERCEPTRON_BATCH) {
        size_t count = MIN(pass->count - first, PERCEPTRON_BATCH);
        if (count < PERCEPTRON_BATCH)
            memset(units, 0, dimension * sizeof *units);
        for (size_t i = 0; i < dimension; i++)
            for (size_t p = 0; p < count; p++)
                units[i].points[p] = pass->points[(first + p) * dimension + i];
        Unit *output = forward(pass->net, units);
        if (pass->outputs) {
            memcpy(pass->outputs + first, output, count * sizeof(float));
            continue;
        }
        for (size_t p = 0; p < count; p++)
            output->points[p] =
                (output->points[p] - pass->targets[first + p]) * pass->weights[first + p];
        memset(output->points + count, 0, (PERCEPTRON_BATCH - count) * sizeof(float));
        backward(pass->net, output, pass->slopes);
    }
}

// Vectors that straddle cache lines take twice as long.
static void *align_to_line(void *memory) {
    return (char *)memory + -(uintptr_t)memory % 64;
}

static void run(const Pass *pass) {
    size_t unit_count = 0;
    for (size_t layer = 0; layer <= pass->net->layers; layer++)
        unit_count += pass->net->widths[layer];
    Unit *memory = NEW(Unit, unit_count + 1);
    run_batches(pass, align_to_line(memory));
    free(memory);
}

void perceptron_outputs(const Perceptron *net, const float *points, size_t count, float *outputs) {
    run(&(Pass){net, points, count, .outputs = outputs});
}

void perceptron_gradient(const Perceptron *net, const float *points, const float *targets,
                         const float *weights, size_t count, float *gradient) {
    Lanes *memory = NEW(Lanes, net->weight_count + 2), *slopes = align_to_line(memory);
    run(&(Pass){net, points, count, NULL, targets, weights, slopes});
    for (size_t w = 0; w < net->weight_count; w++) {
        gradient[w] = 0;
        for (size_t lane = 0; lane < LANES; lane++)
            gradient[w] += slopes[w][lane];
    }
    free(memory);
}
