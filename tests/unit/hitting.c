// The law of T on random stiff worlds, against exact fractions.
#include "chain/hitting/distribution.h"
#include "chain/hitting/quantiles.h"
#include "chain/hitting/tail.h"
#include "check.h"
#include "exact_chain.h"
#include "world/builder.h"

enum { MOST_STATES = 8, STEPS = 40 };

// State 0 is the target. With `forward`, most rows head for it, so that T is nearly fixed.
static Model *random_world(Random *random, uint32_t states, bool forward) {
    Builder builder = {0};
    for (uint32_t state = 0; state < states; state++)
        labels_add_integer(&builder.states, state);
    for (uint32_t state = 1; state < states; state++) {
        double row[4];
        size_t degree = 1 + random_below(random, 4);
        random_row(random, row, degree);
        for (size_t i = 0; i < degree; i++) {
            uint32_t next = forward && i == 0 ? state - 1 : random_below(random, states);
            bool done = !forward && random_below(random, 20) == 0;
            builder_add(&builder, (Outcome){state, 0, next, done, (double)i, row[i]});
        }
    }
    return builder_model(&builder, "random");
}

// The moves that keep a hit possible, and each state's chance of hitting at its next step.
typedef struct {
    size_t n;
    mpq_t *p, *next_hit;
} Exact;

static Exact exact_of(const Model *model) {
    size_t n = model->state_count;
    Exact exact = {n, fractions_new(n * n), fractions_new(n + 1)};
    bool can_hit[MOST_STATES] = {true};
    for (size_t round = 0; round <= n; round++)
        for (size_t state = 1; state < n; state++) {
            const uint32_t *first = model->first_outcome + model->first_pair[state];
            for (uint32_t i = first[0]; i < first[1]; i++) {
                size_t next = model->next[i];
                if (!can_hit[next] || (next && model->done[i]))
                    continue;
                can_hit[state] = true;
                mpq_ptr sum = next ? exact.p[state * n + next] : exact.next_hit[state];
                mpq_set_d(exact.next_hit[n], round == n ? model->probability[i] : 0);
                mpq_add(sum, sum, exact.next_hit[n]);
            }
        }
    return exact;
}

// With N = (I - P)^-1: h = N next_hit, E[T; hit] = N h, and E[T^2; hit] = N (2 N h - h).
static void check_moments(const Exact *exact, const Law *law) {
    size_t n = exact->n;
    mpq_t *hit = fractions_new(3 * n), *mean = hit + n, *square = mean + n;
    for (size_t i = 0; i < n; i++)
        mpq_set(hit[i], exact->next_hit[i]);
    solve_exactly(exact->p, n, hit);
    for (size_t i = 0; i < n; i++)
        mpq_set(mean[i], hit[i]);
    solve_exactly(exact->p, n, mean);
    for (size_t i = 0; i < n; i++) {
        mpq_add(square[i], mean[i], mean[i]);
        mpq_sub(square[i], square[i], hit[i]);
    }
    solve_exactly(exact->p, n, square);
    for (size_t i = 1; i < n; i++) {
        const Outlook *outlook = &law->from[i];
        CHECK_CLOSE(narrow(outlook->hit), mpq_get_d(hit[i]), 1e-12);
        CHECK(is_certain(outlook) == (mpq_cmp_ui(hit[i], 1, 1) == 0));
        if (!mpq_sgn(hit[i]))
            continue;
        mpq_div(mean[i], mean[i], hit[i]);
        CHECK_CLOSE(narrow(outlook->mean), mpq_get_d(mean[i]), 1e-12);
        mpq_mul(mean[i], mean[i], mean[i]);
        mpq_sub(square[i], square[i], mean[i]);
        if (is_certain(outlook))
            CHECK_CLOSE(narrow(outlook->variance), mpq_get_d(square[i]), 1e-10);
    }
    fractions_free(hit, 3 * n);
}

