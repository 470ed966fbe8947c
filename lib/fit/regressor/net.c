// Neural fitted Q-iteration (Riedmiller, 2005): a perceptron, trained on all examples by Rprop.
#include "base/error.h"
#include "base/parallel.h"
#include "fit/regressor/perceptron.h"
#include "fit/regressor/regressor.h"

enum { MOST_WIDTH = 256, SLICE = 1024, MOST_SLICES = 64, EPOCHS_PER_REFIT_EPOCH = 10 };

// The output runs from -1 to 1 as the targets run from `low` to `high`. Predictions are held to
// that range, as Riedmiller's sigmoid holds them, or the maximum would feed on extrapolations.
typedef struct {
    Perceptron perceptron;
    float low, high;
    size_t epochs;
    float decay;
    float *steps, *last_gradient; // Rprop's, per weight; null in a model that was loaded
} Net;

typedef struct {
    const Perceptron *perceptron;
    const Examples *examples;
    const float *targets;
    size_t slice;     // examples in each
    float *gradients; // per slice
} Epoch;

static void slice_gradient(void *context, size_t slice, size_t worker) {
    (void)worker;
    const Epoch *epoch = context;
    const Examples *examples = epoch->examples;
    size_t first = slice * epoch->slice;
    perceptron_gradient(epoch->perceptron, examples->inputs + first * examples->dimension,
                        epoch->targets + first, examples->weights + first,
                        MIN(examples->count - first, epoch->slice),
                        epoch->gradients + slice * epoch->perceptron->weight_count);
}

// iRprop- (Igel and Huesken, 2000): a weight's step grows while its slope keeps its sign. When the
// sign turns, the step halves and the weight waits one epoch.
static void rprop_step(Net *net, size_t w, float slope) {
    double agreement = (double)slope * net->last_gradient[w];
    if (agreement > 0)
        net->steps[w] = MIN(net->steps[w] * 1.2F, 1);
    if (agreement < 0) {
        net->steps[w] = MAX(net->steps[w] * 0.5F, 1e-6F);
        slope = 0;
    }
    net->perceptron.weights[w] -= net->steps[w] * (float)((slope > 0) - (slope < 0));
    net->last_gradient[w] = slope;
}

static void train(Net *net, const Examples *examples, size_t epochs) {
    net->low = examples->least;
    net->high = examples->most;
    if (net->low == net->high)
        return;
    float *targets = NEW(float, examples->count);
    for (size_t i = 0; i < examples->count; i++)
        targets[i] = 2 * ((examples->targets[i] - net->low) / (net->high - net->low)) - 1;
    size_t slice = SLICE * (examples->count / SLICE / MOST_SLICES + 1);
    size_t slices = (examples->count + slice - 1) / slice, weights = net->perceptron.weight_count;
    Epoch epoch = {&net->perceptron, examples, targets, slice, NEW(float, slices *weights)};
    while (epochs--) {
        parallel_for(slices, slice_gradient, &epoch);
        for (size_t w = 0; w < weights; w++) {
            float slope = net->decay * net->perceptron.weights[w];
            for (size_t s = 0; s < slices; s++)
                slope += epoch.gradients[s * weights + w];
            rprop_step(net, w, slope);
        }
    }
    free(epoch.gradients);
    free(targets);
}

// The user's spec if it has the key, or else the default's. A net that stands for every action has
// far more to learn than one for a single label.
static Spec spec_with(Spec spec, const char *key, const Examples *examples) {
    const char *defaults =
        examples->all_actions ? "net:hidden=32+32,decay=0.01" : "net:hidden=16+16,decay=0.3";
    return spec_has(spec, key) ? spec : (Spec){defaults, spec.variant};
}

static void shape_from_spec(Perceptron *perceptron, Spec spec, size_t dimension) {
    size_t count;
    double *hidden = spec_list(spec, "hidden", 1, MOST_WIDTH, &count);
    perceptron->widths[0] = dimension;
    for (size_t i = 0; i < count; i++) {
        if (count >= MOST_LAYERS || hidden[i] != floor(hidden[i]))
            fail_usage("'%s': hidden= takes up to %d whole numbers", spec.text, MOST_LAYERS - 1);
        perceptron->widths[i + 1] = (size_t)hidden[i];
    }
    perceptron->layers = count + 1;
    perceptron->widths[count + 1] = 1;
    free(hidden);
    perceptron_allocate(perceptron);
}

