#include "fit/successors.h"

#include "base/parallel.h"

// Longer blocks use each part of a model more often while it is in the cache. No value depends on
// their length, or on which of them are remembered.
enum { SHORTEST_BLOCK = 128, LONGEST_BLOCK = 8192, BLOCKS_WANTED = 64 };

struct Successors {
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

Successors *successors_open(const QFunction *q, const float *states, size_t count) {
    Successors *successors = NEW(Successors, 1);
    size_t length = MIN(MAX(count / BLOCKS_WANTED, SHORTEST_BLOCK), LONGEST_BLOCK);
    *successors =
        (Successors){q, states, count, length, .block_count = (count + length - 1) / length};
    successors->located = NEW(Located, successors->block_count * q->choice_count);
    return successors;
}

void successors_forget(Successors *successors) {
    for (size_t i = 0; i < successors->block_count * successors->q->choice_count; i++)
        located_free(&successors->located[i]);
}

void successors_close(Successors *successors) {
    successors_forget(successors);
    free(successors->located);
    free(successors);
}

static void predict_block(const Successors *successors, size_t block, size_t count, size_t choice,
                          float *room, float *predictions) {
    const QFunction *q = successors->q;
    const void *model = q_model(q, successors->step, choice);
    Located *located = &successors->located[block * q->choice_count + choice];
    if (!located->places) {
        size_t first = block * successors->block_length * q->state_names.count;
        const float *inputs = q_inputs(q, successors->states + first, count, choice, room);
        if (!model || block >= successors->blocks_remembered) {
            regressor_predict(q->regressor, model, inputs, count, predictions);
            return;
        }
        *located = averager_locate(q->regressor->averager, model, inputs, count);
    }
    averager_sum(located, q->regressor->averager->values(model), predictions);
}

static void value_block(void *context, size_t block, size_t worker) {
    (void)worker;
    const Successors *successors = context;
    size_t first = block * successors->block_length;
    size_t count = MIN(successors->count - first, successors->block_length);
    float *values = successors->values + first, *predictions = NULL;
    RESIZE(predictions, count * (1 + q_dimension(successors->q)));
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
    for (size_t choice = 0; choice < successors->q->choice_count; choice++) {
        predict_block(successors, block, count, choice, predictions + count, predictions);
        if (successors->decisions) {
            for (size_t i = 0; i < count; i++)
                if (successors->decisions[first + i].choice == choice)
                    values[i] = predictions[i];
        } else {
            for (size_t i = 0; i < count; i++)
                values[i] = isnan(values[i]) ? predictions[i] : MAX(predictions[i], values[i]);
        }
    }
    free(predictions);
}

// As many as fit in a quarter of memory.
static size_t blocks_affordable(const Successors *successors) {
    const QFunction *q = successors->q;
    const Averager *averager = q->regressor->averager;
    if (!averager)
        return 0;
    size_t terms = 1;
    for (size_t choice = 0; choice < q->choice_count; choice++)
        if (q_model(q, successors->step, choice))
            terms += averager->terms(q_model(q, successors->step, choice));
    size_t term_bytes = sizeof(uint32_t) + (averager->weighted ? sizeof(float) : 0);
    return memory_limit() / 4 / (successors->block_length * terms * term_bytes);
}

void successors_values(Successors *successors, uint64_t step, const Decision *decisions,
                       bool remember, float *values) {
    successors->step = step;
    successors->decisions = decisions;
    successors->values = values;
    successors->blocks_remembered = remember ? blocks_affordable(successors) : 0;
    parallel_for(successors->block_count, value_block, successors);
}
