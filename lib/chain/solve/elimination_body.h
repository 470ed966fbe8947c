// The elimination, included once for each type `Real`, after its arithmetic has been defined.
//
// A front's pivots go a panel at a time. With the front split as panel (1) and rest (2):
//     N = (I - P11)^-1      U = N P12      P22 += P21 U
// Its last column holds the exits. The factors are N, U and P21, none of them negative.
#pragma once

#include "base/memory.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "chain/lanes.h"
#include "chain/solve/elimination.h"

#include <stdatomic.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { PANEL = 48, LONG_ROW = 8, SUBTREES = 32 };

#define ZERO ((Real){0})

static inline void add_weighted(Real *y, Real weight, const Real *x, size_t count) {
#ifdef LONG_ADD_WEIGHTED
    if (count >= LONG_ROW) {
        LONG_ADD_WEIGHTED(y, weight, x, count);
        return;
    }
#endif
    for (size_t i = 0; i < count; i++)
        y[i] = PLUS(y[i], TIMES(weight, x[i]));
}

static inline Real dot(const Real *x, const Real *y, size_t count) {
#ifdef LONG_DOT
    if (count >= LONG_ROW)
        return LONG_DOT(x, y, count);
#endif
    Real sum = ZERO;
    for (size_t i = 0; i < count; i++)
        sum = PLUS(sum, TIMES(x[i], y[i]));
    return sum;
}

static inline Real sum_of(const Real *x, size_t count) {
    Real sum = ZERO;
    for (size_t i = 0; i < count; i++)
        sum = PLUS(sum, x[i]);
    return sum;
}

// Turns P11 into N by Gauss-Jordan. A pivot is the sum of the ways out of its row, never 1 - p.
static void invert(Real *matrix, Real *leaving, size_t size) {
    for (size_t k = 0; k < size; k++) {
        Real *row = matrix + k * size;
        Real pivot = PLUS(leaving[k], sum_of(row + k + 1, size - k - 1));
        row[k] = REAL_OF(1);
        for (size_t j = 0; j < size; j++)
            row[j] = OVER(row[j], pivot);
        leaving[k] = OVER(leaving[k], pivot);
        for (size_t i = 0; i < size; i++) {
            if (i == k)
                continue;
            Real weight = matrix[i * size + k];
            matrix[i * size + k] = ZERO;
            add_weighted(matrix + i * size, weight, row, size);
            leaving[i] = PLUS(leaving[i], TIMES(weight, leaving[k]));
        }
    }
}

// Where a panel's factors lie. U and the transpose of P21 each have `size` rows of `rest`.
typedef struct {
    size_t size, rest;
    Real *inverse, *onward, *inward;
} Panel;

static inline Panel panel_at(const Front *front, const Real *factors, size_t done) {
    size_t width = front->pivots + front->border_size;
    size_t size = MIN(front->pivots - done, PANEL), rest = width - done - size;
    Real *inverse = (Real *)factors + front->factors_at + done * (2 * width - done);
    return (Panel){size, rest, inverse, inverse + size * size, inverse + size * (size + rest)};
}

// `corner` is the panel's first entry in a front whose rows are `stride` apart.
static void eliminate_panel(Panel panel, Real *corner, size_t stride) {
    size_t size = panel.size, rest = panel.rest;
    Real leaving[PANEL], exits[PANEL], *below = corner + size * stride;
    for (size_t k = 0; k < size; k++) {
        memcpy(panel.inverse + k * size, corner + k * stride, size * sizeof(Real));
        leaving[k] = sum_of(corner + k * stride + size, rest + 1);
        exits[k] = corner[k * stride + size + rest];
    }
    invert(panel.inverse, leaving, size);
    if (!rest)
        return;
    memset(panel.onward, 0, size * rest * sizeof(Real));
    MULTIPLY_ADD(&(Product){size, size, rest, panel.inverse, corner + size, panel.onward, size,
                            stride, rest});
    MULTIPLY_ADD(
        &(Product){rest, size, rest, below, panel.onward, below + size, stride, rest, stride});
    for (size_t k = 0; k < size; k++)
        leaving[k] = dot(panel.inverse + k * size, exits, size);
    for (size_t i = 0; i < rest; i++) {
        Real *row = below + i * stride;
        row[size + rest] = PLUS(row[size + rest], dot(row, leaving, size));
        for (size_t k = 0; k < size; k++)
            panel.inward[k * rest + i] = row[k];
    }
}

typedef struct {
    uint32_t begin, end;
} Run;

// A worker's own space.
typedef struct {
    uint32_t *slot; // the row of each place in the front at hand, and then room for a child's
    Real *matrix;
    size_t capacity;
} Desk;

