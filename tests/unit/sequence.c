#include "sequence/sequence.h"
#include "base/random.h"
#include "check.h"
#include "sequence/directions.h"
#include "sequence/discrepancy.h"

#include <gsl/gsl_qrng.h>

static double *first_points(const Sequence *sequence, uint64_t key, uint64_t from, size_t count) {
    double *points = NEW(double, count * sequence->dimension);
    for (size_t i = 0; i < count; i++)
        sequence_point(sequence, (Draw){key, from + i}, points + i * sequence->dimension);
    return points;
}

// Whether each box of a `columns` by `rows` grid on axes i and j holds one of that many points.
static bool stratified(const double *points, size_t dimension, size_t i, size_t columns, size_t j,
                       size_t rows) {
    bool *taken = NEW(bool, columns *rows), all_apart = true;
    for (const double *p = points; p < points + columns * rows * dimension; p += dimension) {
        size_t box = (size_t)(p[i] * (double)columns) * rows + (size_t)(p[j] * (double)rows);
        all_apart &= !taken[box];
        taken[box] = true;
    }
    free(taken);
    return all_apart;
}

static void sobol_is_a_net(void) {
    Sequence *sobol = sobol_sequence(90);
    double *points = first_points(sobol, 5, 0, 1024),
           *late = first_points(sobol, 5, 7ULL << 29, 1024);
    for (size_t columns = 1; columns <= 1024; columns *= 2) {
        CHECK(stratified(points, 90, 0, columns, 1, 1024 / columns));
        CHECK(stratified(late, 90, 0, columns, 1, 1024 / columns));
    }
    for (size_t i = 0; i < 90; i++)
        CHECK(stratified(points, 90, i, 1024, i, 1));
    free(points), free(late), free(sobol);
}

// Of 4,096 points, each quadrant of two coordinates holds exactly a quarter, as no random pairing
// would. In many dimensions the table has another layout, and the same points.
static void sobol_is_even_past_gsl(void) {
    enum { COUNT = 4096, FEW = 64, MANY = 300 };
    Sequence *few = sobol_sequence(FEW), *many = sobol_sequence(MANY);
    double *points = first_points(few, 3, 0, COUNT), longer[MANY];
    for (size_t i = 40; i < FEW; i++) {
        for (size_t j = 0; j < i; j++) {
            size_t inside = 0;
            for (const double *p = points; p < points + COUNT * FEW; p += FEW)
                inside += (p[i] < 0.5) & (p[j] < 0.5);
            CHECK(inside == COUNT / 4);
        }
    }
    Draw late = {3, 0x1FEDCBA98};
    sequence_point(few, late, points);
    sequence_point(many, late, longer);
    for (size_t i = 0; i < FEW; i++)
        CHECK(points[i] == longer[i]);
    free(points), free(few), free(many);
}

// Well past the numbers that are read from GSL, those of the recurrence must still be GSL's.
static void sobol_directions_are_gsls(void) {
    enum { DIMENSION = 40 };
    Directions *sobol = sobol_directions(DIMENSION);
    gsl_qrng *generator = gsl_qrng_alloc(gsl_qrng_sobol, DIMENSION);
    double point[DIMENSION];
    for (unsigned k = 0, drawn = 0; k < 19; k++) {
        for (; drawn < (2U << k) - 1; drawn++)
            gsl_qrng_get(generator, point);
        for (size_t i = 0; i < DIMENSION; i++) {
            double direction = 0;
            for (int bit = 0; bit < 32; bit++)
                direction += ldexp((double)(sobol[i].v[k] >> bit & 1), -1 - bit);
            CHECK(direction == point[i]);
        }
    }
    gsl_qrng_free(generator);
    free(sobol);
}

// Each point of a randomised sequence is uniform over the keys, so no cell has a drift.
static void points_are_unbiased(const char *spec) {
    enum { KEYS = 20000 };
    Sequence *sequence = sequence_parse(spec);
    for (uint64_t index = 0; index < 4; index++) {
        double sum = 0, product = 0, point[2];
        for (uint64_t key = 0; key < KEYS; key++) {
            sequence_point(sequence, (Draw){mix_bits(key), index}, point);
            sum += point[0] + point[1];
            product += point[0] * point[1];
        }
        CHECK_CLOSE(sum / KEYS, 1, 0.02);
        CHECK_CLOSE(product / KEYS, 0.25, 0.05);
    }
    free(sequence);
}

static void scrambled_halton_keeps_its_strata(void) {
    Sequence *halton = sequence_parse("halton:bases=3+19,scramble");
    double *points = first_points(halton, 9, 0, 27 * 19);
    CHECK(stratified(points, 2, 0, 27, 1, 19));
    free(points), free(halton);
}

