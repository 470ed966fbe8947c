// Some or all of a log's rows, and the decision problem that they imply.
#pragma once

#include "plan/schedule.h"

// Laid out as the model of the whole log, which it borrows.
typedef struct {
    const Model *model;
    double size;            // in rows
    double *count, *reward; // per outcome; the reward is the mean
    double *seen;           // per pair

    // Per pair, the share of the state's rows. It is the policy that was logged.
    double *share;
    bool *lacking; // per state: it is no ending, but there is no row from it
} Slice;

Slice slice_whole(const Model *model);
Slice slice_fold(const Model *model, size_t fold);
Slice slice_other_folds(const Model *model, size_t fold);

// The rows of `slice`, and those of `whole` from the states that it lacks.
Slice slice_fill(const Slice *slice, const Slice *whole);
void slice_free(Slice *slice);

// Whether the pair, or any pair, has turned out in more than one way.
bool pair_varies(const Slice *slice, uint32_t pair);
bool slice_is_noisy(const Slice *slice);

// States and pairs keep their numbers. A pair without rows is not on offer. One more state, the
// unknown, stands for all that the slice lacks, and is worth no more than the worst of the others.
Mdp slice_mdp(const Slice *slice, Span span);

// Where an outcome leads in that problem, or NONE if no value follows.
static inline uint32_t slice_next(const Slice *slice, uint32_t outcome) {
    const Model *model = slice->model;
    if (model->done[outcome])
        return NONE;
    return slice->lacking[model->next[outcome]] ? model->state_count : model->next[outcome];
}
