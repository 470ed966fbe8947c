#include "sequence/sequence.h"

#include "base/error.h"

typedef struct {
    Variant variant;
    Sequence *(*make)(Spec spec);
} Family;

enum { USUAL_DIMENSION = 2 };

static Sequence *make_halton(Spec spec) {
    bool sized = spec_has(spec, "dim");
    size_t dimension = sized ? spec_count(spec, "dim", 1, MOST_DIMENSIONS) : USUAL_DIMENSION;
    Sequence *sequence = halton_sequence(spec, dimension);
    if (sized && sequence->dimension != dimension)
        fail_usage("'%s': found %zu bases, expected one for each of %zu dimensions", spec.text,
                   sequence->dimension, dimension);
    return sequence;
}

static Sequence *make_sobol(Spec spec) {
    return sobol_sequence(spec_count(spec, "dim", 1, MOST_DIMENSIONS));
}

static Sequence *make_hypercube(Spec spec) {
    return hypercube_sequence(spec_count(spec, "dim", 1, MOST_HYPERCUBE_DIMENSIONS));
}

static Sequence *make_shuffle(Spec spec) {
    return shuffle_sequence(spec_count(spec, "dim", 1, MOST_DIMENSIONS));
}

static const Family families[] = {
    {{"halton", "bases=,dim=,scramble=0", "radical inverses in coprime bases"}, make_halton},
    {{"sobol", "dim=2", "Sobol's sequence, scrambled"}, make_sobol},
    {{"hypercube", "dim=3", "even vertices of a cube, then odd ones"}, make_hypercube},
    {{"shuffle", "dim=3", "vertices of a cube, drawn without replacement"}, make_shuffle},
};

const Catalogue sequences = {
    "sequence",
    (const Variant *const[]){&families[0].variant, &families[1].variant, &families[2].variant,
                             &families[3].variant, NULL},
};

Sequence *sequence_parse(const char *text) {
    Spec spec = spec_parse(&sequences, text);
    return ((const Family *)spec.variant)->make(spec);
}
