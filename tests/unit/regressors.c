// What every regressor must do, and then each one's parts against plain versions of them.
#include "check.h"
#include "fit/regressor/kdtree.h"
#include "fit/regressor/perceptron.h"
#include "fit/regressor/regressor.h"
#include "fit/regressor/tree.h"

extern const Regressor trees_regressor, grid_regressor;

enum { COUNT = 2003, MOST = 12, PROBES = 203 };

typedef struct {
    float inputs[COUNT * MOST], targets[COUNT], weights[COUNT], low[MOST], high[MOST];
    float probes[PROBES * MOST];
    Examples examples;
} Data;

static float truth(const float *x) {
    return x[0] * x[0] - x[1];
}

static Data *make_data(size_t dimension) {
    Data *data = NEW(Data, 1);
    Random random = random_stream(1, dimension);
    for (size_t i = 0; i < COUNT * dimension; i++)
        data->inputs[i] = (float)(2 * random_unit(&random) - 1);
    for (size_t i = 0; i < PROBES * dimension; i++)
        data->probes[i] = (float)(1.8 * random_unit(&random) - 0.9);
    for (size_t i = 0; i < COUNT; i++) {
        data->targets[i] = truth(data->inputs + i * dimension);
        data->weights[i] = 1;
    }
    for (size_t i = 0; i < dimension; i++)
        data->low[i] = -(data->high[i] = 1);
    data->examples = (Examples){COUNT,         dimension,     data->inputs, data->low, data->high,
                                data->weights, data->targets, -2,           .most = 2};
    return data;
}

static Spec spec_of(const Variant *variant) {
    return spec_parse(&regressors,
                      variant == &grid_regressor.variant ? "table:cells=12" : variant->name);
}

static double error_of(const Regressor *regressor, const void *model, const Data *data,
                       float sign) {
    float predictions[PROBES];
    regressor_predict(regressor, model, data->probes, PROBES, predictions);
    double squares = 0;
    for (size_t i = 0; i < PROBES; i++)
        squares +=
            pow(predictions[i] - sign * truth(data->probes + i * data->examples.dimension), 2);
    return sqrt(squares / PROBES);
}

// A loaded model, asked one point at a time, agrees to the bit with the original, asked in bulk.
static void check_saving(const Regressor *regressor, const void *model, const Data *data) {
    Parameters saved = {0};
    regressor->save(model, &saved);
    void *loaded = regressor->load(&saved, 2);
    CHECK(!saved.damaged && saved.taken == saved.count);
    float together[PROBES], alone;
    regressor_predict(regressor, model, data->probes, PROBES, together);
    for (size_t i = 0; i < PROBES; i++) {
        regressor_predict(regressor, loaded, data->probes + 2 * i, 1, &alone);
        CHECK(alone == together[i]);
    }
    regressor->release(loaded);

    Parameters cut = {saved.list, .count = saved.count - 1};
    regressor->release(regressor->load(&cut, 2));
    CHECK(cut.damaged || cut.taken < cut.count);
    saved.list[1].index = 77;
    saved.taken = 0;
    regressor->release(regressor->load(&saved, 2));
    CHECK(saved.damaged || saved.taken < saved.count);
    free(saved.list);
}

static void check_learning(Spec spec) {
    const Regressor *regressor = (const Regressor *)spec.variant;
    Data *data = make_data(2);
    void *model = regressor->fit(spec, &data->examples, NULL, random_stream(1, 1));
    CHECK(error_of(regressor, model, data, 1) < 0.1); // a constant's is 0.57
    check_saving(regressor, model, data);
    for (size_t i = 0; i < COUNT; i++)
        data->targets[i] = -data->targets[i];
    for (int i = 0; regressor->refit && i < 30; i++)
        regressor->refit(model, &data->examples);
    CHECK(!regressor->refit || error_of(regressor, model, data, -1) < 0.1);
    regressor->release(model);
    free(data);
}

static void check_weights(Spec spec) {
    const Regressor *regressor = (const Regressor *)spec.variant;
    const float inputs[] = {0.5F, 0.5F}, weights[] = {3, 1}, targets[] = {0, 1};
    Examples twice_seen = {2, 1, inputs, inputs, inputs, weights, targets, 0, .most = 1};
    void *model = regressor->fit(spec, &twice_seen, NULL, random_stream(1, 1));
    float prediction;
    regressor_predict(regressor, model, inputs, 1, &prediction);
    CHECK_CLOSE(prediction, 0.25, 0.02);
    regressor->release(model);
}

// Full trees give back their targets, and choosing among cuts finds the two inputs that matter.
static void check_trees(size_t dimension) {
    Data *data = make_data(dimension);
    void *model = trees_regressor.fit(spec_of(&trees_regressor.variant), &data->examples, NULL,
                                      random_stream(1, 1));
    float predictions[COUNT];
    regressor_predict(&trees_regressor, model, data->inputs, COUNT, predictions);
    for (size_t i = 0; i < COUNT; i++)
        CHECK_CLOSE(predictions[i], data->targets[i], 1e-6);
    CHECK(error_of(&trees_regressor, model, data, 1) < 0.02);
    trees_regressor.release(model);
    free(data);
}

static void check_threshold_goes_low(void) {
    Parameter nodes[] = {{TREE_SPLIT, 1, -0.5F}, {TREE_LEAF, 0, 1}, {TREE_LEAF, 0, 2}};
    void *model = trees_regressor.load(&(Parameters){nodes, .count = COUNT_OF(nodes)}, 1);
    float predictions[2];
    regressor_predict(&trees_regressor, model, (float[]){-0.5F, nextafterf(-0.5F, 0)}, 2,
                      predictions);
    CHECK(predictions[0] == 1 && predictions[1] == 2);
    trees_regressor.release(model);
}

