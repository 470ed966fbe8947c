#include "fit/vector/folds.h"

#include "base/random.h"
#include "fit/fit.h"

enum { BLOCKS_PER_FOLD = 10 };

double *deal_folds(const Samples *log, uint64_t seed) {
    size_t block_rows = MAX(log->count / FIT_FOLDS / BLOCKS_PER_FOLD, 1), blocks = 0, offset = 0;
    struct Episode {
        size_t rows;
        uint8_t fold;
    } *episodes = NEW(struct Episode, log->episode_count);
    double *shares = NEW(double, log->count *FIT_FOLDS);
    Random dealer = random_stream(seed, 0);
    for (size_t row = 0; row < log->count; row++) {
        struct Episode *episode = &episodes[log->episode[row]];
        if (episode->rows++ % block_rows == 0) {
            // Each round begins anywhere, or a log that cycles could give each fold one phase.
            if (blocks % FIT_FOLDS == 0)
                offset = random_below(&dealer, FIT_FOLDS);
            episode->fold = (uint8_t)((blocks++ + offset) % FIT_FOLDS);
        }
        double *share = shares + row * FIT_FOLDS, left = log->weight[row];
        if (left <= 1)
            share[episode->fold] = left;
        else
            for (size_t fold = 0; fold < FIT_FOLDS; left -= share[fold++])
                share[fold] = random_share(&dealer, left, FIT_FOLDS - fold);
    }
    free(episodes);
    return shares;
}

// Those of a column's rows that have some weight.
static void *select_rows(const Samples *log, const double *weights, const void *column,
                         size_t size) {
    char *selected = allocate(log->count, size), *to = selected;
    for (size_t row = 0; row < log->count; row++)
        if (weights[row] > 0)
            to = mempcpy(to, (const char *)column + row * size, size);
    return selected;
}

Samples part_of(const Samples *log, const double *weights) {
    Samples part = *log;
    part.state = select_rows(log, weights, log->state, log->state_names.count * sizeof(double));
    part.next = select_rows(log, weights, log->next, log->state_names.count * sizeof(double));
    if (log->action_vector)
        part.action_vector =
            select_rows(log, weights, log->action_vector, log->action_names.count * sizeof(double));
    else
        part.action = select_rows(log, weights, log->action, sizeof *log->action);
    part.reward = select_rows(log, weights, log->reward, sizeof *log->reward);
    part.weight = select_rows(log, weights, weights, sizeof *weights);
    part.done = select_rows(log, weights, log->done, sizeof *log->done);
    part.first = select_rows(log, weights, log->first, sizeof *log->first);
    part.episode = select_rows(log, weights, log->episode, sizeof *log->episode);
    part.count = 0;
    for (size_t row = 0; row < log->count; row++)
        part.count += weights[row] > 0;
    return part;
}

Samples fold_of(const Samples *log, const double *shares, size_t fold, bool inside) {
    double *weights = NEW(double, log->count);
    for (size_t row = 0; row < log->count; row++)
        for (size_t each = 0; each < FIT_FOLDS; each++)
            weights[row] += (each == fold) == inside ? shares[row * FIT_FOLDS + each] : 0;
    Samples part = part_of(log, weights);
    free(weights);
    return part;
}

bool every_fold_has_rows(const Samples *log, const double *shares) {
    unsigned filled = 0;
    for (size_t i = 0; i < log->count * FIT_FOLDS; i++)
        filled |= (unsigned)(shares[i] > 0) << i % FIT_FOLDS;
    return filled == (1U << FIT_FOLDS) - 1;
}

void part_free(Samples *part) {
    void *columns[] = {part->state,  part->next, part->action_vector, part->action, part->reward,
                       part->weight, part->done, part->first,         part->episode};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        free(columns[i]);
}

VectorStarts logged_starts(const Samples *log) {
    double *weights = NEW(double, log->count);
    VectorStarts starts = {0};
    for (size_t row = 0; row < log->count; row++) {
        weights[row] = log->first[row] ? log->weight[row] : 0;
        starts.count += weights[row] > 0;
    }
    starts.states = select_rows(log, weights, log->state, log->state_names.count * sizeof(double));
    starts.weights = select_rows(log, weights, weights, sizeof *weights);
    free(weights);
    return starts;
}
