// Halton's sequence, from its point 1. The table holds the bases, then a block for each small base:
// of reversed digits, or if the sequence is scrambled, of permutations.
#include "base/error.h"
#include "base/hints.h"
#include "base/random.h"
#include "sequence/sequence.h"

#include <assert.h>
#include <inttypes.h>

enum { LARGEST_BASE = 1 << 20 }; // above the prime of every dimension
enum { BLOCK = 2200 };
static const double BELOW_ONE = 1 - 0x1p-53;

// A block holds at least two digits' reversals, or four permutations.
static bool has_block(bool scrambled, uint64_t base) {
    return base < (scrambled ? BLOCK / 4 : 32);
}

// Small bases take several digits at once. Entry 0 is how many numbers those spell, and entry 1 + n
// is n with its digits reversed.
static void fill_block(uint32_t base, uint32_t *block) {
    assert(base >= 2);
    uint32_t size = base, *reversed = block + 1;
    while (size * base < BLOCK)
        size *= base;
    block[0] = size;
    for (uint32_t n = 1; n < size; n++)
        reversed[n] = reversed[n / base] / base + n % base * (size / base);
}

// sum of d_k b^(-k-1), for n = sum of d_k b^k. One division, so that 1/3 is the double nearest it.
static double radical_inverse(uint64_t base, const uint32_t *block, uint64_t n) {
    uint64_t size = block ? block[0] : base;
    double reversed = 0, scale = (double)(int64_t)size;
    for (; n >= size; n /= size) {
        reversed =
            (reversed + (double)(int64_t)(block ? block[1 + n % size] : n % size)) * (double)size;
        scale *= (double)size;
    }
    reversed += (double)(int64_t)(block ? block[1 + n] : n);
    return MIN(reversed / scale, BELOW_ONE);
}

// Entry 0 is how many permutations of the numbers below base - 1 follow it.
static void fill_permutations(uint32_t base, uint32_t *block) {
    assert(base >= 2);
    block[0] = (BLOCK - 1) / (base - 1);
    Random random = random_stream(base, 0);
    for (uint32_t k = 0, *deck = block + 1; k < block[0]; k++, deck += base - 1) {
        for (uint32_t card = 0; card < base - 1; card++) {
            uint64_t at = random_below(&random, card + 1);
            deck[card] = deck[at];
            deck[at] = card;
        }
    }
}

// The first digit in that base of a fraction in units of 2^-64, which is left with the rest.
static inline uint64_t take_digit(uint64_t *fraction, uint64_t base) {
    __uint128_t product = (__uint128_t)*fraction * base;
    *fraction = (uint64_t)product;
    return (uint64_t)(product >> 64);
}

static inline uint64_t wrapped(uint64_t number, uint64_t count) {
    return number - (number < count ? 0 : count);
}

// Where the key's permutation of the numbers below `count` takes `number`. A small base looks one
// up between two random turns, which make each number uniform and any two nearly independent.
INLINED uint64_t permuted(const uint32_t *block, uint64_t count, uint64_t key, uint64_t number) {
    if (!block)
        return shuffle_draw(count, key, number);
    const uint32_t *permutation = block + 1 + take_digit(&key, block[0]) * count;
    number = permutation[wrapped(number + take_digit(&key, count), count)];
    return wrapped(number + take_digit(&key, count), count);
}

// Owen's scrambling: each digit goes through a random permutation that depends on the digits before
// it. Past n's last digit come zeros, and the path of zeros is drawn as one uniform number.
// Every other digit is placed relative to that path's, so the work follows the
// length of n.
INLINED double scrambled_inverse(uint64_t base, const uint32_t *block, uint64_t key, uint64_t n) {
    double value = 0, weight = 1;
    uint64_t zeros = random_bits(&(Random){key});
    for (; n; n /= base) {
        uint64_t plain = n % base, moves = -(uint64_t)(plain != 0); // a mask, to spare a branch
        key = mix_bits(key);
        uint64_t offset = moves & (1 + permuted(block, base - 1, key, plain + moves));
        uint64_t digit = wrapped(take_digit(&zeros, base) + offset, base);
        key += plain;
        zeros = (moves & random_bits(&(Random){key})) | (~moves & zeros);
        weight /= (double)(int64_t)base;
        value += weight * (double)(int64_t)digit;
    }
    return MIN(value + weight * (double)(int64_t)(zeros >> 11) * 0x1p-53, BELOW_ONE);
}

