#include "fit/vector/folds.h"

#include "fit/fit.h"

enum { BLOCKS_PER_FOLD = 10 };

uint8_t *deal_folds(const Samples *log) {
    size_t block_rows = MAX(log->count / FIT_FOLDS / BLOCKS_PER_FOLD, 1), blocks = 0;
    struct Episode {
        size_t rows;
        uint8_t fold;
    } *episodes = NEW(struct Episode, log->episode_count);
    uint8_t *fold_of = NEW(uint8_t, log->count);
    for (size_t row = 0; row < log->count; row++) {
        struct Episode *episode = &episodes[log->episode[row]];
        if (episode->rows++ % block_rows == 0)
            episode->fold = (uint8_t)(blocks++ % FIT_FOLDS);
        fold_of[row] = episode->fold;
    }
    free(episodes);
    return fold_of;
}

// The rows of one fold, or of all the others.
typedef struct {
    const uint8_t *fold_of;
    size_t row_count;
    uint8_t fold;
    bool inside;
    size_t count;
} Selection;

static void *select_rows(Selection *selection, const void *column, size_t size) {
    char *selected = allocate(selection->row_count, size);
    selection->count = 0;
    for (size_t row = 0; row < selection->row_count; row++)
        if ((selection->fold_of[row] == selection->fold) == selection->inside)
            memcpy(selected + selection->count++ * size, (const char *)column + row * size, size);
    return selected;
}

Samples part_of(const Samples *log, const uint8_t *fold_of, size_t fold, bool inside) {
    Selection rows = {fold_of, log->count, (uint8_t)fold, inside, 0};
    Samples part = *log;
    part.state = select_rows(&rows, log->state, log->state_names.count * sizeof(double));
    part.next = select_rows(&rows, log->next, log->state_names.count * sizeof(double));
    if (log->action_vector)
        part.action_vector =
            select_rows(&rows, log->action_vector, log->action_names.count * sizeof(double));
    else
        part.action = select_rows(&rows, log->action, sizeof *log->action);
    part.reward = select_rows(&rows, log->reward, sizeof *log->reward);
    part.weight = select_rows(&rows, log->weight, sizeof *log->weight);
    part.done = select_rows(&rows, log->done, sizeof *log->done);
    part.first = select_rows(&rows, log->first, sizeof *log->first);
    part.episode = select_rows(&rows, log->episode, sizeof *log->episode);
    part.count = rows.count;
    return part;
}

void part_free(Samples *part) {
    void *columns[] = {part->state,  part->next, part->action_vector, part->action, part->reward,
                       part->weight, part->done, part->first,         part->episode};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        free(columns[i]);
}

VectorStarts logged_starts(const Samples *log) {
    Selection firsts = {(const uint8_t *)log->first, log->count, true, true, 0};
    VectorStarts starts;
    starts.states = select_rows(&firsts, log->state, log->state_names.count * sizeof(double));
    starts.weights = select_rows(&firsts, log->weight, sizeof *log->weight);
    starts.count = firsts.count;
    return starts;
}
