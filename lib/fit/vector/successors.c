#include "fit/vector/successors.h"

#include "base/parallel.h"

// Longer blocks use each part of a model more often while it is in the cache. No value depends on
// their length, or on which of them are remembered.
enum { SHORTEST_BLOCK = 128, LONGEST_BLOCK = 8192, BLOCKS_WANTED = 64 };

// The states of a block in order of their choices, and the terms of only those.
typedef struct {
    uint32_t *states; // null until they are gathered
    Located *by_choice;
} Chosen;

struct Successors {
    const QFunction *q;
    const float *states;
    size_t count, block_length, block_count;
    Located *located;  // [block * choices + choice]
    Chosen *chosen;    // per block
    uint32_t *choices; // per state

    // Of the call under way.
    uint64_t step;
    const Decision *decisions;
    Valuing valuing;
    size_t blocks_remembered;
    float *values;
};

Successors *successors_open(const QFunction *q, const float *states, size_t count) {
    Successors *successors = NEW(Successors, 1);
    size_t length = MIN(MAX(count / BLOCKS_WANTED, SHORTEST_BLOCK), LONGEST_BLOCK);
    *successors =
        (Successors){q, states, count, length, .block_count = (count + length - 1) / length};
    successors->located = NEW(Located, successors->block_count * q->choice_count);
    successors->chosen = NEW(Chosen, successors->block_count);
    successors->choices = NEW(uint32_t, count);
    return successors;
}

static void chosen_free(Chosen *chosen, size_t choice_count) {
    for (size_t choice = 0; chosen->states && choice < choice_count; choice++)
        located_free(&chosen->by_choice[choice]);
    free(chosen->states);
    free(chosen->by_choice);
    *chosen = (Chosen){0};
}

void successors_forget(Successors *successors) {
    for (size_t i = 0; i < successors->block_count * successors->q->choice_count; i++)
        located_free(&successors->located[i]);
    for (size_t block = 0; block < successors->block_count; block++)
        chosen_free(&successors->chosen[block], successors->q->choice_count);
}

void successors_close(Successors *successors) {
    successors_forget(successors);
    free(successors->located);
    free(successors->chosen);
    free(successors->choices);
    free(successors);
}

static void predict_block(const Successors *successors, size_t block, size_t count, size_t choice,
                          float *room, float *predictions) {
    const QFunction *q = successors->q;
    const void *model = q_model(q, successors->step, choice);
    Located *located = &successors->located[block * q->choice_count + choice];
    const Averager *averager = q->regressor->averager;
    if (!averager || !located->places) {
        size_t first = block * successors->block_length * q->state_names.count;
        const float *inputs = q_inputs(q, successors->states + first, count, choice, room);
        if (!averager || !model || block >= successors->blocks_remembered) {
            regressor_predict(q->regressor, model, inputs, count, predictions);
            return;
        }
        *located = averager_locate(averager, model, inputs, count);
    }
    averager_sum(averager, model, located, predictions);
}

// Values each choice of each state, or with `keep`, only the one that the state has.
static void value_choices(const Successors *successors, size_t block, size_t count, bool keep) {
    size_t first = block * successors->block_length;
    float *values = successors->values + first, *predictions = NULL;
    uint32_t *choices = successors->choices + first;
    RESIZE(predictions, count * (1 + q_dimension(successors->q)));
    for (size_t i = 0; i < count; i++) {
        values[i] = NAN;
        choices[i] = successors->decisions ? successors->decisions[first + i].choice : choices[i];
    }
    for (uint32_t choice = 0; choice < successors->q->choice_count; choice++) {
        predict_block(successors, block, count, choice, predictions + count, predictions);
        for (size_t i = 0; i < count; i++) {
            bool taken =
                keep ? choices[i] == choice : isnan(values[i]) | (predictions[i] > values[i]);
            values[i] = taken ? predictions[i] : values[i];
            choices[i] = taken ? choice : choices[i];
        }
    }
    free(predictions);
}

static Chosen gather_chosen(const Located *by_choice, size_t choice_count, const uint32_t *choices,
                            size_t count) {
    Chosen chosen = {NEW(uint32_t, count + 1), NEW(Located, choice_count)};
    uint32_t *states = chosen.states;
    for (uint32_t choice = 0; choice < choice_count; choice++) {
        size_t taken = 0;
        for (uint32_t i = 0; by_choice[choice].places && i < count; i++) {
            states[taken] = i;
            taken += choices[i] == choice;
        }
        if (taken)
            chosen.by_choice[choice] = located_subset(&by_choice[choice], states, taken);
        states += taken;
    }
    return chosen;
}

// As value_choices with `keep`, at the cost of one choice. States that know nothing stay NaN.
static void value_chosen(const Successors *successors, size_t block, size_t count) {
    const QFunction *q = successors->q;
    size_t first = block * successors->block_length, done = 0;
    Chosen *chosen = &successors->chosen[block];
    if (!chosen->states)
        *chosen = gather_chosen(&successors->located[block * q->choice_count], q->choice_count,
                                successors->choices + first, count);
    float *predictions = NEW(float, count);
    for (size_t choice = 0; choice < q->choice_count; choice++) {
        const Located *located = &chosen->by_choice[choice];
        if (located->count)
            averager_sum(q->regressor->averager, q_model(q, successors->step, choice), located,
                         predictions + done);
        done += located->count;
    }
    for (size_t i = 0; i < done; i++)
        successors->values[first + chosen->states[i]] = predictions[i];
    free(predictions);
}

static bool is_remembered(const Successors *successors, size_t block) {
    size_t choice_count = successors->q->choice_count;
    for (size_t choice = 0; choice < choice_count; choice++)
        if (successors->located[block * choice_count + choice].places)
            return true;
    return false;
}

static void value_block(void *context, size_t block, size_t worker) {
    (void)worker;
    const Successors *successors = context;
    size_t count =
        MIN(successors->count - block * successors->block_length, successors->block_length);
    bool rough = successors->valuing == VALUE_ROUGH && successors->q->regressor->averager;
    if (rough && is_remembered(successors, block)) {
        value_chosen(successors, block, count);
    } else {
        chosen_free(&successors->chosen[block], successors->q->choice_count);
        value_choices(successors, block, count, rough || successors->decisions);
    }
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
                       Valuing valuing, float *values) {
    successors->step = step;
    successors->decisions = decisions;
    successors->valuing = valuing;
    successors->values = values;
    successors->blocks_remembered = valuing == VALUE_ONCE ? 0 : blocks_affordable(successors);
    parallel_for(successors->block_count, value_block, successors);
}
