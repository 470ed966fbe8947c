#include "fit/lookahead.h"

#include "base/parallel.h"

// Longer blocks use each part of a model more often while it is in the cache. No value depends on
// their length, or on which of them are remembered.
enum { SHORTEST_BLOCK = 128, LONGEST_BLOCK = 8192, BLOCKS_WANTED = 64 };

struct Lookahead {
    const QFunction *q;
    const float *states;
    size_t count, block_length, block_count;
    Located *located; // [block * choices + choice]

    // Of the call under way.
    uint64_t step;
    const Decision *decisions;
    size_t blocks_remembered;
    float *values;
};

Lookahead *lookahead_open(const QFunction *q, const float *states, size_t count) {
    Lookahead *lookahead = NEW(Lookahead, 1);
    size_t length = MIN(MAX(count / BLOCKS_WANTED, SHORTEST_BLOCK), LONGEST_BLOCK);
    *lookahead = (Lookahead){q, states, count, length, .block_count = (count + length - 1) / length};
    lookahead->located = NEW(Located, lookahead->block_count * q->choice_count);
    return lookahead;
}

void lookahead_forget(Lookahead *lookahead) {
    for (size_t i = 0; i < lookahead->block_count * lookahead->q->choice_count; i++)
        located_free(&lookahead->located[i]);
}

void lookahead_close(Lookahead *lookahead) {
    lookahead_forget(lookahead);
    free(lookahead->located);
    free(lookahead);
}

static void predict_block(const Lookahead *lookahead, size_t block, size_t count, size_t choice,
                          float *room, float *predictions) {
    const QFunction *q = lookahead->q;
    const void *model = q_model(q, lookahead->step, choice);
    Located *located = &lookahead->located[block * q->choice_count + choice];
    if (!located->places) {
        size_t first = block * lookahead->block_length * q->state_names.count;
        const float *inputs = q_inputs(q, lookahead->states + first, count, choice, room);
        if (!model || block >= lookahead->blocks_remembered) {
            regressor_predict(q->regressor, model, inputs, count, predictions);
            return;
        }
        *located = averager_locate(q->regressor->averager, model, inputs, count);
    }
    averager_sum(located, q->regressor->averager->values(model), predictions);
}

static void value_block(void *context, size_t block, size_t worker) {
    (void)worker;
    const Lookahead *lookahead = context;
    size_t first = block * lookahead->block_length;
    size_t count = MIN(lookahead->count - first, lookahead->block_length);
    float *values = lookahead->values + first, *predictions = NULL;
    RESIZE(predictions, count * (1 + q_dimension(lookahead->q)));
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
    for (size_t choice = 0; choice < lookahead->q->choice_count; choice++) {
        predict_block(lookahead, block, count, choice, predictions + count, predictions);
        if (lookahead->decisions) {
            for (size_t i = 0; i < count; i++)
                if (lookahead->decisions[first + i].choice == choice)
                    values[i] = predictions[i];
        } else {
            for (size_t i = 0; i < count; i++)
                values[i] = isnan(values[i]) ? predictions[i] : MAX(predictions[i], values[i]);
        }
    }
    free(predictions);
}

// As many as fit in a quarter of memory.
static size_t blocks_affordable(const Lookahead *lookahead) {
    const QFunction *q = lookahead->q;
    const Averager *averager = q->regressor->averager;
    if (!averager)
        return 0;
    size_t terms = 1;
    for (size_t choice = 0; choice < q->choice_count; choice++)
        if (q_model(q, lookahead->step, choice))
            terms += averager->terms(q_model(q, lookahead->step, choice));
    size_t term_bytes = sizeof(uint32_t) + (averager->weighted ? sizeof(float) : 0);
    return memory_limit() / 4 / (lookahead->block_length * terms * term_bytes);
}

void lookahead_values(Lookahead *lookahead, uint64_t step, const Decision *decisions, bool remember,
                      float *values) {
    lookahead->step = step;
    lookahead->decisions = decisions;
    lookahead->values = values;
    lookahead->blocks_remembered = remember ? blocks_affordable(lookahead) : 0;
    parallel_for(lookahead->block_count, value_block, lookahead);
}
