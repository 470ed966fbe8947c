#include "fit/vector/training.h"

#include "fit/regressor/kdtree.h"

static size_t model_of_row(const Samples *log, size_t row) {
    return log->action_vector ? 0 : log->action[row];
}

// Shares the arrays out among the models, and returns where each one's examples begin.
static size_t *share_out(Training *training, const Samples *log, const QFunction *q) {
    size_t models = q_models_per_stage(q), dimension = q_dimension(q);
    size_t *first = NEW(size_t, models + 1);
    for (size_t row = 0; row < log->count; row++)
        first[model_of_row(log, row) + 1]++;
    training->examples = NEW(Examples, models);
    for (size_t m = 0; m < models; m++) {
        training->examples[m] = (Examples){.count = first[m + 1],
                                           .dimension = dimension,
                                           .inputs = training->inputs + first[m] * dimension,
                                           .low = training->low,
                                           .high = training->high,
                                           .weights = training->weights + first[m],
                                           .targets = training->targets + first[m],
                                           .all_actions = q->candidates != NULL};
        first[m + 1] += first[m];
    }
    return first;
}

static void find_range(Training *training, size_t dimension) {
    for (size_t i = 0; i < dimension; i++)
        training->low[i] = training->high[i] = training->inputs[i];
    for (size_t example = 0; example < training->count; example++)
        widen_range(training->low, training->high, training->inputs + example * dimension,
                    dimension);
}

// Floats must hold sums of weights, and their products.
static float example_weight(double count) {
    return (float)MIN(MAX(count, 1e-12), 1e12);
}

enum { RECENT_STATES = 1024 };

// Rows come in order of their next states, so one that repeats was most likely seen just before.
static uint32_t add_next(Training *training, const Samples *log, const QFunction *q, size_t row,
                         uint32_t *recent) {
    size_t width = q->state_names.count;
    Text state = {(const char *)(log->next + row * width), width * sizeof *log->next};
    uint32_t *known = &recent[hash_text(state) % RECENT_STATES];
    if (*known < training->next_count &&
        memcmp(state.bytes, log->next + training->next_row[*known] * width, state.length) == 0)
        return *known;
    q_scale(q, 0, width, log->next + row * width,
            training->next_states + training->next_count * width);
    training->next_row[training->next_count] = (uint32_t)row;
    return *known = (uint32_t)training->next_count++;
}

Training training_of_log(const Samples *log, const QFunction *q) {
    size_t count = log->count, dimension = q_dimension(q);
    size_t states = q->state_names.count;
    Training training = {.count = count,
                         .inputs = NEW(float, count *dimension),
                         .weights = NEW(float, count),
                         .rewards = NEW(float, count),
                         .targets = NEW(float, count),
                         .successor = NEW(uint32_t, count),
                         .low = NEW(float, dimension),
                         .high = NEW(float, dimension),
                         .next_states = NEW(float, count *states),
                         .next_row = NEW(uint32_t, count)};
    for (size_t row = 0; row < count; row++)
        q_scale(q, 0, states, log->next + row * states, training.next_states + row * states);
    uint32_t *order = kd_order(training.next_states, count, states);
    uint32_t recent[RECENT_STATES] = {0};
    size_t *vacant = share_out(&training, log, q);
    for (size_t i = 0; i < count; i++) {
        size_t row = order[i], example = vacant[model_of_row(log, row)]++;
        q_scale_row(q, log, row, training.inputs + example * dimension);
        training.weights[example] = example_weight(log->weight[row]);
        training.rewards[example] = (float)(log->reward[row] / q->unit);
        training.successor[example] =
            log->done[row] ? NONE : add_next(&training, log, q, row, recent);
    }
    find_range(&training, dimension);
    free(vacant);
    free(order);
    return training;
}

void training_free(Training *training) {
    free(training->examples);
    free(training->inputs);
    free(training->weights);
    free(training->rewards);
    free(training->targets);
    free(training->successor);
    free(training->low);
    free(training->high);
    free(training->next_states);
    free(training->next_row);
}
