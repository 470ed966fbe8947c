// Sobol's sequence from GSL's direction numbers, with Owen's scrambling done by a hash.
// The table has a row for each coordinate: DIGITS direction numbers with their bits reversed, then
// their bitwise sum for every value of each of an index's two lowest bytes.
#include "base/error.h"
#include "base/pack.h"
#include "base/random.h"
#include "sequence/sequence.h"

#include <gsl/gsl_qrng.h>

enum { DIGITS = 32, GSL_DIMENSIONS = 40, HIGHEST_DEGREE = 8, DIGITS_READ = HIGHEST_DEGREE + 3 };
enum { ROW = DIGITS + 2 * 256 };

// Eight draws in one register.
enum { GROUP = 8, BATCH = 4 * GROUP };
typedef uint32_t Words __attribute__((vector_size(4 * GROUP)));

INLINED Words reverse_bits(Words bits) {
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    bits = (bits & 0x0F0F0F0F) << 4 | (bits >> 4 & 0x0F0F0F0F);
    bits = (bits & 0x00FF00FF) << 8 | (bits >> 8 & 0x00FF00FF);
    return bits << 16 | bits >> 16;
}

// The next number of a stream, by MurmurHash3's finaliser.
INLINED Words next_words(Words *stream) {
    Words bits = *stream += 0x9E3779B9;
    bits = (bits ^ bits >> 16) * 0x85EBCA6B;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35;
    return bits ^ bits >> 16;
}

// A bijection in which each bit is flipped at random according to the bits below it. On reversed
// digits that is Owen's scrambling (Laine and Karras's idea, with Vegdahl's multipliers).
INLINED Words scramble(Words bits, Words *stream) {
    bits ^= bits * 0x3D20ADEA;
    bits += next_words(stream);
    bits *= next_words(stream) | 1;
    bits ^= bits * 0x05526C56;
    return bits ^ bits * 0x53A22864;
}

// Coordinates past GSL's use its numbers again, each block of them in an order of its own. That
// keeps an index's leading bit, so the first 2^k points are still a net in every block.
INLINED Words reorder(Words index, Words *stream) {
    Words below_leading = index >> 1;
    for (int shift = 1; shift < DIGITS; shift *= 2)
        below_leading |= below_leading >> shift;
    return index ^ ((index ^ reverse_bits(scramble(reverse_bits(index), stream))) & below_leading);
}

// The bitwise sum of the direction numbers that the bits of the index pick.
static inline uint32_t digits_of(const uint64_t *row, uint32_t index) {
    const uint64_t *sums = row + DIGITS;
    uint64_t digits = sums[index & 255] ^ sums[256 + (index >> 8 & 255)];
    for (index &= ~0xFFFFU; index; index &= index - 1)
        digits ^= row[__builtin_ctz(index)];
    return (uint32_t)digits;
}

// Each stage is a loop of its own, since one long chain of operations would leave the processor
// idle.
INLINED void draw_batch(const Sequence *sobol, const Draw *draws, size_t count, double *points) {
    union {
        uint32_t each[BATCH];
        Words groups[BATCH / GROUP];
    } index = {0}, stream = {0}, digits = {0}, order;
    size_t groups = (count + GROUP - 1) / GROUP, dimension = sobol->dimension;
    for (size_t k = 0; k < count; k++) { // after 2^32 points comes a new scrambling
        index.each[k] = (uint32_t)draws[k].index;
        stream.each[k] = (uint32_t)(draws[k].key + (draws[k].index >> DIGITS));
    }
    order = index;
    for (size_t i = 0, row = 0; i < dimension; i++, row = (row + 1) % GSL_DIMENSIONS) {
        for (size_t g = 0; i && !row && g < groups; g++)
            order.groups[g] = reorder(index.groups[g], &stream.groups[g]);
        for (size_t k = 0; k < count; k++)
            digits.each[k] = digits_of(sobol->table + row * ROW, order.each[k]);
        for (size_t g = 0; g < groups; g++)
            digits.groups[g] = reverse_bits(scramble(digits.groups[g], &stream.groups[g]));
        for (size_t k = 0; k < count; k++)
            points[k * dimension + i] = (digits.each[k] + 0.5) * 0x1p-32;
    }
}

WIDEST_REGISTERS static void draw_points(const Sequence *sobol, const Draw *draws, size_t count,
                                         double *points) {
    for (size_t k = 0; k < count; k += BATCH)
        draw_batch(sobol, draws + k, MIN(count - k, BATCH), points + k * sobol->dimension);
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
            table[row * ROW + k] = reverse_bits((Words){(uint32_t)(point[row] * 0x1p32)})[0];
    }
    gsl_qrng_free(generator);
}

static void sum_by_bytes(uint64_t *row) {
    for (size_t byte = 0; byte < 2; byte++) {
        uint64_t *sums = row + DIGITS + 256 * byte;
        for (unsigned value = 1; value < 256; value++)
            sums[value] = sums[value & (value - 1)] ^ row[8 * byte + (size_t)__builtin_ctz(value)];
    }
}

Sequence *sobol_sequence(size_t dimension) {
    size_t rows = MIN(dimension, GSL_DIMENSIONS);
    Sequence fields = {
        .dimension = dimension, .randomised = true, .length = UINT64_MAX, .points = draw_points};
    Sequence *sobol = sequence_new(fields, rows * ROW);
    read_directions(sobol->table, rows);
    for (int k = DIGITS_READ; k < DIGITS; k++) // the first coordinate is van der Corput's
        sobol->table[k] = 1ULL << k;
    for (size_t row = 1; row < rows; row++)
        extend_directions(sobol->table + row * ROW);
    for (size_t row = 0; row < rows; row++)
        sum_by_bytes(sobol->table + row * ROW);
    return sobol;
}
