// Q(state, action) for states that are vectors, and the policy of taking the best action.
#pragma once

#include "fit/regressor.h"
#include "world/samples.h"

// A choice is an action label, each of which has a model of its own. Where actions are vectors, a
// choice is a candidate, and one model takes the state and the action together as its inputs.
typedef struct {
    const Regressor *regressor;
    Labels state_names, action_names, action_labels; // as in Samples
    double *centre, *scale;                          // an input is (x - centre) / scale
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

// Scales `count` numbers into the inputs from `first` on.
void q_scale(const QFunction *q, size_t first, size_t count, const double *numbers, float *inputs);

// The inputs for taking `choice` in each scaled state. They are `states` itself, or else `room`.
const float *q_inputs(const QFunction *q, const float *states, size_t count, size_t choice,
                      float *room);

// Fills [choice * count + state] with Q, or NaN where the log has nothing to say.
void q_values(const QFunction *q, uint64_t step, const double *states, size_t count,
              double *values);

// `choice` is NONE, and `value` NaN, where the log has nothing to say of any action.
typedef struct {
    uint32_t choice;
    double value;
} Decision;

// The best choice in each state; the first of any that tie.
void q_decide(const QFunction *q, uint64_t step, const double *states, size_t count,
              Decision *decisions);

// Where each of a policy's names stands among those that `owner` has. Fails unless both have the
// same ones. `stem` is "state" or "action". The caller frees the positions.
size_t *match_names(const Labels *policy, const Labels *others, const char *stem, const char *owner);
