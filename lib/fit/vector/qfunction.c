#include "fit/vector/qfunction.h"

#include "base/error.h"
#include "fit/vector/candidates.h"

#include <float.h>

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The median, and half the range of the middle 68%: a normal variable's mean and sd, but not moved
// by a wild value. A column that is mostly one value is scaled by its widest swing.
static Input measure_input(const double *vectors, size_t count, size_t stride, size_t position) {
    const double *column = vectors + position;
    enum { MOST_SAMPLED = 4096 };
    double sample[MOST_SAMPLED];
    size_t taken = MIN(count, MOST_SAMPLED);
    Random random = random_stream(0, 0);
    for (size_t i = 0; i < taken; i++)
        sample[i] = column[(taken == count ? i : random_below(&random, count)) * stride];
    qsort(sample, taken, sizeof *sample, compare_numbers);
    size_t tail = taken * 16 / 100;
    Input input = {sample[taken / 2], sample[taken - 1 - tail] / 2 - sample[tail] / 2, position};
    if (input.scale > 0)
        return input;
    for (size_t i = 0; i < count; i++)
        input.scale = fmax(input.scale, fabs(column[i * stride] / 2 - input.centre / 2));
    input.scale = input.scale > 0 ? input.scale : 1;
    return input;
}

// A power of two, so that dividing by it rounds nothing.
static double reward_unit(const Samples *log) {
    double largest = 0;
    for (size_t row = 0; row < log->count; row++)
        largest = MAX(largest, fabs(log->reward[row]));
    return largest > 0 ? ldexp(1, ilogb(largest)) : 1;
}

QFunction *q_for_log(const Samples *log, Spec spec, size_t stage_count) {
    QFunction *q = NEW(QFunction, 1);
    q->regressor = regressor_of(spec);
    q->state_names = labels_copy(&log->state_names);
    q->action_names = labels_copy(&log->action_names);
    q->action_labels = labels_copy(&log->action_labels);
    if (q_dimension(q) > MOST_INPUTS)
        fail("%s: states and actions have %zu dimensions together, and the most is %d", log->name,
             q_dimension(q), MOST_INPUTS);
    q->inputs = NEW(Input, q_dimension(q));
    size_t states = q->state_names.count, actions = q->action_names.count;
    for (size_t i = 0; i < states; i++)
        q->inputs[i] = measure_input(log->state, log->count, states, i);
    double action_weight = spec_has(spec, "action") ? spec_number(spec, "action", 1e-3, 1e3) : 1;
    for (size_t i = 0; i < actions; i++) {
        q->inputs[states + i] = measure_input(log->action_vector, log->count, actions, i);
        q->inputs[states + i].scale = MIN(q->inputs[states + i].scale / action_weight, DBL_MAX);
    }
    q->unit = reward_unit(log);
    q->choice_count = q->action_labels.count;
    if (actions)
        q->candidates = choose_candidates(log, spec, &q->choice_count);
    q->stage_count = stage_count;
    q->models = NEW(void *, stage_count *q_models_per_stage(q));
    return q;
}

void q_free(QFunction *q) {
    if (!q)
        return;
    for (size_t i = 0; i < q->stage_count * q_models_per_stage(q); i++)
        if (q->models[i])
            q->regressor->release(q->models[i]);
    labels_free(&q->state_names);
    labels_free(&q->action_names);
    labels_free(&q->action_labels);
    free(q->inputs);
    free(q->candidates);
    free(q->models);
    free(q);
}

void q_scale(const QFunction *q, size_t first, size_t count, const double *numbers, float *inputs) {
    for (size_t i = 0; i < count; i++) {
        Input from = q->inputs[first + i];
        double input = (numbers[from.position] - from.centre) / from.scale;
        inputs[i] = (float)MAX(MIN(input, LARGEST_INPUT), -LARGEST_INPUT) + 0.0F; // never -0
    }
}

void q_scale_row(const QFunction *q, const Samples *log, size_t row, float *inputs) {
    size_t states = q->state_names.count, actions = q->action_names.count;
    q_scale(q, 0, states, log->state + row * states, inputs);
    if (actions)
        q_scale(q, states, actions, log->action_vector + row * actions, inputs + states);
}

const float *q_inputs(const QFunction *q, const float *states, size_t count, size_t choice,
                      float *room) {
    if (!q->candidates)
        return states;
    size_t state_width = q->state_names.count, action_width = q->action_names.count;
    float action[MOST_INPUTS], *input = room;
    q_scale(q, state_width, action_width, q->candidates + choice * action_width, action);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < state_width; j++)
            *input++ = *states++;
        for (size_t j = 0; j < action_width; j++)
            *input++ = action[j];
    }
    return room;
}

void q_values(const QFunction *q, uint64_t step, const double *states, size_t count,
              double *values) {
    size_t width = q->state_names.count;
    float *scaled = NEW(float, count *(width + q_dimension(q) + 1));
    float *room = scaled + count * width, *predictions = room + count * q_dimension(q);
    for (size_t i = 0; i < count; i++)
        q_scale(q, 0, width, states + i * width, scaled + i * width);
    for (size_t choice = 0; choice < q->choice_count; choice++) {
        regressor_predict(q->regressor, q_model(q, step, choice),
                          q_inputs(q, scaled, count, choice, room), count, predictions);
        for (size_t i = 0; i < count; i++)
            values[choice * count + i] = predictions[i] * q->unit;
    }
    free(scaled);
}
