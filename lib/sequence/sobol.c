// Sobol's sequence from GSL's direction numbers, with Owen's scrambling done by a hash.
// The table has a row for each coordinate: DIGITS direction numbers with their bits reversed, then
// their bitwise sum for every value of an index's lowest byte.
#include "base/error.h"
#include "base/random.h"
#include "sequence/sequence.h"

#include <gsl/gsl_qrng.h>

enum { DIGITS = 32, GSL_DIMENSIONS = 40, HIGHEST_DEGREE = 8, DIGITS_READ = HIGHEST_DEGREE + 3 };
enum { ROW = DIGITS + 256 };

static uint32_t reverse_bits(uint32_t bits) {
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    bits = (bits & 0x0F0F0F0F) << 4 | (bits >> 4 & 0x0F0F0F0F);
    return __builtin_bswap32(bits);
}

// A bijection in which each bit is flipped at random according to the bits below it, which is
// Owen's scrambling when digits are reversed (Laine and Karras, 2011).
static uint32_t scramble(uint32_t bits, uint64_t key) {
    bits ^= bits * 0x3D20ADEA;
    bits += (uint32_t)key;
    bits *= (uint32_t)(key >> 32) | 1;
    bits ^= bits * 0x05526C56;
    return bits ^ bits * 0x53A22864;
}

// Coordinates past GSL's use its numbers again, each block of them in an order of its own. The
// order keeps the leading bit of an index, so the first 2^k points are still a net in every block.
static uint32_t reorder(uint32_t index, uint64_t key) {
    if (index < 2)
        return index;
    uint32_t below_leading = UINT32_MAX >> 1 >> __builtin_clz(index);
    return index ^ ((index ^ reverse_bits(scramble(reverse_bits(index), key))) & below_leading);
}

static uint64_t sum_directions(const uint64_t *v, uint32_t index) {
    uint64_t sum = 0;
    for (; index; index &= index - 1)
        sum ^= v[__builtin_ctz(index)];
    return sum;
}

static void point_at(const Sequence *sobol, uint64_t key, uint64_t index, double *point) {
    Random random = {key + (index >> DIGITS)}; // after 2^32 points, a new scrambling
    uint32_t order = (uint32_t)index;
    for (size_t i = 0, row = 0; i < sobol->dimension; i++, row++) {
        if (row == GSL_DIMENSIONS) {
            row = 0;
            order = reorder((uint32_t)index, random_bits(&random));
        }
        const uint64_t *v = sobol->table + row * ROW;
        uint64_t digits = v[DIGITS + (order & 255)] ^ sum_directions(v, order & ~255U);
        uint32_t scrambled = reverse_bits(scramble((uint32_t)digits, random_bits(&random)));
        point[i] = (scrambled + 0.5) * 0x1p-32;
    }
}

// v_k = a_1 v_(k-1) + ... + a_s v_(k-s) + v_(k-s) / 2^s, in bitwise sums, where the polynomial is
// x^s + a_1 x^(s-1) + ... + a_s.
static uint64_t next_direction(const uint64_t *v, int k, unsigned polynomial) {
    int degree = 31 - __builtin_clz(polynomial);
    uint64_t next = v[k - degree] << degree;
    for (int j = 1; j <= degree; j++)
        next ^= polynomial >> (degree - j) & 1 ? v[k - j] : 0;
    return next & UINT32_MAX;
}

// GSL shows its numbers only through its points, the k-th after 2^k of them. So the first few are
// read, and the rest come from the recurrence that those obey.
static void extend_directions(uint64_t *v) {
    for (unsigned polynomial = 3; polynomial < 2U << HIGHEST_DEGREE; polynomial += 2) {
        int k = 31 - __builtin_clz(polynomial);
        while (k < DIGITS_READ && next_direction(v, k, polynomial) == v[k])
            k++;
        if (k < DIGITS_READ)
            continue;
        for (; k < DIGITS; k++)
            v[k] = next_direction(v, k, polynomial);
        return;
    }
    fail("GSL's Sobol points follow no recurrence of degree %d or less", HIGHEST_DEGREE);
}

// In GSL's Gray code order, point 2^(k+1) - 1 is the k-th direction number itself.
static void read_directions(uint64_t *table, size_t rows) {
    gsl_qrng *generator = gsl_qrng_alloc(gsl_qrng_sobol, (unsigned)rows);
    double point[GSL_DIMENSIONS];
    for (unsigned k = 0, drawn = 0; k < DIGITS_READ; k++) {
        for (; drawn < (2U << k) - 1; drawn++)
            gsl_qrng_get(generator, point);
        for (size_t row = 0; row < rows; row++)
            table[row * ROW + k] = reverse_bits((uint32_t)(point[row] * 0x1p32));
    }
    gsl_qrng_free(generator);
}

Sequence *sobol_sequence(size_t dimension) {
    size_t rows = MIN(dimension, GSL_DIMENSIONS);
    Sequence fields = {
        .dimension = dimension, .randomised = true, .length = UINT64_MAX, .point = point_at};
    Sequence *sobol = sequence_new(fields, rows * ROW);
    read_directions(sobol->table, rows);
    for (int k = DIGITS_READ; k < DIGITS; k++) // the first coordinate is van der Corput's
        sobol->table[k] = 1ULL << k;
    for (size_t row = 1; row < rows; row++)
        extend_directions(sobol->table + row * ROW);
    for (uint64_t *v = sobol->table; v < sobol->table + rows * ROW; v += ROW)
        for (uint32_t byte = 0; byte < 256; byte++)
            v[DIGITS + byte] = sum_directions(v, byte);
    return sobol;
}