typedef struct {
    const PlacedEdges *edges;
    const Fronts *plan;
    Real *factors;
    Real **remainders; // each front's P22 with its exits, until the parent has taken it in
    Desk *desks;
    Run *subtrees;
    atomic_size_t eliminated;
} Factoring;

static void add_edges(const PlacedEdges *edges, const Front *front, const uint32_t *slot,
                      Real *matrix) {
    size_t stride = front->pivots + front->border_size + 1;
    for (size_t k = 0; k < front->pivots; k++) {
        const uint32_t *first = edges->first + 2 * (front->first + k);
        matrix[k * stride + stride - 1] = REAL_OF(edges->exit[front->first + k]);
        for (uint32_t edge = first[0]; edge < first[2]; edge++) {
            size_t other = slot[edges->other[edge]];
            Real *entry = &matrix[edge < first[1] ? k * stride + other : other * stride + k];
            *entry = PLUS(*entry, REAL_OF(edges->probability[edge]));
        }
    }
}

static void add_child(const Factoring *job, uint32_t index, uint32_t *slot, Real *matrix,
                      size_t stride) {
    const Front *child = &job->plan->fronts[index];
    size_t size = child->border_size;
    uint32_t *to = slot + job->plan->node_count;
    for (size_t i = 0; i < size; i++)
        to[i] = slot[job->plan->borders[child->border_at + i]];
    to[size] = stride - 1;
    for (size_t i = 0; i < size; i++) {
        const Real *from = job->remainders[index] + i * (size + 1);
        Real *row = matrix + to[i] * stride;
        for (size_t j = 0; j <= size; j++)
            row[to[j]] = PLUS(row[to[j]], from[j]);
    }
    free(job->remainders[index]);
}

static void count_progress(Factoring *job, size_t pivots) {
    size_t done = atomic_fetch_add(&job->eliminated, pivots) + pivots;
    progress_report((Progress){"eliminating", "states", (double)done, job->plan->node_count, 0});
}

static void eliminate_front(Factoring *job, uint32_t index, size_t worker) {
    const Fronts *plan = job->plan;
    const Front *front = &plan->fronts[index];
    Desk *desk = &job->desks[worker];
    if (!desk->slot)
        desk->slot = NEW(uint32_t, (size_t)plan->node_count + plan->widest + 1);
    uint32_t *slot = desk->slot;
    for (uint32_t k = 0; k < front->pivots; k++)
        slot[front->first + k] = k;
    for (uint32_t i = 0; i < front->border_size; i++)
        slot[plan->borders[front->border_at + i]] = front->pivots + i;

    size_t stride = front->pivots + front->border_size + 1;
    RESERVE(desk->matrix, desk->capacity, stride * stride);
    Real *matrix = memset(desk->matrix, 0, (stride - 1) * stride * sizeof(Real));
    add_edges(job->edges, front, slot, matrix);
    for (uint32_t child = front->last_child; child != NONE;
         child = plan->fronts[child].elder_sibling)
        add_child(job, child, slot, matrix, stride);
    for (size_t done = 0; done < front->pivots; done += PANEL) {
        eliminate_panel(panel_at(front, job->factors, done), matrix + done * (stride + 1), stride);
        if (done)
            count_progress(job, 0);
    }
    size_t size = front->border_size;
    Real *remainder = job->remainders[index] = reallocate(NULL, size * (size + 1), sizeof(Real));
    for (size_t i = 0; i < size; i++)
        memcpy(remainder + i * (size + 1), matrix + (front->pivots + i) * stride + front->pivots,
               (size + 1) * sizeof(Real));
}

static void eliminate_subtree(void *context, size_t index, size_t worker) {
    Factoring *job = context;
    unsigned mode = flush_subnormals();
    size_t pivots = 0;
    for (uint32_t front = job->subtrees[index].begin; front < job->subtrees[index].end; front++) {
        eliminate_front(job, front, worker);
        pivots += job->plan->fronts[front].pivots;
    }
    restore_subnormals(mode);
    if (pivots > PANEL)
        count_progress(job, pivots);
}

// The largest subtrees that each take a small share of the work, last first.
static size_t choose_subtrees(const Fronts *plan, Run *subtrees) {
    double *work_before = NEW(double, (size_t)plan->count + 1);
    uint32_t *begin = NEW(uint32_t, plan->count);
    for (uint32_t i = 0; i < plan->count; i++) {
        work_before[i + 1] = work_before[i] + front_work(&plan->fronts[i]);
        begin[i] = i;
        for (uint32_t c = plan->fronts[i].last_child; c != NONE; c = plan->fronts[c].elder_sibling)
            begin[i] = MIN(begin[i], begin[c]);
    }
    size_t count = 0;
    for (uint32_t end = plan->count; end > 0;) {
        if (work_before[end] - work_before[begin[end - 1]] > plan->work / SUBTREES) {
            end--;
            continue;
        }
        subtrees[count++] = (Run){begin[end - 1], end};
        end = begin[end - 1];
    }
    free(work_before);
    free(begin);
    return count;
}

