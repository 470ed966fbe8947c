// A multilayer perceptron's outputs and gradient, for a batch of points at a time.
#pragma once

#include <stddef.h>

enum { MOST_LAYERS = 8, PERCEPTRON_BATCH = 64 };

// Hidden units apply x / (1 + |x|), which rounds alike everywhere. The one output is linear.
typedef struct {
    size_t layers;                  // of weights
    size_t widths[MOST_LAYERS + 1]; // the inputs first, and last 1
    float *weights;                 // layer by layer and unit by unit: the bias, then each input's
    size_t weight_count;
} Perceptron;

// Sets weight_count from the widths, and allocates the weights.
void perceptron_allocate(Perceptron *net);

void perceptron_outputs(const Perceptron *net, const float *points, size_t count, float *outputs);

// Sets `gradient` to that of the sum of weight (output - target)^2 / 2.
void perceptron_gradient(const Perceptron *net, const float *points, const float *targets,
                         const float *weights, size_t count, float *gradient);
