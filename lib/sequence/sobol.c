// Sobol's sequence, with Owen's scrambling done by a hash.
//
// A point is the bitwise sum of the direction numbers that the bits of its index pick. The table
// holds those sums for each run of a few bits, at [run][the run's value][coordinate].
#include "base/pack.h"
#include "base/random.h"
#include "sequence/directions.h"
#include "sequence/sequence.h"

// In many dimensions the runs are short, to keep the table small.
enum { FEW_DIMENSIONS = 256, LONG_RUN = 8, SHORT_RUN = 2 };

// Eight coordinates in one register.
enum { GROUP = 8, BATCH = 8 * GROUP };
static const uint32_t STRIDE = 0x9E3779B9;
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
    Words bits = *stream += STRIDE;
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

// Coordinates that wait to be scrambled, from one draw or from several.
typedef struct {
    union {
        uint32_t each[BATCH];
        Words groups[BATCH / GROUP];
    } digits, streams;
} Batch;

INLINED void finish_batch(Batch *batch, size_t count, double *points) {
    for (size_t g = 0; g * GROUP < count; g++)
        batch->digits.groups[g] =
            reverse_bits(scramble(batch->digits.groups[g], &batch->streams.groups[g]));
    size_t k = 0;
    for (PackIndex four; k + PACK <= count; k += PACK) { // only signed numbers convert in packs
        memcpy(&four, batch->digits.each + k, sizeof four);
        Pack reals = (__builtin_convertvector(four ^ INT32_MIN, Pack) + (0x1p31 + 0.5)) * 0x1p-32;
        memcpy(points + k, &reals, sizeof reals);
    }
    for (; k < count; k++)
        points[k] = (batch->digits.each[k] + 0.5) * 0x1p-32;
}

INLINED uint32_t digits_of(const uint32_t *sums, size_t dimension, int run, uint32_t index) {
    size_t values = 1U << run, mask = values - 1;
    uint32_t digits = sums[(index & mask) * dimension];
    digits ^= sums[(values + (index >> run & mask)) * dimension];
    for (size_t next = 2 * values, rest = index >> 2 * run; RARELY(rest);
         rest >>= run, next += values)
        digits ^= sums[(next + (rest & mask)) * dimension];
    return digits;
}

INLINED void draw_points(const Sequence *sobol, const Draw *draws, size_t count, double *points,
                         size_t dimension, int run) {
    Batch batch;
    batch.digits.groups[0] = batch.streams.groups[0] = (Words){0};
    size_t waiting = 0;
    for (const Draw *draw = draws; draw < draws + count; draw++) {
        // After 2^32 points comes a new scrambling.
        uint32_t stream = (uint32_t)(draw->key + (draw->index >> SOBOL_DIGITS));
        for (size_t i = 0; i < dimension; i++, stream += 2 * STRIDE) {
            if (waiting == BATCH) {
                finish_batch(&batch, BATCH, points);
                points += BATCH;
                waiting = 0;
            }
            batch.streams.each[waiting] = stream;
            batch.digits.each[waiting++] =
                digits_of(sobol->table + i, dimension, run, (uint32_t)draw->index);
        }
    }
    finish_batch(&batch, waiting, points);
}

WIDEST_REGISTERS static void sobol_points(const Sequence *sobol, const Draw *draws, size_t count,
                                          double *points) {
    if (sobol->dimension == 2)
        draw_points(sobol, draws, count, points, 2, LONG_RUN);
    else if (sobol->dimension <= FEW_DIMENSIONS)
        draw_points(sobol, draws, count, points, sobol->dimension, LONG_RUN);
    else
        draw_points(sobol, draws, count, points, sobol->dimension, SHORT_RUN);
}

Sequence *sobol_sequence(size_t dimension) {
    size_t run = dimension <= FEW_DIMENSIONS ? LONG_RUN : SHORT_RUN, values = 1U << run;
    Sequence fields = {
        .dimension = dimension, .randomised = true, .length = UINT64_MAX, .points = sobol_points};
    Sequence *sobol = sequence_new(fields, SOBOL_DIGITS / run * values * dimension);
    Directions *directions = sobol_directions(dimension);
    uint32_t *sums = sobol->table;
    for (size_t first = 0; first < SOBOL_DIGITS; first += run, sums += values * dimension)
        for (size_t value = 1; value < values; value++)
            for (size_t i = 0; i < dimension; i++)
                sums[value * dimension + i] = sums[(value & (value - 1)) * dimension + i] ^
                                              directions[i].v[first + __builtin_ctzl(value)];
    free(directions);
    return sobol;
}
