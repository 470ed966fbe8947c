// Low-discrepancy sequences. Any point is computed from its index alone, so a sequence has no
// state.
#pragma once

#include "base/spec.h"

enum { MOST_DIMENSIONS = 1 << 14, MOST_HYPERCUBE_DIMENSIONS = 63 };

typedef struct {
    uint64_t key;
    uint64_t index; // from 0
} Draw;

// One block of memory, released with free().
typedef struct Sequence Sequence;
struct Sequence {
    size_t dimension;
    bool vertices;   // coordinates are 0 or 1; otherwise they lie in [0, 1)
    bool randomised; // each key then gives a sequence of its own; otherwise keys are ignored
    uint64_t length; // the points before the sequence repeats, or UINT64_MAX if there are more

    // Sets points[k * dimension + i] for each of `count` draws.
    void (*points)(const Sequence *sequence, const Draw *draws, size_t count, double *points);

    // A bound from theory on the star discrepancy of the first `count` points; may be null.
    double (*bound)(const Sequence *sequence, uint64_t count);

    uint32_t table[];
};

static inline void sequence_point(const Sequence *sequence, Draw draw, double *point) {
    sequence->points(sequence, &draw, 1, point);
}

// A copy of `fields`, followed by a zeroed table.
static inline Sequence *sequence_new(Sequence fields, size_t table_size) {
    Sequence *sequence = allocate(1, sizeof fields + table_size * sizeof *fields.table);
    *sequence = fields;
    return sequence;
}

// The bases are the spec's, or else the first `dimension` primes. Takes "bases" and "scramble".
Sequence *halton_sequence(Spec spec, size_t dimension);

// Sobol's sequence with Owen's scrambling.
Sequence *sobol_sequence(size_t dimension);

// The vertices with an even number of ones in rising order, then the others.
Sequence *hypercube_sequence(size_t dimension);

// Every vertex once in a random order, then again in another.
Sequence *shuffle_sequence(size_t dimension);

// The same for the numbers below `count`: the one that is drawn `index`-th.
uint64_t shuffle_draw(uint64_t count, uint64_t key, uint64_t index);

extern const Catalogue sequences;
Sequence *sequence_parse(const char *text);
