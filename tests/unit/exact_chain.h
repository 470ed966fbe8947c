// Chains in exact fractions, solved the textbook way, and random chains to try them on.
#pragma once

#include "base/memory.h"
#include "base/random.h"
#include "chain/chain.h"

#include <gmp.h>

static inline mpq_t *fractions_new(size_t count) {
    mpq_t *fractions = NEW(mpq_t, count);
    for (size_t i = 0; i < count; i++)
        mpq_init(fractions[i]);
    return fractions;
}

static inline void fractions_free(mpq_t *fractions, size_t count) {
    for (size_t i = 0; i < count; i++)
        mpq_clear(fractions[i]);
    free(fractions);
}

// sum += a * b
static inline void add_product(mpq_t sum, const mpq_t a, const mpq_t b) {
    mpq_t product;
    mpq_init(product);
    mpq_mul(product, a, b);
    mpq_add(sum, sum, product);
    mpq_clear(product);
}

// Replaces b by the solution of x = b + P x, for an n by n matrix. The walk must be able to leave.
static inline void solve_exactly(mpq_t *p, size_t n, mpq_t *b) {
    mpq_t *a = fractions_new(n * n + 1), *factor = a + n * n;
    for (size_t i = 0; i < n * n; i++) {
        mpq_set_ui(a[i], i / n == i % n, 1);
        mpq_sub(a[i], a[i], p[i]);
    }
    for (size_t k = 0; k < n; k++)
        for (size_t i = 0; i < n; i++) {
            if (i == k || !mpq_sgn(a[i * n + k]))
                continue;
            mpq_div(*factor, a[i * n + k], a[k * n + k]);
            mpq_neg(*factor, *factor);
            for (size_t j = k; j < n; j++)
                add_product(a[i * n + j], *factor, a[k * n + j]);
            add_product(b[i], *factor, b[k]);
        }
    for (size_t i = 0; i < n; i++)
        mpq_div(b[i], b[i], a[i * n + i]);
    fractions_free(a, n * n + 1);
}

// Fills in `count` probabilities from 1e-15 to 1 whose sum is exactly 1, in doubles too.
static inline void random_row(Random *random, double *row, size_t count) {
    double rest = 1;
    for (size_t i = 1; i < count; i++) {
        int smallness = (int)random_below(random, random_below(random, 3) ? 46 : 2);
        rest -= row[i] = ldexp((double)(1 + random_below(random, 3)), -5 - smallness);
    }
    row[0] = rest;
}