// Under a random permutation, two digits land any distance apart but 0, equally often.
static void scrambled_digits_are_independent(const char *spec, size_t base) {
    Sequence *halton = sequence_parse(spec);
    double apart[600] = {0}, first, second;
    for (uint64_t key = 0; key < 1000 * (base - 1); key++) {
        sequence_point(halton, (Draw){key, 0}, &first);
        sequence_point(halton, (Draw){key, 1}, &second);
        apart[((size_t)(second * (double)base) + base - (size_t)(first * (double)base)) % base]++;
    }
    CHECK(apart[0] == 0);
    for (size_t distance = 1; distance < base; distance++)
        CHECK_CLOSE(apart[distance], 1000, 0.2);
    free(halton);
}

static void every_round_is_a_permutation(uint64_t count) {
    uint64_t *drawn = NEW(uint64_t, count), repeats = 0;
    for (uint64_t index = 0; index < 8 * count; index++) {
        uint64_t draw = shuffle_draw(count, 3, index);
        CHECK(draw < count && drawn[draw]++ == index / count);
        repeats += draw == shuffle_draw(count, 3, index + count);
    }
    CHECK(count < 5 || repeats < 25);
    free(drawn);
}

// Tries every corner made of the points' coordinates and 1, as an open box and as a closed one.
static double brute_force(const double *points, size_t count, size_t dimension) {
    double worst = 0;
    for (size_t code = 0; code < (size_t)pow((double)count + 1, (double)dimension); code++) {
        double corner[4], volume = 1, open = 0, closed = 0;
        for (size_t i = 0, rest = code; i < dimension; i++, rest /= count + 1) {
            size_t pick = rest % (count + 1);
            volume *= corner[i] = pick < count ? points[pick * dimension + i] : 1;
        }
        for (const double *p = points; p < points + count * dimension; p += dimension) {
            bool below = true, within = true;
            for (size_t i = 0; i < dimension; i++)
                below &= p[i] < corner[i], within &= p[i] <= corner[i];
            open += below, closed += within;
        }
        worst = fmax(worst, fmax(volume - open / (double)count, closed / (double)count - volume));
    }
    return worst;
}

static void discrepancy_is_exact(size_t dimension, size_t most, bool ties) {
    Random random = random_stream(dimension, most);
    for (size_t count = 1; count <= most; count++) {
        double *points = NEW(double, count *dimension);
        for (size_t i = 0; i < count * dimension; i++)
            points[i] = ties ? (double)random_below(&random, 6) / 6 : random_unit(&random);
        double truth = brute_force(points, count, dimension);
        Discrepancy found = star_discrepancy(points, count, dimension);
        CHECK_CLOSE(found.low, truth, 1e-12);
        CHECK_CLOSE(found.high, truth, 1e-12);
        free(points);
    }
}

static void both_methods_agree(void) {
    Sequence *sobol = sobol_sequence(2);
    double *points = first_points(sobol, 1, 0, 1500);
    double exact = star_discrepancy(points, 1500, 2).low;
    Discrepancy bracket = bracket_discrepancy(points, 1500, 2);
    CHECK_CLOSE(bracket.low, exact, 1e-10);
    CHECK_CLOSE(bracket.high, exact, 1e-10);
    free(points), free(sobol);
}

// Too many points for the search to finish, so these bounds are the grid's.
static void bounds_hold_the_truth(void) {
    enum { COUNT = 30000 };
    Sequence *halton = sequence_parse("halton:bases=29+31");
    double *points = first_points(halton, 0, 0, COUNT);
    double exact = star_discrepancy(points, COUNT, 2).low;
    Discrepancy bracket = bracket_discrepancy(points, COUNT, 2);
    CHECK(bracket.low < exact + 1e-12 && exact <= bracket.high && bracket.high < exact + 4e-4);
    free(points), free(halton);
}

int main(void) {
    sobol_is_a_net();
    sobol_is_even_past_gsl();
    sobol_directions_are_gsls();
    points_are_unbiased("sobol");
    points_are_unbiased("halton:bases=2+17,scramble");
    points_are_unbiased("shuffle:dim=2");
    scrambled_halton_keeps_its_strata();
    scrambled_digits_are_independent("halton:bases=13,scramble", 13);
    scrambled_digits_are_independent("halton:bases=557,scramble", 557);
    for (uint64_t count = 1; count < 70; count++)
        every_round_is_a_permutation(count);
    for (int ties = 0; ties < 2; ties++) {
        discrepancy_is_exact(1, 40, ties);
        discrepancy_is_exact(2, 70, ties);
        discrepancy_is_exact(3, 20, ties);
        discrepancy_is_exact(4, 10, ties);
    }
    both_methods_agree();
    bounds_hold_the_truth();
}
