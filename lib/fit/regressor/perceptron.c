// Points lie across vector lanes, and lanes are added up last and in a fixed order, so every
// instruction set gives the same bits.
#include "fit/regressor/perceptron.h"

#include "base/hints.h"
#include "base/memory.h"
#include "fit/regressor/quad.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define EACH_POINT(p) EACH_LANE(p, PERCEPTRON_BATCH)

// One number for each point of a batch.
typedef float Unit[PERCEPTRON_BATCH];

// One weight's slope, as sums that each take a quarter of a batch at a time.
enum { PARTS = PERCEPTRON_BATCH / 4 };
typedef float Slope[PARTS];
_Static_assert(sizeof(Slope) == 4 * sizeof(Quad), "a slope is summed as four quads");

void perceptron_allocate(Perceptron *net) {
    net->weight_count = 0;
    for (size_t layer = 0; layer < net->layers; layer++)
        net->weight_count += (net->widths[layer] + 1) * net->widths[layer + 1];
    net->weights = NEW(float, net->weight_count);
}

// sums = bias + the units, each times a weight. The weights lie `stride` apart.
INLINED void weigh(Unit *units, size_t count, const float *weight, size_t stride, float bias,
                   Unit sums) {
    EACH_POINT(p)
        sums[p] = bias;
    for (size_t i = 0; i < count; i++, weight += stride)
        EACH_POINT(p)
            sums[p] += units[i][p] * *weight;
}

// `weight` starts with the bias.
WIDEST_REGISTERS static void activate(Unit *restrict units, size_t width,
                                      const float *restrict weight, bool is_hidden,
                                      float *restrict out) {
    Unit sums;
    weigh(units, width, weight + 1, 1, weight[0], sums);
    if (is_hidden)
        EACH_POINT(p)
            out[p] = sums[p] / (1 + fabsf(sums[p]));
    else
        EACH_POINT(p)
            out[p] = sums[p];
}

// Fills in every unit after the inputs, and returns the last.
INLINED Unit *forward(const Perceptron *net, Unit *units) {
    const float *weight = net->weights;
    for (size_t layer = 0; layer < net->layers; layer++) {
        size_t width = net->widths[layer];
        for (size_t j = 0; j < net->widths[layer + 1]; j++, weight += width + 1)
            activate(units, width, weight, layer + 1 < net->layers, units[width + j]);
        units += width;
    }
    return units;
}

// Adds one unit's part of the gradient: its error times 1, then times each input.
WIDEST_REGISTERS static void add_slopes(const float *restrict error, Unit *restrict inputs,
                                        size_t width, Slope *restrict slopes) {
    const float *e = error, *f = e + PARTS, *g = f + PARTS, *h = g + PARTS;
    EACH_LANE(p, PARTS)
        slopes[0][p] += (e[p] + f[p]) + (g[p] + h[p]);
    for (size_t i = 0; i < width; i++) {
        const float *w = inputs[i], *x = w + PARTS, *y = x + PARTS, *z = y + PARTS;
        EACH_LANE(p, PARTS)
            slopes[i + 1][p] += (e[p] * w[p] + f[p] * x[p]) + (g[p] * y[p] + h[p] * z[p]);
    }
}

// Replaces a hidden unit's activation a by its error. Its slope is (1 - |a|)^2.
WIDEST_REGISTERS static void blame(Unit *restrict errors, size_t outputs,
                                   const float *restrict weight, size_t stride,
                                   float *restrict unit) {
    Unit sums;
    weigh(errors, outputs, weight, stride, 0, sums);
    EACH_POINT(p) {
        float root = 1 - fabsf(unit[p]);
        unit[p] = sums[p] * root * root;
    }
}

INLINED void backward(const Perceptron *net, Unit *errors, Slope *slopes) {
    size_t first = net->weight_count;
    for (size_t layer = net->layers; layer-- > 0;) {
        size_t width = net->widths[layer], outputs = net->widths[layer + 1];
        Unit *inputs = errors - width;
        first -= (width + 1) * outputs;
        for (size_t j = 0; j < outputs; j++)
            add_slopes(errors[j], inputs, width, slopes + first + j * (width + 1));
        for (size_t i = 0; layer > 0 && i < width; i++)
            blame(errors, outputs, net->weights + first + i + 1, width + 1, inputs[i]);
        errors = inputs;
    }
}

typedef struct {
    const Perceptron *net;
    const float *points;
    size_t count;
    float *outputs; // or else all of these:
    const float *targets, *weights;
    Slope *slopes;
} Pass;

WIDEST_REGISTERS static void run_batches(const Pass *pass, Unit *units) {
    size_t dimension = pass->net->widths[0];
    for (size_t first = 0; first < pass->count; first += PERCEPTRON_BATCH) {
        size_t count = MIN(pass->count - first, PERCEPTRON_BATCH);
        if (count < PERCEPTRON_BATCH)
            memset(units, 0, dimension * sizeof *units);
        for (size_t i = 0; i < dimension; i++)
            for (size_t p = 0; p < count; p++)
                units[i][p] = pass->points[(first + p) * dimension + i];
        Unit *output = forward(pass->net, units);
        if (pass->outputs) {
            memcpy(pass->outputs + first, output, count * sizeof(float));
            continue;
        }
        for (size_t p = 0; p < count; p++)
            (*output)[p] = ((*output)[p] - pass->targets[first + p]) * pass->weights[first + p];
        memset((*output) + count, 0, (PERCEPTRON_BATCH - count) * sizeof(float));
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
    Slope *memory = NEW(Slope, net->weight_count + 2), *slopes = align_to_line(memory);
    run(&(Pass){net, points, count, NULL, targets, weights, slopes});
    for (size_t w = 0; w < net->weight_count; w++) {
        const Quad *parts = (const Quad *)slopes[w];
        gradient[w] = quad_sum((parts[0] + parts[1]) + (parts[2] + parts[3]));
    }
    free(memory);
}