// The heap keeps what is freed, which the factors, being one array, can never use again.
static void return_free_memory(double entries_to_come) {
#ifdef __GLIBC__
    if (entries_to_come > 2e5)
        malloc_trim(0);
#else
    (void)entries_to_come;
#endif
}

// Threads share the low subtrees, and then the products within each front above them.
static void *factor(const PlacedEdges *edges, const Fronts *plan) {
    Factoring job = {.edges = edges,
                     .plan = plan,
                     .factors = NEW(Real, (size_t)plan->entries),
                     .remainders = NEW(Real *, plan->count),
                     .desks = NEW(Desk, parallel_threads()),
                     .subtrees = NEW(Run, plan->count)};
    size_t subtrees = choose_subtrees(plan, job.subtrees);
    return_free_memory(plan->entries / 100);
    parallel_for(subtrees, eliminate_subtree, &job);
    unsigned mode = flush_subnormals();
    for (uint32_t index = 0; index < plan->count; index++) {
        const Front *front = &plan->fronts[index];
        if (job.remainders[index])
            continue;
        return_free_memory(front->pivots * (front->pivots + 2.0 * front->border_size));
        eliminate_front(&job, index, 0);
    }
    restore_subnormals(mode);

    free(job.remainders[plan->count - 1]);
    for (size_t worker = 0; worker < parallel_threads(); worker++) {
        free(job.desks[worker].slot);
        free(job.desks[worker].matrix);
    }
    free(job.remainders);
    free(job.desks);
    free(job.subtrees);
    return job.factors;
}

// x1 = N x1 and x2 += P21 x1; transposed, x2 += x1 U.
static void pass_forward(Panel panel, Real *x, bool transposed) {
    if (!transposed) {
        Real given[PANEL];
        memcpy(given, x, panel.size * sizeof *x);
        for (size_t k = 0; k < panel.size; k++)
            x[k] = dot(panel.inverse + k * panel.size, given, panel.size);
    }
    const Real *rows = transposed ? panel.onward : panel.inward;
    for (size_t k = 0; k < panel.size; k++)
        add_weighted(x + panel.size, x[k], rows + k * panel.rest, panel.rest);
}

// x1 += U x2; transposed, x1 = (x1 + x2 P21) N.
static void pass_back(Panel panel, Real *x, bool transposed) {
    const Real *rows = transposed ? panel.inward : panel.onward;
    for (size_t k = 0; k < panel.size; k++)
        x[k] = PLUS(x[k], dot(rows + k * panel.rest, x + panel.size, panel.rest));
    if (transposed) {
        Real given[PANEL];
        memcpy(given, x, panel.size * sizeof *x);
        memset(x, 0, panel.size * sizeof *x);
        for (size_t k = 0; k < panel.size; k++)
            add_weighted(x, given[k], panel.inverse + k * panel.size, panel.size);
    }
}

static void gather(const Fronts *plan, const Front *front, const Real *x, Real *local) {
    memcpy(local, x + front->first, front->pivots * sizeof *x);
    for (uint32_t i = 0; i < front->border_size; i++)
        local[front->pivots + i] = x[plan->borders[front->border_at + i]];
}

static void solve(const Fronts *plan, const void *factors, void *vector, bool transposed) {
    Real *x = vector, *local = NEW(Real, plan->widest);
    unsigned mode = flush_subnormals();
    for (const Front *front = plan->fronts; front < plan->fronts + plan->count; front++) {
        gather(plan, front, x, local);
        for (size_t done = 0; done < front->pivots; done += PANEL)
            pass_forward(panel_at(front, factors, done), local + done, transposed);
        memcpy(x + front->first, local, front->pivots * sizeof *x);
        for (uint32_t i = 0; i < front->border_size; i++)
            x[plan->borders[front->border_at + i]] = local[front->pivots + i];
    }
    for (uint32_t index = plan->count; index--;) {
        const Front *front = &plan->fronts[index];
        gather(plan, front, x, local);
        for (size_t panel = (front->pivots + PANEL - 1) / PANEL; panel--;)
            pass_back(panel_at(front, factors, panel * PANEL), local + panel * PANEL, transposed);
        memcpy(x + front->first, local, front->pivots * sizeof *x);
    }
    restore_subnormals(mode);
    free(local);
}
