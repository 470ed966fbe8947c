// Regressors: each learns one number from a vector, and knows nothing of states or rewards.
#pragma once

#include "base/random.h"
#include "base/spec.h"
#include "fit/regressor/averager.h"
#include "fit/regressor/parameters.h"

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
    float caution;     // the standard errors by which a cautious regressor is to err low
    bool all_actions;  // the action is among the inputs, so this model is the only one
} Examples;

typedef struct {
    Variant variant;
    const char *const *items; // the names of its parameters, ending in null
    unsigned version;         // of the policy format that first had them all; 0 is taken for 1
    bool has_gaps;            // it may know nothing of an input
    bool cautious;            // it heeds Examples.caution

    // `previous` is null, or the last iteration's model of the same inputs.
    void *(*fit)(Spec spec, const Examples *examples, const void *previous, Random random);
    bool starts_from_previous; // otherwise that model may be released first, to save memory

    // Follows new targets for the same inputs, at less cost. An averager changes its values alone.
    // If it is null, every iteration fits afresh.
    void (*refit)(void *model, const Examples *examples);
    bool refit_is_exact; // it gives what `fit` would

    // Set one of the two. They run on any thread, and predict NaN where nothing is known.
    const Averager *averager;
    void (*predict)(const void *model, const float *points, size_t count, float *predictions);

    // `load` sets `damaged` if the parameters make no model. What it returns is then only released.
    void (*save)(const void *model, Parameters *parameters);
    void *(*load)(Parameters *parameters, size_t dimension);
    void (*release)(void *model); // `free` will do for a model in one piece
} Regressor;

extern const Catalogue regressors;

// Null is the default. A bad spec is a usage error.
Spec regressor_spec(const char *text);

static inline const Regressor *regressor_of(Spec spec) {
    return (const Regressor *)spec.variant;
}

// False for a bare `table`, which takes the columns of a state as one label.
bool regressor_takes_vectors(Spec spec);

// A null model knows nothing.
void regressor_predict(const Regressor *regressor, const void *model, const float *points,
                       size_t count, float *predictions);
