// A finite world written out. All but the matrix read back as the same world.
#pragma once

#include "stream/writer.h"
#include "world/model.h"

// The table, with its header: state,action,next_state,reward,done, then probability,start for a
// model and count,start for a log. A Markov chain has no action column.
void export_table(Writer *writer, const Model *model);

// The square matrix of a walk that takes each pair with the chance in `pair_weight`.
void export_matrix(Writer *writer, const Model *model, const double *pair_weight);

typedef enum { CHECKER_PRISM, CHECKER_STORM } Checker;

// PRISM's .pexp or Storm's .drn. If `path`, where the writer writes, ends in ".tra", the
// transitions alone, with the labels, rewards and names in files beside it. `path` and `target` may
// be null.
void export_for_checker(Writer *writer, const char *path, const Model *model, Checker checker,
                        const bool *target);
