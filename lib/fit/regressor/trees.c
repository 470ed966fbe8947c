// Extra-Trees: the mean of trees that cut at random (Ernst, Geurts and Wehenkel, 2005).
#include "base/error.h"
#include "base/parallel.h"
#include "fit/regressor/groups.h"
#include "fit/regressor/tree.h"

enum { MOST_TREES = 10000 };

typedef struct {
    Tree *trees; // their values point into `values`
    size_t count, dimension;
    float *values;
    uint32_t *members; // of each tree's leaves in turn; null until a refit needs it
} Forest;

// Moves every tree's values into one array, as an averager keeps them.
static void pool_values(Forest *forest) {
    size_t total = 0;
    for (size_t t = 0; t < forest->count; t++)
        total += forest->trees[t].leaf_count;
    if (total > UINT32_MAX)
        fail("the trees have more than 2^32 leaves: raise split= or lower n=");
    float *pooled = RESIZE(forest->values, total);
    for (Tree *tree = forest->trees; tree < forest->trees + forest->count; tree++) {
        memcpy(pooled, tree->values, tree->leaf_count * sizeof *pooled);
        free(tree->values);
        tree->values = pooled;
        pooled += tree->leaf_count;
    }
}

typedef struct {
    Forest *forest;
    TreeRows rows;
    float least_split;
    uint64_t seed;
    TreeScratch *scratch; // per worker
} Growing;

static void grow_one(void *context, size_t t, size_t worker) {
    Growing *growing = context;
    growing->forest->trees[t] =
        tree_grow(&growing->rows, growing->least_split, random_stream(growing->seed, t),
                  growing->scratch + worker);
}

static void *fit(Spec spec, const Examples *examples, const void *previous, Random random) {
    (void)previous;
    if (examples->count > tree_most_leaves(examples->dimension))
        fail("trees: with %zu inputs, an action may have at most %zu rows", examples->dimension,
             tree_most_leaves(examples->dimension));
    Forest *forest = NEW(Forest, 1);
    forest->count = spec_count(spec, "n", 1, MOST_TREES);
    forest->dimension = examples->dimension;
    forest->trees = NEW(Tree, forest->count);
    Growing growing = {forest, tree_rows(examples), (float)spec_count(spec, "split", 2, UINT32_MAX),
                       random_bits(&random), NEW(TreeScratch, parallel_threads())};
    parallel_for(forest->count, grow_one, &growing);
    for (size_t worker = 0; worker < parallel_threads(); worker++)
        tree_scratch_free(&growing.scratch[worker]);
    free(growing.scratch);
    free(growing.rows.rows);
    pool_values(forest);
    return forest;
}

typedef struct {
    Forest *forest;
    const Examples *examples;
    bool placed; // whether members is filled in
} Refitting;

static void refit_one(void *context, size_t t, size_t worker) {
    (void)worker;
    const Refitting *refitting = context;
    const Examples *examples = refitting->examples;
    Tree *tree = &refitting->forest->trees[t];
    uint32_t *members = refitting->forest->members + t * examples->count;
    if (!refitting->placed) {
        trees_descend(tree, 1, examples->inputs, examples->count, examples->dimension, members);
        group_members(members, examples->count, tree->leaf_count);
    }
    group_means(examples, members, tree->values);
}

static void refit(void *model, const Examples *examples) {
    Forest *forest = model;
    Refitting refitting = {forest, examples, forest->members != NULL};
    if (!refitting.placed)
        RESIZE(forest->members, forest->count * examples->count);
    parallel_for(forest->count, refit_one, &refitting);
}

static size_t terms(const void *model) {
    return ((const Forest *)model)->count;
}

static const float *values(const void *model) {
    return ((const Forest *)model)->values;
}

static void locate(const void *model, const float *points, size_t count, uint32_t *places,
                   float *shares) {
    (void)shares;
    const Forest *forest = model;
    trees_descend(forest->trees, forest->count, points, count, forest->dimension, places);
    for (size_t t = 0; t < forest->count; t++) {
        uint32_t first_leaf = (uint32_t)(forest->trees[t].values - forest->values);
        for (size_t i = 0; i < count; i++)
            places[t * count + i] += first_leaf;
    }
}

static void save(const void *model, Parameters *parameters) {
    const Forest *forest = model;
    for (size_t t = 0; t < forest->count; t++)
        tree_save(&forest->trees[t], parameters);
}

static void *load(Parameters *parameters, size_t dimension) {
    Forest *forest = NEW(Forest, 1);
    forest->dimension = dimension;
    size_t capacity = 0;
    for (Tree tree; forest->count < MOST_TREES && tree_load(&tree, parameters, dimension);) {
        RESERVE(forest->trees, capacity, forest->count + 1);
        forest->trees[forest->count++] = tree;
    }
    parameters->damaged |= forest->count == 0;
    pool_values(forest);
    return forest;
}

static void release(void *model) {
    Forest *forest = model;
    for (size_t t = 0; t < forest->count; t++)
        free(forest->trees[t].nodes);
    free(forest->trees);
    free(forest->values);
    free(forest->members);
    free(forest);
}

const Regressor trees_regressor = {
    .variant = {"trees", "n=50,split=2," SHARED_REGRESSOR_KEYS,
                "Extra-Trees; the default for vectors"},
    .items = (const char *const[]){[TREE_SPLIT] = "split", [TREE_LEAF] = "leaf", NULL},
    .fit = fit,
    .refit = refit,
    .averager = &(const Averager){terms, values, locate, .weighted = false},
    .save = save,
    .load = load,
    .release = release,
};
