// Q(state, action) for states that are vectors.
#pragma once

#include "fit/regressor/regressor.h"
#include "world/table/samples.h"

enum { MOST_STAGES = 10000, MOST_ACTION_LABELS = 10000 };

// What a regressor sees of one dimension: (x[position] - centre) / scale.
typedef struct {
    double centre, scale;
    size_t position;
} Input;

// A choice is an action label, each of which has a model of its own. Where actions are vectors, a
// choice is a candidate, and one model takes the state and the action together as its inputs.
typedef struct {
    const Regressor *regressor;
    Labels state_names, action_names, action_labels; // as in Samples
    Input *inputs;                                   // the state's, then the action's
    double unit;                                     // what a prediction of 1 is worth
    size_t choice_count;
    double *candidates; // [choice * action dimension + i]; null for labels

    // Stage t is for when t steps have been taken, and the last is for ever after.
    size_t stage_count;
    void **models; // [stage * models per stage + i]; null for an action that was never taken
} QFunction;

static inline size_t q_dimension(const QFunction *q) {
    return (size_t)q->state_names.count + q->action_names.count;
}

static inline size_t q_models_per_stage(const QFunction *q) {
    return q->candidates ? 1 : q->choice_count;
}

static inline const void *q_model(const QFunction *q, uint64_t step, size_t choice) {
    size_t stage = MIN(step, q->stage_count - 1);
    return q->models[stage * q_models_per_stage(q) + (q->candidates ? 0 : choice)];
}

// Takes its names, scales and choices from the log, and has no models yet.
QFunction *q_for_log(const Samples *log, Spec spec, size_t stage_count);
void q_free(QFunction *q);

// Makes the `count` inputs from `first` on, out of a state or an action.
void q_scale(const QFunction *q, size_t first, size_t count, const double *numbers, float *inputs);

// Makes all the inputs, out of a row's own state and action.
void q_scale_row(const QFunction *q, const Samples *log, size_t row, float *inputs);

// The inputs for taking `choice` in each scaled state. They are `states` itself, or else `room`.
const float *q_inputs(const QFunction *q, const float *states, size_t count, size_t choice,
                      float *room);

// Fills [choice * count + state] with Q, or NaN where the log has nothing to say.
void q_values(const QFunction *q, uint64_t step, const double *states, size_t count,
              double *values);
