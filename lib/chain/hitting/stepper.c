#include "chain/hitting/stepper.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "chain/dense.h"
#include "chain/hitting/slices.h"
#include "chain/lanes.h"

// Threads take stretches of this many slices. A step costs STEP_WORK edges even if it follows none.
enum { STRETCH = 512, STEP_WORK = 200, WORK_PER_REPORT = 1 << 24 };

// The weighted sums that a forward step takes of its vector: a fate's is its chance at the next.
enum { GAUGE_TO_HIT = FATES, GAUGE_GOING, GAUGES };

// Slices, from `begin` to before `end`.
typedef struct {
    uint32_t begin, end;
} Span;

struct Stepper {
    const Walk *walk;
    Slices matrix; // without the rows of instant nodes, which are settled apart
    Span *readers; // of slices: `begin` for this one or any later, `end` for this or any earlier
    uint32_t *restarts, restart_count;
    double *memory, *x, *y;
    Span x_span, y_span; // all else is 0

    bool forward;
    const double *gauges[GAUGE_GOING];
    Span gauge_spans[GAUGE_GOING];
    double (*readings)[GAUGES]; // for each stretch
    Span stretches;
    double due[FATES];
    double steps, work, reported;
};

static Span join(Span a, Span b) {
    if (a.begin >= a.end || b.begin >= b.end)
        return a.begin < a.end ? a : b;
    return (Span){MIN(a.begin, b.begin), MAX(a.end, b.end)};
}

static Span overlap(Span a, Span b) {
    uint32_t begin = MAX(a.begin, b.begin), end = MIN(a.end, b.end);
    return (Span){begin, MAX(begin, end)};
}

static Span slice_of(uint32_t node) {
    return (Span){node / SLICE, node / SLICE + 1};
}

static Span nonzero_span(const double *x, size_t begin, size_t end) {
    while (begin < end && x[begin] == 0)
        begin++;
    while (begin < end && x[end - 1] == 0)
        end--;
    return begin < end ? join(slice_of(begin), slice_of(end - 1)) : (Span){0};
}

static void clear(double *x, Span span) {
    if (span.begin < span.end)
        memset(x + (size_t)span.begin * SLICE, 0, (span.end - span.begin) * sizeof *x * SLICE);
}

static Span *find_readers(Graph rows, const double *weight, uint32_t slices) {
    Span *readers = NEW(Span, slices);
    for (uint32_t i = 0; i < slices; i++)
        readers[i].begin = slices;
    for (uint32_t row = 0; row < rows.count; row++)
        for (uint32_t edge = rows.first[row]; edge < rows.first[row + 1]; edge++)
            if (weight[edge] != 0) {
                Span *span = &readers[rows.next[edge] / SLICE];
                *span = (Span){MIN(span->begin, row / SLICE), row / SLICE + 1};
            }
    for (uint32_t i = 1, j = slices - 1; i < slices; i++, j--) {
        readers[i].end = MAX(readers[i].end, readers[i - 1].end);
        readers[j - 1].begin = MIN(readers[j - 1].begin, readers[j].begin);
    }
    return readers;
}

static Stepper *stepper_new(const Walk *walk, bool forward) {
    const Chain *chain = &walk->chain;
    Stepper stepper = {.walk = walk, .forward = forward, .restarts = NEW(uint32_t, chain->count)};
    Reversed reversed =
        forward ? graph_reverse(chain_graph(chain), chain->probability) : (Reversed){0};
    double *weight =
        COPY(forward ? reversed.weight : chain->probability, chain->first[chain->count]);
    Graph rows = forward ? reversed_graph(reversed, chain->count) : chain_graph(chain);
    for (uint32_t row = 0; row < chain->count; row++) {
        if (walk->instant[row] && row >= walk->entries)
            stepper.restarts[stepper.restart_count++] = row;
        for (uint32_t at = rows.first[row]; at < rows.first[row + 1]; at++)
            if (walk->instant[forward ? rows.next[at] : row])
                weight[at] = 0;
    }
    stepper.matrix = slices_of(rows, weight);
    uint32_t slices = stepper.matrix.count;
    stepper.readers = find_readers(rows, weight, slices);
    stepper.readings = allocate(slices / STRETCH + 1, sizeof *stepper.readings);
    stepper.memory = NEW(double, (2 * (size_t)slices + 4) * SLICE);
    stepper.x = stepper.memory + SLICE + -(uintptr_t)stepper.memory / sizeof(double) % SLICE;
    stepper.y = stepper.x + ((size_t)slices + 1) * SLICE;
    reversed_free(&reversed);
    free(weight);
    return COPY(&stepper, 1);
}

void stepper_free(Stepper *stepper) {
    if (!stepper)
        return;
    slices_free(&stepper->matrix);
    free(stepper->readers);
    free(stepper->restarts);
    free(stepper->readings);
    free(stepper->memory);
    free(stepper);
}

static void step_stretch(void *context, size_t index, size_t worker) {
    (void)worker;
    Stepper *stepper = context;
    uint32_t first = (stepper->stretches.begin + index) * STRETCH;
    Span stretch = {first, first + STRETCH}, written = overlap(stretch, stepper->y_span);
    unsigned mode = flush_subnormals();
    slices_multiply(&stepper->matrix, written.begin, written.end, stepper->x, stepper->y);
    Span held = overlap(stretch, stepper->x_span);
    for (int gauge = 0; stepper->forward && gauge < GAUGES; gauge++) {
        Span span = gauge == GAUGE_GOING ? held : overlap(held, stepper->gauge_spans[gauge]);
        size_t begin = (size_t)span.begin * SLICE;
        size_t end = MIN((size_t)span.end * SLICE, stepper->walk->chain.count);
        stepper->readings[index][gauge] =
            begin >= end ? 0
            : gauge == GAUGE_GOING
                ? dense_sum(stepper->x + begin, end - begin)
                : dense_dot(stepper->x + begin, stepper->gauges[gauge] + begin, end - begin);
    }
    restore_subnormals(mode);
}

