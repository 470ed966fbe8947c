// Parts of a log of vectors.
#pragma once

#include "world/start.h"
#include "world/table/samples.h"

// Each fold's share of each row's count: [row * FIT_FOLDS + fold], which the caller frees. Episodes
// are dealt out whole, but for those so long that they must be cut into blocks. A row that was seen
// several times is dealt out at random.
double *deal_folds(const Samples *log, uint64_t seed);
bool every_fold_has_rows(const Samples *log, const double *shares);

// A copy of the rows with those weights, less any of weight 0. It borrows the log's names.
Samples part_of(const Samples *log, const double *weights);

// The part inside a fold, or outside it.
Samples fold_of(const Samples *log, const double *shares, size_t fold, bool inside);
void part_free(Samples *part);

VectorStarts logged_starts(const Samples *log);