typedef struct {
    Point at[MOST_STATES][STEPS + 1];
} Points;

static void keep_point(void *context, Point point) {
    ((Points *)context)->at[point.entry][(size_t)point.step] = point;
}

static void check_distribution(const Exact *exact, const Points *points) {
    size_t n = exact->n;
    mpq_t *mass = fractions_new((STEPS + 1) * n), *survival = fractions_new(1);
    for (size_t k = 1; k <= STEPS; k++)
        for (size_t i = 1; i < n; i++) {
            if (k == 1)
                mpq_set(mass[n + i], exact->next_hit[i]);
            for (size_t j = 1; j < n; j++)
                add_product(mass[k * n + i], exact->p[i * n + j], mass[(k - 1) * n + j]);
        }
    for (size_t i = 1; i < n; i++) {
        mpq_set_ui(*survival, 1, 1);
        for (size_t k = 0; k <= STEPS; k++) {
            mpq_sub(*survival, *survival, mass[k * n + i]);
            const Point *point = &points->at[i][k];
            CHECK_CLOSE(point->probability + 1e-280, mpq_get_d(mass[k * n + i]) + 1e-280, 1e-12);
            CHECK_CLOSE(point->survival + 1e-280, mpq_get_d(*survival) + 1e-280, 1e-12);
            CHECK_CLOSE(point->cumulative + point->survival, 1, 1e-12);
        }
    }
    fractions_free(mass, (STEPS + 1) * n);
    fractions_free(survival, 1);
}

typedef struct {
    uint32_t entry;
    double cumulative[2];
    size_t count;
} Bracket;

static void keep_cumulative(void *context, Point point) {
    Bracket *bracket = context;
    if (point.entry == bracket->entry)
        bracket->cumulative[bracket->count++] = point.cumulative;
}

// A quantile, however far off, is where the cumulative chance passes its level.
static void check_quantiles(const Walk *walk, const Law *law) {
    double levels[] = {0.3, 0.9999};
    double *quantiles = quantiles_of(walk, law, (NumberList){levels, 2}, 0);
    uint32_t entry = walk->entries - 1;
    for (int i = 0; i < 2; i++) {
        double k = quantiles[2 * entry + i];
        CHECK(isinf(k) == (narrow(law->from[entry].hit) < levels[i]));
        if (isinf(k))
            continue;
        double around[] = {k - 1 - floor(k * 1e-9), k + floor(k * 1e-9)};
        Bracket bracket = {.entry = entry};
        distribution_of(walk, (Steps){.at = {around, 2}}, keep_cumulative, &bracket);
        CHECK(bracket.cumulative[0] < levels[i] + 1e-14);
        CHECK(bracket.cumulative[1] > levels[i] - 1e-14);
    }
    free(quantiles);
}

static Walk walk_from_each(const Model *model, bool ldas) {
    Policy *policy = policy_uniform(model);
    Walk walk = walk_of(&(Question){model, policy, ldas, GOAL_TARGET, (bool[MOST_STATES]){true},
                                    .starts = (uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7},
                                    .start_count = model->state_count, .each_start = true});
    policy_free(policy);
    return walk;
}

static void test_random_world(uint64_t seed) {
    Random random = random_stream(seed, 0);
    Model *model = random_world(&random, 2 + seed % (MOST_STATES - 1), seed % 3 == 0);
    Walk walk = walk_from_each(model, false);
    Law law = law_of(&walk, false);
    Exact exact = exact_of(model);
    check_moments(&exact, &law);
    if (seed % 8 == 0) {
        Points points;
        distribution_of(&walk, (Steps){.last = STEPS}, keep_point, &points);
        check_distribution(&exact, &points);
        check_quantiles(&walk, &law);
    }
    fractions_free(exact.p, exact.n * exact.n);
    fractions_free(exact.next_hit, exact.n + 1);
    law_free(&law);
    walk_free(&walk);
    model_free(model);
}