static void count_work(Stepper *stepper, Span span) {
    stepper->steps++;
    stepper->work += (double)(STEP_WORK + stepper->restart_count +
                              slices_work(&stepper->matrix, span.begin, span.end));
    if (stepper->work > stepper->reported + WORK_PER_REPORT) {
        stepper->reported = stepper->work;
        progress_report((Progress){"stepping", "steps", stepper->steps, 0, 0});
    }
}

static void step(Stepper *stepper) {
    Span from = stepper->x_span, stale = stepper->y_span, to = {0};
    if (from.begin < from.end)
        to = (Span){stepper->readers[from.begin].begin, stepper->readers[from.end - 1].end};
    to = stepper->y_span = overlap(to, to);
    clear(stepper->y, overlap(stale, (Span){0, to.begin}));
    clear(stepper->y, overlap(stale, (Span){to.end, NONE}));
    Span both = join(from, to);
    stepper->stretches = (Span){both.begin / STRETCH, (both.end + STRETCH - 1) / STRETCH};
    parallel_for(stepper->stretches.end - stepper->stretches.begin, step_stretch, stepper);
    count_work(stepper, to);

    double *result = stepper->y;
    stepper->y = stepper->x;
    stepper->y_span = from;
    stepper->x = result;
    stepper->x_span = nonzero_span(result, (size_t)to.begin * SLICE, (size_t)to.end * SLICE);
}

Stepper *stepper_forward(const Walk *walk, const double *hit) {
    Stepper *stepper = stepper_new(walk, true);
    for (int gauge = 0; gauge < GAUGE_GOING; gauge++) {
        stepper->gauges[gauge] = gauge < FATES ? walk->fate[gauge] : hit;
        if (stepper->gauges[gauge])
            stepper->gauge_spans[gauge] =
                nonzero_span(stepper->gauges[gauge], walk->entries, walk->chain.count);
    }
    return stepper;
}

// Hands on the mass in an instant node.
static void pour(Stepper *stepper, uint32_t node, double mass) {
    const Chain *chain = &stepper->walk->chain;
    for (int fate = 0; fate < FATES; fate++)
        stepper->due[fate] += mass * stepper->walk->fate[fate][node];
    for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++) {
        stepper->x[chain->next[edge]] += mass * chain->probability[edge];
        stepper->x_span = join(stepper->x_span, slice_of(chain->next[edge]));
    }
    stepper->x[node] = 0;
    stepper->work += chain->first[node + 1] - chain->first[node];
}

void stepper_enter(Stepper *stepper, uint32_t entry) {
    clear(stepper->x, stepper->x_span);
    stepper->x_span = (Span){0};
    memset(stepper->due, 0, sizeof stepper->due);
    stepper->steps = stepper->work = stepper->reported = 0;
    pour(stepper, entry, 1);
}

Standing stepper_advance(Stepper *stepper) {
    for (uint32_t i = 0; i < stepper->restart_count; i++)
        if (stepper->x[stepper->restarts[i]] > 0)
            pour(stepper, stepper->restarts[i], stepper->x[stepper->restarts[i]]);
    step(stepper);
    double read[GAUGES] = {0};
    for (uint32_t i = 0; i < stepper->stretches.end - stepper->stretches.begin; i++)
        for (int gauge = 0; gauge < GAUGES; gauge++)
            read[gauge] += stepper->readings[i][gauge];
    Standing standing = {.going = read[GAUGE_GOING],
                         .to_hit =
                             read[stepper->gauges[GAUGE_TO_HIT] ? GAUGE_TO_HIT : GAUGE_GOING]};
    memcpy(standing.met, stepper->due, sizeof standing.met);
    memcpy(stepper->due, read, sizeof stepper->due);
    return standing;
}

double stepper_value(const Stepper *stepper, uint32_t entry) {
    return chain_expect(&stepper->walk->chain, entry, stepper->x);
}

static void value_restarts(Stepper *stepper) {
    for (uint32_t i = 0; i < stepper->restart_count; i++) {
        uint32_t node = stepper->restarts[i];
        stepper->x[node] = stepper_value(stepper, node);
        stepper->x_span = join(stepper->x_span, slice_of(node));
    }
}

Stepper *stepper_backward(const Walk *walk, const double *values) {
    Stepper *stepper = stepper_new(walk, false);
    memcpy(stepper->x, values, walk->chain.count * sizeof *values);
    stepper->x_span = nonzero_span(values, 0, walk->chain.count);
    value_restarts(stepper);
    return stepper;
}

Stepper *stepper_leaving(const Walk *walk, const double *at_once) {
    const Chain *chain = &walk->chain;
    double *values = NEW(double, chain->count);
    for (uint32_t node = walk->entries; node < chain->count; node++) {
        values[node] = at_once[node];
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++)
            if (walk->instant[chain->next[edge]])
                values[node] += chain->probability[edge] * at_once[chain->next[edge]];
    }
    Stepper *stepper = stepper_backward(walk, values);
    free(values);
    return stepper;
}

const double *stepper_values(const Stepper *stepper) {
    return stepper->x;
}

const double *stepper_earlier_values(const Stepper *stepper) {
    return stepper->y;
}

void stepper_retreat(Stepper *stepper) {
    step(stepper);
    value_restarts(stepper);
}

double stepper_work(const Stepper *stepper) {
    return stepper->work;
}

double work_per_step(const Walk *walk) {
    return STEP_WORK + (double)walk->chain.first[walk->chain.count] + walk->chain.count;
}
