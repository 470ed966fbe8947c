// Orders on the vertices of a cube. A vertex is a binary number, with its highest bit first.
#include "base/random.h"
#include "sequence/sequence.h"

enum { WORD = MOST_HYPERCUBE_DIMENSIONS, MOST_DEALT = 16, FEISTEL_ROUNDS = 8 };

static void spell(uint64_t vertex, size_t dimension, double *point) {
    for (size_t i = 0; i < dimension; i++)
        point[i] = (double)(vertex >> (dimension - 1 - i) & 1);
}

// Of the numbers 2k and 2k + 1, one has an even count of ones and the other an odd count.
static void hypercube_points(const Sequence *cube, const Draw *draws, size_t count,
                             double *points) {
    uint64_t half = cube->length / 2;
    for (const Draw *draw = draws; draw < draws + count; draw++, points += cube->dimension) {
        uint64_t k = draw->index & (half - 1);
        bool odd = draw->index & half;
        spell(2 * k + (uint64_t)(__builtin_parityll(k) ^ odd), cube->dimension, points);
    }
}

Sequence *hypercube_sequence(size_t dimension) {
    Sequence fields = {.dimension = dimension,
                       .vertices = true,
                       .length = 1ULL << dimension,
                       .points = hypercube_points};
    return sequence_new(fields, 0);
}

// Fisher and Yates's shuffle of a deck that fits a word, four bits to a card.
static uint64_t deal(uint64_t count, Random random, uint64_t position) {
    uint64_t deck = 0xFEDCBA9876543210, card = 0;
    for (uint64_t i = 0; i <= position; i++) {
        uint64_t at = 4 * random_below(&random, count - i), below = (1ULL << at) - 1;
        card = deck >> at & 15;
        deck = (deck & below) | (deck >> 4 & ~below);
    }
    return card;
}

// A Feistel network permutes the numbers of as many bits as count - 1 has. Following it until it
// comes back below `count` permutes those.
static uint64_t encipher(uint64_t count, Random keys, uint64_t number) {
    int bits = 64 - __builtin_clzll(count - 1), low_bits = bits / 2;
    uint64_t low_mask = (1ULL << low_bits) - 1, high_mask = (1ULL << (bits - low_bits)) - 1;
    uint64_t key = random_bits(&keys), shift = random_below(&keys, count);
    do {
        uint64_t low = number & low_mask, high = number >> low_bits;
        for (uint64_t round = 0; round < FEISTEL_ROUNDS; round += 2) {
            low ^= mix_bits(key + high * FEISTEL_ROUNDS + round) & low_mask;
            high ^= mix_bits(key + low * FEISTEL_ROUNDS + round + 1) & high_mask;
        }
        number = high << low_bits | low;
    } while (number >= count);
    number += shift; // makes each draw exactly uniform
    return number < count ? number : number - count;
}

uint64_t shuffle_draw(uint64_t count, uint64_t key, uint64_t index) {
    Random round = random_stream(key, index / count);
    return count <= MOST_DEALT ? deal(count, round, index % count)
                               : encipher(count, round, index % count);
}

// A long vertex is cut into words, each drawn without replacement.
static void shuffle_points(const Sequence *cube, const Draw *draws, size_t count, double *points) {
    for (const Draw *draw = draws; draw < draws + count; draw++, points += cube->dimension) {
        for (size_t at = 0; at < cube->dimension; at += WORD) {
            size_t bits = MIN(cube->dimension - at, WORD);
            spell(shuffle_draw(1ULL << bits, draw->key + at, draw->index), bits, points + at);
        }
    }
}

Sequence *shuffle_sequence(size_t dimension) {
    Sequence fields = {.dimension = dimension,
                       .vertices = true,
                       .randomised = true,
                       .length = dimension <= WORD ? 1ULL << dimension : UINT64_MAX,
                       .points = shuffle_points};
    return sequence_new(fields, 0);
}
