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

bool regressor_takes_vectors(const char *spec) {
    if (!spec)
        return true;
    Spec parsed = spec_parse(&regressors, spec);
    return parsed.variant != &grid_regressor.variant || spec_has(parsed, "cells");
}
