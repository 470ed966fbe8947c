// Kernel-weighted neighbours (Ormoneit and Sen, 2002), with a width that follows the data's
// density.
#include "base/labels.h"
#include "fit/regressor/groups.h"
#include "fit/regressor/kdtree.h"
#include "fit/regressor/tilt.h"

enum { MOST_NEIGHBOURS = MOST_WANTED - 1, MOST_TILTS = 10 };
enum { USUAL_NEIGHBOURS = 30, FULL_CHARGE_UNTIL = 100 }; // of the square root of the rows

// Examples with the same inputs are one site, with their total weight and their mean target.
typedef struct {
    size_t neighbours, tilts, dimension, site_count;
    float charge; // in standard errors
    float *sites, *weights, *values;
    KdTree *index;
    uint32_t *members; // of the sites; null in a model that was loaded
} Kernel;

static void find_sites(Kernel *kernel, const Examples *examples) {
    size_t dimension = examples->dimension, bytes = dimension * sizeof(float);
    Labels distinct = {0};
    uint32_t *site_of = kernel->members = NEW(uint32_t, examples->count);
    for (size_t i = 0; i < examples->count; i++)
        site_of[i] =
            labels_add(&distinct, (Text){(const char *)(examples->inputs + i * dimension), bytes});
    const float *unordered = (const float *)distinct.bytes.bytes;
    uint32_t *order = kd_order(unordered, distinct.count, dimension);
    uint32_t *position = NEW(uint32_t, distinct.count);
    kernel->site_count = distinct.count;
    kernel->sites = NEW(float, distinct.count *dimension);
    for (uint32_t site = 0; site < distinct.count; site++) {
        memcpy(kernel->sites + site * dimension, unordered + order[site] * dimension, bytes);
        position[order[site]] = site;
    }
    kernel->weights = NEW(float, distinct.count);
    for (size_t i = 0; i < examples->count; i++) {
        site_of[i] = position[site_of[i]];
        kernel->weights[site_of[i]] += examples->weights[i];
    }
    group_members(site_of, examples->count, distinct.count);
    free(position);
    free(order);
    labels_free(&distinct);
}

static void refit(void *model, const Examples *examples) {
    Kernel *kernel = model;
    group_means(examples, kernel->members, kernel->values);
}

static double total_weight(const Examples *examples) {
    double seen = 0;
    for (size_t i = 0; i < examples->count; i++)
        seen += examples->weights[i];
    return seen;
}

static void *fit(Spec spec, const Examples *examples, const void *previous, Random random) {
    (void)previous, (void)random;
    Kernel *kernel = NEW(Kernel, 1);
    double ideal = sqrt(total_weight(examples));
    kernel->neighbours = spec_has(spec, "k") ? spec_count(spec, "k", 1, MOST_NEIGHBOURS)
                                             : (size_t)MIN(MAX(ideal, 1), USUAL_NEIGHBOURS);
    kernel->tilts = spec_count(spec, "tilt", 0, MOST_TILTS);
    // k stops growing, for speed. The charge must still fade, or no log would be long enough for a
    // noisy action to get its due.
    kernel->charge = (float)(examples->caution * MIN(1, sqrt(FULL_CHARGE_UNTIL / ideal)));
    kernel->dimension = examples->dimension;
    find_sites(kernel, examples);
    kernel->index = kd_build(kernel->sites, kernel->site_count, kernel->dimension);
    kernel->values = NEW(float, kernel->site_count);
    refit(kernel, examples);
    return kernel;
}

static size_t terms(const void *model) {
    const Kernel *kernel = model;
    return MIN(kernel->neighbours, kernel->site_count);
}

static const float *values(const void *model) {
    return ((const Kernel *)model)->values;
}

static float charge(const void *model) {
    return ((const Kernel *)model)->charge;
}

// The nearest sites that together weigh k get shares in proportion to w (1 - d^2 / h^2)^2,
// where h is the distance to the site after them. Returns h^2.
static float share_out(const Kernel *kernel, const Neighbour *nearest, size_t found,
                       float *shares) {
    size_t used = 0;
    for (float weight = 0; used < terms(kernel) && weight < (float)kernel->neighbours; used++)
        weight += kernel->weights[nearest[used].point];
    float reach = used < found ? nearest[used].distance : 2 * nearest[used - 1].distance;
    bool all_as_near = !(nearest[0].distance < reach);
    double total = 0;
    for (size_t i = 0; i < used; i++) {
        float nearness = all_as_near ? 1 : (reach - nearest[i].distance) / reach;
        shares[i] = kernel->weights[nearest[i].point] * nearness * nearness;
        total += shares[i];
    }
    for (size_t i = 0; i < terms(kernel); i++)
        shares[i] = i < used ? (float)(shares[i] / total) : 0;
    return reach;
}

