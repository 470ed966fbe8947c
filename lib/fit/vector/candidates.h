// The actions to maximise over, where actions are vectors.
#pragma once

#include "base/spec.h"
#include "world/table/samples.h"

enum { MOST_CANDIDATES = 4096 };

// Returns [candidate * action dimension + i], which the caller frees. Each is an action that the
// log took, so it is one that the world accepts, be its actions a box, a disc, integers or bits.
double *choose_candidates(const Samples *log, Spec spec, size_t *count);

// The candidate that each row's action stands for, or NONE. The caller frees them. Rows that are
// merely nearest to a candidate count only if it was not itself taken several times.
uint32_t *match_candidates(const Samples *log, const double *candidates, size_t count);
