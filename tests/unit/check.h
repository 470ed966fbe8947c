// Assertions for the unit programs, which tests/unit.bats runs.
#pragma once

#include "base/error.h"

#include <math.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : fail("%s:%d: failed: %s", __FILE__, __LINE__, #condition))

#define CHECK_CLOSE(actual, expected, relative)                                                    \
    check_close(actual, expected, relative, __FILE__, __LINE__)

static inline void check_close(double actual, double expected, double relative, const char *file,
                               int line) {
    if (actual != expected &&
        !(isfinite(expected) && fabs(actual - expected) <= relative * fabs(expected)))
        fail("%s:%d: got %.17g, expected %.17g", file, line, actual, expected);
}
