// The table of regressors.
#include "fit/regressor/regressor.h"

// The first is the default.
#define EACH_REGRESSOR(ROW)                                                                        \
    ROW(trees_regressor)                                                                           \
    ROW(kernel_regressor)                                                                          \
    ROW(net_regressor)                                                                             \
    ROW(grid_regressor)

#define DECLARED(regressor) extern const Regressor regressor;
EACH_REGRESSOR(DECLARED)

#define LISTED(regressor) &(regressor).variant,
const Catalogue regressors = {"regressor", (const Variant *const[]){EACH_REGRESSOR(LISTED) NULL}};

Spec regressor_spec(const char *text) {
    return spec_parse(&regressors, text ? text : regressors.variants[0]->name);
}

bool regressor_takes_vectors(Spec spec) {
    return regressor_of(spec) != &grid_regressor || spec_has(spec, "cells");
}