// Each weight is uniform, with a variance of 1 over its unit's count of inputs.
static void draw_weights(Perceptron *perceptron, Random *random) {
    float *weight = perceptron->weights;
    for (size_t layer = 0; layer < perceptron->layers; layer++) {
        size_t inputs = perceptron->widths[layer] + 1;
        for (size_t i = 0; i < inputs * perceptron->widths[layer + 1]; i++)
            *weight++ = (float)((2 * random_unit(random) - 1) * sqrt(3.0 / (double)inputs));
    }
}

// The loss gains decay w^2 / 2 for each weight w. Without that, thousands of epochs on one log fit
// its noise. A handful of examples would be drowned by it, so they get less.
static float decay_for(Spec spec, const Examples *examples) {
    double seen = 0;
    for (size_t i = 0; i < examples->count; i++)
        seen += examples->weights[i];
    return (float)(spec_number(spec, "decay", 0, 1e6) * MIN(seen / 100, 1));
}

static void *fit(Spec spec, const Examples *examples, const void *previous, Random random) {
    Net *net = NEW(Net, 1);
    net->epochs = spec_count(spec, "epochs", 1, 1000000);
    net->decay = decay_for(spec_with(spec, "decay", examples), examples);
    shape_from_spec(&net->perceptron, spec_with(spec, "hidden", examples), examples->dimension);
    size_t weights = net->perceptron.weight_count;
    if (previous)
        memcpy(net->perceptron.weights, ((const Net *)previous)->perceptron.weights,
               weights * sizeof(float));
    else
        draw_weights(&net->perceptron, &random);
    net->last_gradient = NEW(float, weights);
    net->steps = NEW(float, weights);
    for (size_t w = 0; w < weights; w++)
        net->steps[w] = 0.01F;
    train(net, examples, net->epochs);
    return net;
}

static void refit(void *model, const Examples *examples) {
    Net *net = model;
    train(net, examples, (net->epochs - 1) / EPOCHS_PER_REFIT_EPOCH + 1);
}

static void predict(const void *model, const float *points, size_t count, float *predictions) {
    const Net *net = model;
    perceptron_outputs(&net->perceptron, points, count, predictions);
    for (size_t i = 0; i < count; i++) {
        float share = (MIN(MAX(predictions[i], -1), 1) + 1) / 2;
        predictions[i] = net->low + (net->high - net->low) * share;
    }
}

enum { HIDDEN, LOW, HIGH, WEIGHT };

static void save(const void *model, Parameters *parameters) {
    const Net *net = model;
    for (size_t layer = 1; layer < net->perceptron.layers; layer++)
        parameters_put(parameters, HIDDEN, layer, (float)net->perceptron.widths[layer]);
    parameters_put(parameters, LOW, 0, net->low);
    parameters_put(parameters, HIGH, 0, net->high);
    for (size_t w = 0; w < net->perceptron.weight_count; w++)
        parameters_put(parameters, WEIGHT, 0, net->perceptron.weights[w]);
}

static void *load(Parameters *parameters, size_t dimension) {
    Net *net = NEW(Net, 1);
    Perceptron *perceptron = &net->perceptron;
    size_t layer = 1;
    for (; layer < MOST_LAYERS && parameters_next_is(parameters, HIDDEN); layer++)
        perceptron->widths[layer] = parameters_take_count(parameters, HIDDEN, layer, 1, MOST_WIDTH);
    perceptron->widths[0] = dimension;
    perceptron->widths[layer] = 1;
    perceptron->layers = layer;
    perceptron_allocate(perceptron);
    net->low = parameters_take(parameters, LOW, 0);
    net->high = parameters_take(parameters, HIGH, 0);
    for (size_t w = 0; w < perceptron->weight_count; w++)
        perceptron->weights[w] = parameters_take(parameters, WEIGHT, 0);
    return net;
}

static void release(void *model) {
    Net *net = model;
    free(net->perceptron.weights);
    free(net->steps);
    free(net->last_gradient);
    free(net);
}

const Regressor net_regressor = {
    .variant = {"net", "hidden=,epochs=50,decay=," SHARED_REGRESSOR_KEYS,
                "a neural net, trained by Rprop"},
    .items = (const char *const[]){"hidden", "low", "high", "weight", NULL},
    .fit = fit,
    .starts_from_previous = true,
    .refit = refit,
    .predict = predict,
    .save = save,
    .load = load,
    .release = release,
};