// Each state but 0 reaches it by action i with probability success[i], or else stays.
static Points two_state_law(const double *success, uint32_t actions, uint32_t states, bool ldas) {
    Builder builder = {0};
    for (uint32_t state = 0; state < states; state++)
        labels_add_integer(&builder.states, state);
    for (uint32_t action = 0; action < actions; action++) {
        labels_add_integer(&builder.actions, action);
        for (uint32_t state = 1; state < states; state++) {
            builder_add(&builder, (Outcome){state, action, 0, .weight = success[action]});
            builder_add(&builder, (Outcome){state, action, state, .weight = 1 - success[action]});
        }
    }
    Model *model = builder_model(&builder, "two states");
    Walk walk = walk_from_each(model, ldas);
    Points points;
    distribution_of(&walk, (Steps){.last = STEPS}, keep_point, &points);
    walk_free(&walk);
    model_free(model);
    return points;
}

// Theorem 2.1: with two states, P(T > k) is no greater under LDAS than under RAS. A third state,
// a copy of the second, rules out the closed form, so that the product chain checks it.
static void test_two_states(uint64_t seed) {
    Random random = random_stream(seed, 1);
    uint32_t actions = 1 + random_below(&random, seed % 10 ? 8 : 300);
    double success[300] = {0};
    for (uint32_t i = 0; i < actions; i++)
        success[i] = seed % 2 ? (double)random_below(&random, 5) / 4
                              : pow(10, -15 * pow(random_unit(&random), 4));
    Points ras = two_state_law(success, actions, 2, false);
    Points closed = two_state_law(success, actions, 2, true);
    Points product = actions <= 8 ? two_state_law(success, actions, 3, true) : closed;
    for (size_t k = 0; k <= STEPS; k++) {
        CHECK(closed.at[1][k].survival <= ras.at[1][k].survival * (1 + 1e-12));
        CHECK_CLOSE(closed.at[1][k].survival, product.at[1][k].survival, 1e-12);
        CHECK_CLOSE(closed.at[1][k].probability, product.at[1][k].probability, 1e-12);
    }
}

// Two states that swap slowly. Their rate of leaving is the lesser root of x^2 - sum x + product.
static void test_tail_is_proven_or_absent(void) {
    const double hit = 0x1p-14, there = 0x1p-11, back = 0x1p-10;
    Builder builder = {0};
    for (uint32_t state = 0; state < 3; state++)
        labels_add_integer(&builder.states, state);
    builder_add(&builder, (Outcome){1, 0, 0, .weight = hit});
    builder_add(&builder, (Outcome){1, 0, 1, .weight = 1 - hit - there});
    builder_add(&builder, (Outcome){1, 0, 2, .weight = there});
    builder_add(&builder, (Outcome){2, 0, 1, .weight = back});
    builder_add(&builder, (Outcome){2, 0, 2, .weight = 1 - back});
    Model *model = builder_model(&builder, "slow");
    Walk walk = walk_from_each(model, false);
    double sum = hit + there + back, product = hit * back;
    int found = 0;
    for (int doublings = 0; doublings < 6; doublings++) {
        Tail tail = tail_of(&walk, ldexp(1e7, doublings));
        found += isfinite(tail.step);
        if (isfinite(tail.step))
            CHECK_CLOSE(tail.leaving, 2 * product / (sum + sqrt(sum * sum - 4 * product)), 1e-12);
        tail_free(&tail);
    }
    CHECK(found > 0 && found < 6);
    walk_free(&walk);
    model_free(model);
}

int main(int argc, char **argv) {
    test_tail_is_proven_or_absent();
    uint64_t seeds = argc > 1 ? strtoull(argv[1], NULL, 10) : 1500;
    for (uint64_t seed = 0; seed < seeds; seed++)
        test_random_world(seed);
    for (uint64_t seed = 0; seed < 200; seed++)
        test_two_states(seed);
    return 0;
}