static float kernel_at(const char *spec, const Examples *examples, const float *point) {
    const Regressor *kernel = regressor_of(regressor_spec(spec));
    void *model = kernel->fit(regressor_spec(spec), examples, NULL, random_stream(1, 1));
    float prediction;
    regressor_predict(kernel, model, point, 1, &prediction);
    kernel->release(model);
    return prediction;
}

// On a plane, a mean errs by as much as its neighbours lie to one side, which tilting undoes.
static void check_tilt(void) {
    Data *data = make_data(3);
    for (size_t i = 0; i < COUNT; i++)
        data->targets[i] = data->inputs[3 * i] - data->inputs[3 * i + 2];
    double plain = 0, tilted = 0;
    for (const float *x = data->probes; x < data->probes + 60; x += 3) {
        plain += fabsf(kernel_at("kernel:tilt=0", &data->examples, x) - (x[0] - x[2]));
        tilted += fabsf(kernel_at("kernel", &data->examples, x) - (x[0] - x[2]));
    }
    CHECK(tilted < plain / 4);
    // No share is negative, so it never extrapolates.
    CHECK(kernel_at("kernel", &data->examples, (float[]){1.5F, 0, -1.5F}) <= 2);
    free(data);
}

// Midway between targets of 0 and 1, sd sqrt(Σ share²) is sqrt(1/8).
static void check_charge(void) {
    const float inputs[] = {-1, 1}, weights[] = {1, 1}, targets[] = {0, 1}, middle = 0;
    Examples pair = {2, 1, inputs, inputs, inputs + 1, weights, targets, 0, 1, .caution = 1};
    CHECK_CLOSE(kernel_at("kernel:k=2", &pair, &middle), 0.5 - sqrt(0.125), 1e-6);
    pair.caution = 5;
    CHECK(kernel_at("kernel:k=2", &pair, &middle) == 0);
}

static float squared_distance(const float *a, const float *b, size_t dimension) {
    float sum = 0;
    for (size_t i = 0; i < dimension; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

// The share of the neighbours found that are truly among the nearest.
static double search_recall(size_t dimension) {
    enum { WANTED = 11 };
    Data *data = make_data(dimension);
    uint32_t *order = kd_order(data->inputs, COUNT, dimension);
    float *points = NEW(float, COUNT *dimension);
    for (size_t i = 0; i < COUNT; i++)
        memcpy(points + i * dimension, data->inputs + order[i] * dimension,
               dimension * sizeof *points);
    KdTree *tree = kd_build(points, COUNT, dimension);
    size_t right = 0;
    for (const float *probe = data->probes; probe < data->probes + PROBES * dimension;
         probe += dimension) {
        Neighbour nearest[WANTED];
        kd_search(tree, probe, WANTED, nearest);
        for (size_t k = 0; k < WANTED; k++) {
            float distance =
                squared_distance(probe, points + nearest[k].point * dimension, dimension);
            CHECK(distance == nearest[k].distance);
            CHECK(k == 0 || nearest[k - 1].distance < distance);
            size_t nearer = 0;
            for (size_t i = 0; i < COUNT; i++)
                nearer += squared_distance(probe, points + i * dimension, dimension) < distance;
            right += nearer < WANTED;
        }
    }
    kd_free(tree);
    free(points);
    free(order);
    free(data);
    return (double)right / PROBES / WANTED;
}

static double loss(const Perceptron *net, const Data *data) {
    float outputs[PROBES];
    perceptron_outputs(net, data->inputs, PROBES, outputs);
    double sum = 0;
    for (size_t i = 0; i < PROBES; i++)
        sum += data->weights[i] * pow(outputs[i] - data->targets[i], 2) / 2;
    return sum;
}

static void check_gradient(void) {
    Data *data = make_data(3);
    for (size_t i = 0; i < PROBES; i++)
        data->weights[i] = (float)(1 + i % 3);
    Perceptron net = {.layers = 3, .widths = {3, 5, 4, 1}};
    perceptron_allocate(&net);
    memcpy(net.weights, data->probes, net.weight_count * sizeof(float));
    float *gradient = NEW(float, net.weight_count);
    perceptron_gradient(&net, data->inputs, data->targets, data->weights, PROBES, gradient);
    for (size_t w = 0; w < net.weight_count; w++) {
        float weight = net.weights[w], step = 1.0F / 512;
        net.weights[w] = weight + step;
        double above = loss(&net, data);
        net.weights[w] = weight - step;
        double slope = (above - loss(&net, data)) / 2 / step;
        net.weights[w] = weight;
        CHECK(fabs(gradient[w] - slope) < 0.01 + 0.005 * fabs(slope));
    }
    free(gradient);
    free(net.weights);
    free(data);
}

int main(void) {
    for (const Variant *const *variant = regressors.variants; *variant; variant++) {
        check_learning(spec_of(*variant));
        check_weights(spec_of(*variant));
    }
    for (size_t dimension = 2; dimension <= MOST; dimension += 3)
        check_trees(dimension);
    CHECK(search_recall(1) == 1 && search_recall(3) == 1);
    CHECK(search_recall(10) > 0.95);
    check_threshold_goes_low();
    check_tilt();
    check_charge();
    check_gradient();
}
