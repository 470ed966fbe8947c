#include "world/table/counts.h"

#include "base/precise.h"

enum { EXCESS, EXCESS_LOW, SQUARED_EXCESS, FIRST_FOLD, MOST_DEALT_SINGLY = 256 };

static size_t detail_width(const Counts *counts) {
    return counts->pools_rewards ? FIRST_FOLD + 2 * counts->folds : 0;
}

static uint32_t new_row(Counts *counts, const Step *step) {
    Builder *builder = &counts->builder;
    size_t row = builder->row_count, width = detail_width(counts);
    builder->keeps_zeros = true;
    builder_add(builder,
                (Outcome){step->state, step->action, step->next, step->done, step->reward, 0});
    if (width) {
        RESERVE(counts->details, counts->detail_capacity, (row + 1) * width);
        memset(counts->details + row * width, 0, width * sizeof(double));
    }
    return (uint32_t)row;
}

static inline uint64_t key_of(const Counts *counts, const Step *step) {
    uint64_t reward_bits = 0;
    if (!counts->pools_rewards)
        memcpy(&reward_bits, &step->reward, sizeof reward_bits);
    return ((uint64_t)step->state << 32 | step->next) +
           mix_bits(reward_bits + ((uint64_t)step->action << 1 | step->done));
}

void counts_expect(const Counts *counts, const Step *later, const Step *sooner) {
    map_prefetch(&counts->index, key_of(counts, later));
    uint32_t row = map_find(&counts->index, key_of(counts, sooner));
    if (row == NONE)
        return;
    __builtin_prefetch(&counts->builder.rows[row]);
    __builtin_prefetch(&counts->builder.rows[row].weight);
    for (size_t i = 0; i < detail_width(counts) && (counts->folds || sooner->reward != 0); i += 8)
        __builtin_prefetch(counts->details + row * detail_width(counts) + i);
}

uint32_t counts_row(Counts *counts, const Step *step) {
    uint64_t key = key_of(counts, step);
    for (;; key++) { // past other transitions whose keys collide
        uint32_t row = map_intern(&counts->index, key, (uint32_t)counts->builder.row_count);
        if (row == counts->builder.row_count)
            return new_row(counts, step);
        const Outcome *found = &counts->builder.rows[row];
        if (found->state == step->state && found->action == step->action &&
            found->next == step->next && found->done == step->done &&
            (counts->pools_rewards || found->reward == step->reward))
            return row;
    }
}

// How many of `weight` transitions fall to one fold of `folds`: binomial, or normal if they are
// many.
static double draw_share(Random *random, double weight, size_t folds) {
    double chance = 1 / (double)folds, share = 0;
    if (folds == 1)
        return weight;
    if (weight <= MOST_DEALT_SINGLY) {
        for (int i = 0; i < weight; i++)
            share += random_unit(random) < chance ? fmin(weight - i, 1) : 0;
        return share;
    }
    double radius = sqrt(-2 * log(1 - random_unit(random)));
    double normal = radius * cos(2 * M_PI * random_unit(random));
    share = round(weight * chance + normal * sqrt(weight * chance * (1 - chance)));
    return fmin(fmax(share, 0), weight);
}

// Each fold's entry is a count, followed by a reward sum if `stride` is 2.
static inline void deal(Counts *counts, double *entries, size_t stride, double weight,
                        double reward, uint64_t lot) {
    size_t fold = weight > 1 ? 0 : (size_t)((__uint128_t)mix_bits(lot) * counts->folds >> 64);
    for (bool is_whole = weight <= 1; weight > 0; fold++) {
        double share =
            is_whole ? weight : draw_share(&counts->dealer, weight, counts->folds - fold);
        entries[fold * stride] += share;
        if (stride == 2)
            entries[fold * stride + 1] += share * reward;
        weight -= share;
    }
}

void counts_add(Counts *counts, uint32_t row, const Step *step, uint64_t lot) {
    Outcome *outcome = &counts->builder.rows[row];
    outcome->weight += step->weight;
    if (step->reward != outcome->reward) {
        double *details = counts->details + row * detail_width(counts);
        Precise excess = exact_sum(step->reward, -outcome->reward);
        details[SQUARED_EXCESS] += step->weight * excess.high * excess.high;
        if (step->weight != 1)
            excess = precise_multiply(excess, precise_of(step->weight));
        Precise sum = precise_add((Precise){details[EXCESS], details[EXCESS_LOW]}, excess);
        details[EXCESS] = sum.high;
        details[EXCESS_LOW] = sum.low;
    }
    if (counts->folds)
        deal(counts, counts->details + row * detail_width(counts) + FIRST_FOLD, 2, step->weight,
             step->reward, lot);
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
