// Parts of a log of vectors.
#pragma once

#include "world/start.h"
#include "world/table/samples.h"

// Each row's fold. Episodes are dealt out whole, but for those so long that they must be cut into
// blocks. The caller frees it.
uint8_t *deal_folds(const Samples *log);

// A copy of the rows inside a fold, or outside it. It borrows the log's names.
Samples part_of(const Samples *log, const uint8_t *fold_of, size_t fold, bool inside);
void part_free(Samples *part);

VectorStarts logged_starts(const Samples *log);