static void halton_points(const Sequence *halton, const Draw *draws, size_t count, double *points) {
    const uint32_t *next_block = halton->table + halton->dimension;
    for (size_t i = 0, dimension = halton->dimension; i < dimension; i++) {
        uint64_t base = halton->table[i];
        const uint32_t *block = has_block(halton->randomised, base) ? next_block : NULL;
        next_block += block ? BLOCK : 0;
        for (size_t k = 0; k < count && !halton->randomised; k++)
            points[k * dimension + i] = radical_inverse(base, block, draws[k].index + 1);
        for (size_t k = 0; k < count && halton->randomised; k++)
            points[k * dimension + i] = scrambled_inverse(
                base, block, random_stream(draws[k].key, i).state, draws[k].index + 1);
    }
}

// prod over i < k of (floor(b_i / 2) ln N / ln b_i + k), over k!
static double bound_term(const uint32_t *bases, size_t k, double count) {
    double term = 1;
    for (size_t i = 0; i < k && isfinite(term); i++) {
        double base = (double)bases[i];
        term *= (floor(base / 2) * log(count) / log(base) + (double)k) / (double)(i + 1);
    }
    return term;
}

// Atanassov's: N D* <= term(s) + sum over k < s of b_k term(k), with bases counted from 0.
static double bound(const Sequence *halton, uint64_t count) {
    double sum = bound_term(halton->table, halton->dimension, (double)count);
    for (size_t k = 0; k < halton->dimension && isfinite(sum); k++)
        sum += (double)halton->table[k] * bound_term(halton->table, k, (double)count);
    return sum / (double)count;
}

static uint64_t least_factor(uint64_t number) {
    for (uint64_t factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return factor;
    return number;
}

static void take_primes(Sequence *halton) {
    for (uint64_t number = 2, found = 0; found < halton->dimension; number++)
        if (least_factor(number) == number)
            halton->table[found++] = number;
}

static void take_bases(Sequence *halton, Spec spec, const double *bases) {
    uint32_t *owner = NEW(uint32_t, LARGEST_BASE + 1); // of each prime, the base that it divides
    for (size_t i = 0; i < halton->dimension; i++) {
        uint64_t base = halton->table[i] = (uint64_t)bases[i];
        if ((double)base != bases[i])
            fail_usage("'%s': found the base %g, expected a whole number", spec.text, bases[i]);
        for (uint64_t rest = base; rest > 1;) {
            uint64_t prime = least_factor(rest);
            if (owner[prime])
                fail_usage("'%s': the bases %" PRIu32 " and %" PRIu64 " share the factor %" PRIu64
                           ", but they must be coprime",
                           spec.text, owner[prime], base, prime);
            owner[prime] = (uint32_t)base;
            while (rest % prime == 0)
                rest /= prime;
        }
    }
    free(owner);
}

Sequence *halton_sequence(Spec spec, size_t dimension) {
    double *bases =
        spec_has(spec, "bases") ? spec_list(spec, "bases", 2, LARGEST_BASE, &dimension) : NULL;
    bool scramble = spec_flag(spec, "scramble");
    Sequence fields = {
        .dimension = dimension,
        .randomised = scramble,
        .length = UINT64_MAX,
        .points = halton_points,
        .bound = bound,
    };
    // No more coprime bases have blocks than there are primes below BLOCK / 4.
    Sequence *halton = sequence_new(fields, dimension + MIN(dimension, 101) * BLOCK);
    if (bases)
        take_bases(halton, spec, bases);
    else
        take_primes(halton);
    free(bases);
    for (size_t i = 0, blocks = 0; i < dimension; i++)
        if (has_block(scramble, halton->table[i]))
            (scramble ? fill_permutations
                      : fill_block)(halton->table[i], halton->table + dimension + BLOCK * blocks++);
    return halton;
}
