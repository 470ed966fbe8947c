#include "summary/tally.h"

#include "base/random.h"

#include <stdbool.h>
#include <string.h>

// Only a tally of some size gets an index, and loses it if its values prove hardly to repeat.
enum { INDEXED_FROM = 256, JUDGED_FROM = 4096, POINTS_PER_REPEAT = 64 };

enum { SHORT_RUN = 16 };

typedef struct TallyIndex {
    Map positions;
    size_t repeats;
} TallyIndex;

static void drop_index(Tally *tally) {
    if (tally->index)
        map_free(&tally->index->positions);
    free(tally->index);
    tally->index = NULL;
}

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static bool add_to_earlier(Tally *tally, double value, double weight) {
    TallyIndex *index = tally->index;
    uint32_t at = map_intern(&index->positions, bits_of(value), tally->count);
    if (at < tally->count) {
        tally->points[at].weight += weight;
        index->repeats++;
        return true;
    }
    if (at == INT32_MAX || (at >= JUDGED_FROM && index->repeats * POINTS_PER_REPEAT < at))
        drop_index(tally);
    return false;
}

static void add_point(Tally *tally, double value, double weight) {
    if (tally->index && add_to_earlier(tally, value, weight))
        return;
    RESERVE(tally->points, tally->capacity, MAX(tally->count + 1, 4));
    tally->points[tally->count++] = (Point){value, weight};
    if (tally->count == INDEXED_FROM)
        tally->index = NEW(TallyIndex, 1);
}

// An entry's tally, its slot in the index and its point each lead to the next.
void tally_add(const TallyEntry *entries, size_t count) {
    enum { STAGE = 8 };
    for (const TallyEntry *entry = entries; count > 0; entry++, count--) {
        if (count > 3 * STAGE) {
            const TallyEntry *near = entry + STAGE, *far = near + STAGE;
            __builtin_prefetch(far[STAGE].tally);
            if (far->tally->index)
                map_prefetch(&far->tally->index->positions, bits_of(far->point.value));
            const Map *map = near->tally->index ? &near->tally->index->positions : NULL;
            size_t at =
                map && map->count ? map->slots[map_home(map, bits_of(near->point.value))].id : NONE;
            if (near->tally->points)
                __builtin_prefetch(near->tally->points + MIN(at, near->tally->count));
        }
        add_point(entry->tally, entry->point.value, entry->point.weight);
    }
}

void tally_free(Tally *tally) {
    drop_index(tally);
    free(tally->points);
}

// Asks for the least value at which the weight so far reaches `weight`.
typedef struct {
    double weight;
    double *answer;
} Query;

// Moves the points below `pivot` to the front, without a branch.
static size_t partition(Point *points, size_t count, double pivot) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        Point point = points[i];
        points[i] = points[below];
        points[below] = point;
        below += point.value < pivot;
    }
    return below;
}

// Moves some of the least points to the front, and returns how many: at least one. `*are_equal`
// tells that they all have one value.
static size_t split_points(Point *points, size_t count, Random *random, bool *are_equal) {
    double pivot = points[random_below(random, count)].value;
    size_t below = partition(points, count, pivot);
    *are_equal = below == 0;
    return below              ? below
           : pivot < INFINITY ? partition(points, count, nextafter(pivot, INFINITY))
                              : count;
}

static void sort_points(Point *points, size_t count, Random *random) {
    for (size_t below; count > SHORT_RUN; points += below, count -= below) {
        bool are_equal;
        below = split_points(points, count, random, &are_equal);
        if (!are_equal)
            sort_points(points, below, random);
    }
    for (size_t i = 1, at; i < count; i++) {
        Point point = points[i];
        for (at = i; at > 0 && points[at - 1].value > point.value; at--)
            points[at] = points[at - 1];
        points[at] = point;
    }
}

void tally_sort(Tally *tally) {
    Random random = random_stream(0, 0);
    sort_points(tally->points, tally->count, &random);
}

// Moves the queries that `weight` satisfies to the front.
static size_t split_queries(Query *queries, size_t count, double weight) {
    size_t met = 0;
    for (size_t i = 0; i < count; i++) {
        if (queries[i].weight <= weight) {
            Query query = queries[i];
            queries[i] = queries[met];
            queries[met++] = query;
        }
    }
    return met;
}

// Quickselect by weight, for all the queries at once. `before` is the weight of all lesser points.
static void select_points(Point *points, size_t count, double before, Query *queries, size_t asked,
                          Random *random) {
    while (asked) {
        bool are_equal;
        size_t below = split_points(points, count, random, &are_equal);
        double weight = before;
        for (size_t i = 0; i < below; i++)
            weight += points[i].weight;
        size_t met = below == count ? asked : split_queries(queries, asked, weight);
        for (size_t i = 0; are_equal && i < met; i++)
            *queries[i].answer = points[0].value;
        if (!are_equal)
            select_points(points, below, before, queries, met, random);
        points += below, count -= below, before = weight;
        queries += met, asked -= met;
    }
}

// Type 7: with h = 1 + (n - 1) p, the value at rank floor(h), moved towards the next by h's
// fraction.
void tally_quantiles(Tally *tally, Weighting weighting, const double *levels, size_t count,
                     double *quantiles) {
    double total = 0, *bounds = NEW(double, 2 * count);
    for (size_t i = 0; i < tally->count; i++)
        total += tally->points[i].weight;
    Query *queries = NEW(Query, 2 * count);
    for (size_t i = 0; i < count; i++) {
        double rank = 1 + (total - 1) * levels[i];
        double share = levels[i] == 1 ? INFINITY : total * levels[i] * (1 - LEVEL_SLACK);
        queries[2 * i] = (Query){weighting == WEIGHTS_COUNT ? floor(rank) : share, &bounds[2 * i]};
        queries[2 * i + 1] =
            (Query){weighting == WEIGHTS_COUNT ? ceil(rank) : share, &bounds[2 * i + 1]};
    }
    Random random = random_stream(0, 0);
    if (tally->count)
        select_points(tally->points, tally->count, 0, queries, 2 * count, &random);
    for (size_t i = 0; i < count; i++) {
        double rank = 1 + (total - 1) * levels[i], fraction = rank - floor(rank);
        double low = bounds[2 * i], high = bounds[2 * i + 1];
        quantiles[i] = !tally->count ? NAN
                       : low == high ? low
                                     : (1 - fraction) * low + fraction * high;
    }
    free(queries);
    free(bounds);
}