// In units of h, and 0 for a site without a share.
static void find_offsets(const Kernel *kernel, const Neighbour *nearest, const float *shares,
                         const float *point, float reach, size_t stride, float *offsets) {
    float scale = 1 / sqrtf(reach);
    for (size_t i = 0; i < terms(kernel); i++) {
        const float *site =
            shares[i] > 0 ? kernel->sites + nearest[i].point * kernel->dimension : point;
        for (size_t input = 0; input < kernel->dimension; input++)
            offsets[input * stride + i] = (site[input] - point[input]) * scale;
    }
}

static void locate(const void *model, const float *points, size_t count, uint32_t *places,
                   float *shares) {
    const Kernel *kernel = model;
    size_t wanted = MIN(kernel->neighbours + 1, kernel->site_count),
           quads = (terms(kernel) + 3) / 4;
    Neighbour nearest[MOST_WANTED];
    Quad *own = NEW(Quad, quads * (1 + kernel->dimension)), *offsets = own + quads;
    for (size_t at = 0; at < count; at++) {
        const float *point = points + at * kernel->dimension;
        kd_search(kernel->index, point, wanted, nearest);
        float reach = share_out(kernel, nearest, wanted, (float *)own);
        if (kernel->tilts && isnormal(reach)) {
            memset(offsets, 0, quads * kernel->dimension * sizeof *offsets);
            find_offsets(kernel, nearest, (float *)own, point, reach, 4 * quads, (float *)offsets);
            tilt_shares(own, offsets, quads, kernel->dimension, kernel->tilts);
        }
        for (size_t i = 0; i < terms(kernel); i++) {
            places[i * count + at] = nearest[i].point;
            shares[i * count + at] = ((float *)own)[i];
        }
    }
    free(own);
}

enum { NEIGHBOURS, AT, WEIGHT, MEAN, TILT, CHARGE };

static void save(const void *model, Parameters *parameters) {
    const Kernel *kernel = model;
    parameters_put(parameters, NEIGHBOURS, 0, (float)kernel->neighbours);
    parameters_put(parameters, TILT, 0, (float)kernel->tilts);
    parameters_put(parameters, CHARGE, 0, kernel->charge);
    for (size_t site = 0; site < kernel->site_count; site++) {
        for (size_t i = 0; i < kernel->dimension; i++)
            parameters_put(parameters, AT, i + 1, kernel->sites[site * kernel->dimension + i]);
        parameters_put(parameters, WEIGHT, 0, kernel->weights[site]);
        parameters_put(parameters, MEAN, 0, kernel->values[site]);
    }
}

static void *load(Parameters *parameters, size_t dimension) {
    Kernel *kernel = NEW(Kernel, 1);
    kernel->neighbours = parameters_take_count(parameters, NEIGHBOURS, 0, 1, MOST_NEIGHBOURS);
    if (parameters_next_is(parameters, TILT)) { // as it is from version 2 on
        kernel->tilts = parameters_take_count(parameters, TILT, 0, 0, MOST_TILTS);
        kernel->charge = parameters_take(parameters, CHARGE, 0);
    }
    kernel->dimension = dimension;
    kernel->site_count = (parameters->count - parameters->taken) / (dimension + 2);
    kernel->sites = NEW(float, kernel->site_count *dimension);
    kernel->weights = NEW(float, kernel->site_count);
    kernel->values = NEW(float, kernel->site_count);
    for (size_t site = 0; site < kernel->site_count; site++) {
        for (size_t i = 0; i < dimension; i++)
            kernel->sites[site * dimension + i] = parameters_take(parameters, AT, i + 1);
        kernel->weights[site] = parameters_take(parameters, WEIGHT, 0);
        kernel->values[site] = parameters_take(parameters, MEAN, 0);
        parameters->damaged |= kernel->weights[site] <= 0;
    }
    parameters->damaged |= kernel->site_count == 0;
    if (!parameters->damaged)
        kernel->index = kd_build(kernel->sites, kernel->site_count, dimension);
    return kernel;
}

static void release(void *model) {
    Kernel *kernel = model;
    kd_free(kernel->index);
    free(kernel->sites);
    free(kernel->weights);
    free(kernel->values);
    free(kernel->members);
    free(kernel);
}

const Regressor kernel_regressor = {
    .variant = {"kernel", "k=,tilt=2,action=0.3," SHARED_REGRESSOR_KEYS,
                "a weighted mean of the k nearest rows"},
    .items = (const char *const[]){"neighbours", "at", "weight", "mean", "tilt", "charge", NULL},
    .version = 2,
    .cautious = true,
    .fit = fit,
    .refit = refit,
    .refit_is_exact = true,
    .averager = &(const Averager){terms, values, locate, .weighted = true, .charge = charge},
    .save = save,
    .load = load,
    .release = release,
};
