// Each coordinate has an irreducible polynomial of its own, and as many free numbers as its degree.
// The first 40 are GSL's, and the others are made here.
#include "sequence/directions.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/random.h"

#include <gsl/gsl_qrng.h>
#include <string.h>

enum { GSL_DIMENSIONS = 40, GSL_DEGREE = 8, DIGITS_READ = GSL_DEGREE + 3 };
enum { DIGITS_JUDGED = 4, INDEX_BITS_JUDGED = 16, TRIES_BY_COORDINATE = 8192 };

static int degree_of(uint32_t polynomial) {
    return 31 - __builtin_clz(polynomial);
}

// v_k = a_1 v_(k-1) + ... + a_s v_(k-s) + v_(k-s) / 2^s, in bitwise sums, where the polynomial is
// x^s + a_1 x^(s-1) + ... + a_s.
static uint32_t next_direction(const uint32_t *v, int k, uint32_t polynomial) {
    int degree = degree_of(polynomial);
    uint32_t next = v[k - degree] << degree;
    for (int j = 1; j <= degree; j++)
        next ^= polynomial >> (degree - j) & 1 ? v[k - j] : 0;
    return next;
}

static void extend(uint32_t *v, uint32_t polynomial) {
    for (int k = degree_of(polynomial); k < SOBOL_DIGITS; k++)
        v[k] = next_direction(v, k, polynomial);
}

// GSL shows its numbers only through its points, the k-th after 2^k of them. So the first few are
// read, and the rest come from the recurrence that those obey.
static uint32_t polynomial_of(const uint32_t *v) {
    for (uint32_t polynomial = 3; polynomial < 2U << GSL_DEGREE; polynomial += 2) {
        int k = degree_of(polynomial);
        while (k < DIGITS_READ && next_direction(v, k, polynomial) == v[k])
            k++;
        if (k == DIGITS_READ)
            return polynomial;
    }
    fail("GSL's Sobol points follow no recurrence of degree %d or less", GSL_DEGREE);
}

// In GSL's Gray code order, point 2^(k+1) - 1 is the k-th direction number itself.
static void read_from_gsl(Directions *directions, size_t count) {
    gsl_qrng *generator = gsl_qrng_alloc(gsl_qrng_sobol, (unsigned)count);
    double point[GSL_DIMENSIONS];
    for (unsigned k = 0, drawn = 0; k < DIGITS_READ; k++) {
        for (; drawn < (2U << k) - 1; drawn++)
            gsl_qrng_get(generator, point);
        for (size_t i = 0; i < count; i++)
            for (unsigned digit = 0; digit <= k; digit++)
                directions[i].v[k] |= ((uint32_t)(point[i] * (2U << digit)) & 1) << digit;
    }
    gsl_qrng_free(generator);
    for (int k = DIGITS_READ; k < SOBOL_DIGITS; k++) // the first coordinate is van der Corput's
        directions[0].v[k] = 1U << k;
    for (size_t i = 1; i < count; i++)
        extend(directions[i].v, polynomial_of(directions[i].v));
}

static bool divides(uint32_t factor, uint32_t polynomial) {
    for (int shift; polynomial && (shift = degree_of(polynomial) - degree_of(factor)) >= 0;)
        polynomial ^= factor << shift;
    return polynomial == 0;
}

// The first `count` whose degree is above GSL's. The caller frees them.
static uint32_t *further_polynomials(size_t count) {
    uint32_t *found = NEW(uint32_t, count + (1U << GSL_DEGREE));
    size_t known = 0, low = 0;
    for (uint32_t candidate = 3; known - low < count; candidate += 2) {
        bool irreducible = true;
        for (size_t i = 0;
             irreducible && i < known && 2 * degree_of(found[i]) <= degree_of(candidate); i++)
            irreducible = !divides(found[i], candidate);
        if (irreducible)
            found[known++] = candidate;
        low += irreducible && degree_of(candidate) <= GSL_DEGREE;
    }
    return memmove(found, found + low, count * sizeof *found);
}

// Over the first 2^m points, a sum of one coordinate's digits may equal a sum of another's, and tie
// the two together. Such a sum is a parity of some of the index's bits. `claims[2^m + bits]` is the
// weight of the sums that have those bits so far, where each later digit weighs 8 times less.
// Returns how much the coordinate is tied to earlier ones, and adds its own claims if `claim`.
static double ties(const uint32_t *v, float *claims, bool claim) {
    double total = 0;
    uint32_t bits[1U << DIGITS_JUDGED] = {0};
    for (uint32_t sum = 1; sum < COUNT_OF(bits); sum++) {
        int last = degree_of(sum);
        bits[sum] = bits[sum ^ 1U << last];
        for (int k = 0; k < INDEX_BITS_JUDGED; k++)
            bits[sum] ^= (v[k] >> last & 1) << k;
        float weight = 1.0F / (float)(1U << 3 * last);
        for (uint32_t points = 16; points <= 1U << INDEX_BITS_JUDGED; points *= 2) {
            float *claimed = &claims[points + (bits[sum] & (points - 1))];
            total += (double)points * weight * *claimed;
            *claimed += claim ? weight : 0;
        }
    }
    return total;
}

// The least tied of some random choices. Fewer are tried as ties become unavoidable.
static Directions invent(size_t coordinate, uint32_t polynomial, float *claims) {
    Random random = random_stream(0, coordinate);
    Directions best = {0}, tried;
    double least = INFINITY;
    for (size_t try = 0; try <= TRIES_BY_COORDINATE / coordinate; try++) {
        for (int k = 0; k < degree_of(polynomial); k++)
            tried.v[k] = 1U << k | (uint32_t)random_below(&random, 1U << k);
        extend(tried.v, polynomial);
        double tied = ties(tried.v, claims, false);
        best = tied < least ? tried : best;
        least = MIN(least, tied);
    }
    return best;
}

static void invent_further(Directions *directions, size_t dimension) {
    uint32_t *polynomials = further_polynomials(dimension - GSL_DIMENSIONS);
    float *claims = NEW(float, 2U << INDEX_BITS_JUDGED);
    for (size_t i = 0; i < dimension; i++) {
        if (i >= GSL_DIMENSIONS)
            directions[i] = invent(i, polynomials[i - GSL_DIMENSIONS], claims);
        ties(directions[i].v, claims, true);
    }
    free(claims);
    free(polynomials);
}

Directions *sobol_directions(size_t dimension) {
    Directions *directions = NEW(Directions, dimension);
    read_from_gsl(directions, MIN(dimension, GSL_DIMENSIONS));
    if (dimension > GSL_DIMENSIONS)
        invent_further(directions, dimension);
    return directions;
}
