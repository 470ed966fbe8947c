// Halton's sequence, from its point 1. The table holds the bases.
#include "base/error.h"
#include "base/random.h"
#include "sequence/sequence.h"

#include <inttypes.h>

enum { LARGEST_BASE = 1 << 20 }; // above the prime of every dimension
static const double BELOW_ONE = 1 - 0x1p-53;

// sum of d_k b^(-k-1), for n = sum of d_k b^k. One division, so that 1/3 is the double nearest it.
static double radical_inverse(uint64_t base, uint64_t n) {
    double reversed = 0, scale = 1;
    for (; n; n /= base) {
        reversed = reversed * (double)base + (double)(n % base);
        scale *= (double)base;
    }
    return MIN(reversed / scale, BELOW_ONE);
}

static void plain_point(const Sequence *halton, uint64_t key, uint64_t index, double *point) {
    (void)key;
    for (size_t i = 0; i < halton->dimension; i++)
        point[i] = radical_inverse(halton->table[i], index + 1);
}

// Owen's scrambling: each digit goes through a random permutation that depends on the digits before
// it. Past n's last digit, 0 maps to a uniform digit, and once no index below 2^32 can share the
// prefix, all that follow are drawn at once.
static double scrambled_inverse(uint64_t base, uint64_t key, uint64_t n) {
    double value = 0, weight = 1;
    for (; n || weight > 0x1p-32; n /= base) {
        weight /= (double)base;
        value += weight * (double)shuffle_draw(base, key, n % base);
        key = mix_bits(key + n % base + 1);
    }
    return MIN(value + weight * random_unit(&(Random){key}), BELOW_ONE);
}

static void scrambled_point(const Sequence *halton, uint64_t key, uint64_t index, double *point) {
    for (size_t i = 0; i < halton->dimension; i++)
        point[i] = scrambled_inverse(halton->table[i], random_stream(key, i).state, index + 1);
}

// prod over i < k of (floor(b_i / 2) ln N / ln b_i + k), over k!
static double bound_term(const uint64_t *bases, size_t k, double count) {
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
        .point = scramble ? scrambled_point : plain_point,
        .bound = bound,
    };
    Sequence *halton = sequence_new(fields, dimension);
    if (bases)
        take_bases(halton, spec, bases);
    else
        take_primes(halton);
    free(bases);
    return halton;
}
