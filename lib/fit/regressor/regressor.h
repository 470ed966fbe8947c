// Regressors: each learns one number from a vector, and knows nothing of states or rewards.
#pragma once

#include "base/random.h"
#include "base/spec.h"

// Ends every regressor's keys. The fit reads it, for actions that are vectors.
#define SHARED_REGRESSOR_KEYS "candidates="

enum { MOST_INPUTS = 1000 };

// In size. Squares of inputs must still add up in a float.
#define LARGEST_INPUT 1e15F

// Inputs come centred and scaled, and targets come in units of the largest reward.
typedef struct {
    size_t count, dimension;
    const float *inputs;     // [example * dimension + i]
    const float *low, *high; // each input's range over the whole log
    const float *weights;    // above 0: how many times each example was seen
    const float *targets;
    float least, most; // of the targets, over the whole log
} Examples;

// A fitted regressor is saved as a list of these, one to a row of the policy file.
typedef struct {
    uint16_t item; // a position in Regressor.items
    uint16_t index;
    float value; // finite
} Parameter;

// Empty when zeroed. Release with free(parameters.list).
typedef struct {
    Parameter *list;
    size_t count, capacity;
    size_t taken;
    bool damaged; // something other than what was asked for came next
} Parameters;

void parameters_put(Parameters *parameters, size_t item, size_t index, float value);
bool parameters_next_is(const Parameters *parameters, size_t item);

// The next parameter's value. Unless it has this item and index, sets `damaged` and returns 0.
float parameters_take(Parameters *parameters, size_t item, size_t index);

// The same for a whole number in a range. It returns `least` in place of a bad one.
size_t parameters_take_count(Parameters *parameters, size_t item, size_t index, size_t least,
                             size_t most);

// A regressor that predicts by a weighted mean of stored values. Where those terms lie does not
// change from one iteration to the next, so the fit looks them up once.
typedef struct {
    size_t (*terms)(const void *model); // per prediction
    const float *(*values)(const void *model);

    // Fills [term * count + point] of `places`, with positions among the values, and of `shares`,
    // with weights that sum to 1. `shares` is null unless `weighted`.
    void (*locate)(const void *model, const float *points, size_t count, uint32_t *places,
                   float *shares);
    bool weighted;
} Averager;

typedef struct {
    Variant variant;
    const char *const *items; // the names of its parameters, ending in null

    // `previous` is null, or the last iteration's model of the same inputs.
    void *(*fit)(Spec spec, const Examples *examples, const void *previous, Random random);
    bool starts_from_previous; // otherwise that model may be released first, to save memory

    // Follows new targets for the same inputs, at less cost. An averager changes its values alone.
    void (*refit)(void *model, const Examples *examples);
    bool refit_is_exact; // it gives what `fit` would

    // Set one of the two. They run on any thread, and predict NaN where nothing is known.
    const Averager *averager;
    void (*predict)(const void *model, const float *points, size_t count, float *predictions);

    // `load` sets `damaged` if the parameters make no model. What it returns is then only released.
    void (*save)(const void *model, Parameters *parameters);
    void *(*load)(Parameters *parameters, size_t dimension);
    void (*release)(void *model);
} Regressor;

extern const Catalogue regressors;

// False for a bare `table`, which takes the columns of a state as one label; true for null.
// A bad spec is a usage error, so call it before reading the log.
bool regressor_takes_vectors(const char *spec);

// The terms of an averager's predictions at some points. Empty when zeroed.
typedef struct {
    uint32_t *places;
    float *shares;
    size_t count, terms;
} Located;

Located averager_locate(const Averager *averager, const void *model, const float *points,
                        size_t count);
void averager_sum(const Located *located, const float *values, float *predictions);
void located_free(Located *located);

// A null model knows nothing.
void regressor_predict(const Regressor *regressor, const void *model, const float *points,
                       size_t count, float *predictions);

// Gives each group the weighted mean of its examples' targets.
void group_means(const Examples *examples, const uint32_t *group_of, size_t group_count,
                 float *means);
