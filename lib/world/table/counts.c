#include "world/table/counts.h"

#include "base/error.h"
#include "base/hints.h"
#include "base/precise.h"

enum { EXCESS, EXCESS_LOW, SQUARED_EXCESS, FIRST_FOLD };

static size_t detail_width(const Counts *counts) {
    return counts->pools_rewards ? FIRST_FOLD + 2 * counts->folds : 0;
}

static void add_row(Counts *counts, Outcome outcome) {
    size_t row = counts->builder.row_count, width = detail_width(counts);
    builder_add(&counts->builder, outcome);
    counts->builder.rows[row].weight = 0;
    if (width) {
        RESERVE(counts->details, counts->detail_capacity, (row + 1) * width);
        memset(counts->details + row * width, 0, width * sizeof(double));
    }
}

// The row that has this key, which is added with no weight if there is none.
INLINED uint32_t row_of_key(Counts *counts, const Waiting *waiting) {
    uint32_t fresh = (uint32_t)counts->builder.row_count;
    uint32_t row = map_intern(&counts->index, waiting->key, fresh);
    if (row == fresh)
        add_row(counts, waiting->outcome);
    return row;
}

INLINED bool is_same(const Counts *counts, const Outcome *a, const Outcome *b) {
    return a->state == b->state && a->action == b->action && a->next == b->next &&
           a->done == b->done && (counts->pools_rewards || a->reward == b->reward);
}

// Each fold's entry is a count, followed by a reward sum if `stride` is 2.
static inline void deal(Counts *counts, double *entries, size_t stride, double weight,
                        double reward, uint64_t lot) {
    size_t fold = weight > 1 ? 0 : (size_t)((__uint128_t)mix_bits(lot) * counts->folds >> 64);
    for (bool is_whole = weight <= 1; weight > 0; fold++) {
        double share =
            is_whole ? weight : random_share(&counts->dealer, weight, counts->folds - fold);
        entries[fold * stride] += share;
        if (stride == 2)
            entries[fold * stride + 1] += share * reward;
        weight -= share;
    }
}

INLINED void add_to_row(Counts *counts, uint32_t row, const Outcome *seen, uint64_t lot) {
    Outcome *outcome = &counts->builder.rows[row];
    outcome->weight += seen->weight;
    if (seen->reward != outcome->reward) {
        double *details = counts->details + row * detail_width(counts);
        Precise excess = exact_sum(seen->reward, -outcome->reward);
        details[SQUARED_EXCESS] += seen->weight * excess.high * excess.high;
        if (seen->weight != 1)
            excess = precise_multiply(excess, precise_of(seen->weight));
        Precise sum = precise_add((Precise){details[EXCESS], details[EXCESS_LOW]}, excess);
        details[EXCESS] = sum.high;
        details[EXCESS_LOW] = sum.low;
    }
    if (counts->folds)
        deal(counts, counts->details + row * detail_width(counts) + FIRST_FOLD, 2, seen->weight,
             seen->reward, lot);
}

void counts_flush(Counts *counts) {
    uint32_t rows[MOST_WAITING];
    size_t count = counts->waiting_count, width = detail_width(counts);
    for (size_t i = 0; i < count; i++) {
        const Waiting *waiting = &counts->waiting[i];
        size_t row = rows[i] = row_of_key(counts, waiting);
        __builtin_prefetch(&counts->builder.rows[row]);
        __builtin_prefetch(&counts->builder.rows[row].weight);
        for (size_t k = 0; k < width && (counts->folds || waiting->outcome.reward != 0); k += 8)
            __builtin_prefetch(counts->details + row * width + k);
    }
    for (size_t i = 0; i < count; i++) {
        Waiting *waiting = &counts->waiting[i];
        while (RARELY(!is_same(counts, &counts->builder.rows[rows[i]], &waiting->outcome))) {
            waiting->key++; // past another transition whose key is the same
            rows[i] = row_of_key(counts, waiting);
        }
        add_to_row(counts, rows[i], &waiting->outcome, waiting->lot);
    }
    counts->waiting_count = 0;
}

static void extend_fold_starts(Counts *counts, size_t states) {
    RESERVE(counts->fold_starts, counts->fold_start_capacity, states * counts->folds);
    while (counts->fold_start_count < states * counts->folds)
        counts->fold_starts[counts->fold_start_count++] = 0;
}

void counts_add_start(Counts *counts, uint32_t state, double weight, uint64_t lot) {
    builder_add_start(&counts->builder, state, weight);
    if (!counts->folds)
        return;
    extend_fold_starts(counts, (size_t)state + 1);
    deal(counts, counts->fold_starts + state * counts->folds, 1, weight, 0, lot);
}

// With d a reward's excess over the first, the mean is first + sum(d) / n, and the squared
// deviations sum to sum(d^2) - sum(d)^2 / n.
static void settle_rewards(Counts *counts, const char *name) {
    for (size_t row = 0; row < counts->builder.row_count; row++) {
        Outcome *outcome = &counts->builder.rows[row];
        double *details = counts->details + row * detail_width(counts);
        Precise mean_excess = precise_divide((Precise){details[EXCESS], details[EXCESS_LOW]},
                                             precise_of(outcome->weight));
        outcome->reward = precise_add(precise_of(outcome->reward), mean_excess).high;
        details[SQUARED_EXCESS] =
            fmax(details[SQUARED_EXCESS] - mean_excess.high * details[EXCESS], 0);
        if (!isfinite(outcome->reward) || !isfinite(details[SQUARED_EXCESS]))
            fail("%s: its rewards are too large to add up", name);
    }
}

static void move_details(Counts *counts, Model *model, const uint32_t *outcome_of_row,
                         size_t rows) {
    Evidence *log = &model->log;
    size_t folds = log->folds = counts->folds;
    if (folds) {
        log->fold_count = NEW(double, model->outcome_count *folds);
        log->fold_reward_sum = NEW(double, model->outcome_count *folds);
        extend_fold_starts(counts, model->state_count);
        log->fold_start_count =
            model->start ? COPY(counts->fold_starts, counts->fold_start_count) : NULL;
    }
    for (size_t row = 0; row < rows; row++) {
        const double *details = counts->details + row * detail_width(counts);
        size_t outcome = outcome_of_row[row];
        log->reward_spread[outcome] += details[SQUARED_EXCESS];
        for (size_t fold = 0; fold < folds; fold++) {
            log->fold_count[outcome * folds + fold] += details[FIRST_FOLD + 2 * fold];
            log->fold_reward_sum[outcome * folds + fold] += details[FIRST_FOLD + 2 * fold + 1];
        }
    }
}

Model *counts_model(Counts *counts, const char *name, bool *unknown) {
    map_free(&counts->index);
    size_t rows = counts->builder.row_count;
    uint32_t *outcome_of_row = NEW(uint32_t, rows);
    if (counts->pools_rewards)
        settle_rewards(counts, name);
    Model *model = builder_log_with(&counts->builder, name, unknown, outcome_of_row);
    if (counts->pools_rewards)
        move_details(counts, model, outcome_of_row, rows);
    free(outcome_of_row);
    free(counts->details);
    free(counts->fold_starts);
    return model;
}
