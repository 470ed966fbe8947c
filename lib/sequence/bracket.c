// Bounds on the star discrepancy in any dimension, where the exact value is NP-hard to find.
//
// Take the boxes whose far corner lies between the corners a and b. With open(c) and closed(c) the
// shares of points in [0, c) and [0, c], none of them errs by more than (Thiemard, 2001)
//     max(volume(b) - closed(a), open(b) - volume(a)),
// unless it is flat. Such ranges are cut in two at a point's coordinate, until their bound falls
// below a tolerance or below an error already found. The tolerance halves while work remains.
#include "base/memory.h"
#include "base/progress.h"
#include "sequence/discrepancy.h"

#include <math.h>
#include <stdint.h>

// Counted in coordinates looked at, not in time, so that results repeat.
static const double WORK = 3e8;
static const double GRID_BOXES = 1 << 25, GRID_BOXES_PER_POINT = 1000;

typedef struct {
    const double *points;
    size_t count, dimension;
    double *a, *b;

    // The points in [0, b) but not in [0, a] are kept at the front of `undecided`. Each knows in
    // how many of its coordinates it lies beyond a.
    struct Undecided {
        uint32_t point, beyond;
    } * undecided;

    double found;     // the error of some box
    double tolerance; // a range is not cut once its bound is below this
    double left;      // the highest bound of a range that was not cut
    double work, budget;
} Search;

typedef struct {
    size_t inside, undecided; // points in [0, a], and others in [0, b)
} Range;

static double coordinate(const Search *search, size_t at, size_t axis) {
    return search->points[search->undecided[at].point * search->dimension + axis];
}

static void swap_points(Search *search, size_t i, size_t j) {
    struct Undecided kept = search->undecided[i];
    search->undecided[i] = search->undecided[j];
    search->undecided[j] = kept;
}

static double volume(const double *corner, size_t dimension) {
    double product = 1;
    for (size_t i = 0; i < dimension; i++)
        product *= corner[i];
    return product;
}

// The axis along which volume varies most, among those where an undecided point lies inside the
// range; `cut` is the coordinate nearest the middle. A few points are enough to look at.
static size_t choose_cut(Search *search, Range range, double *cut) {
    size_t best = 0, looked = MIN(range.undecided, 16);
    double best_score = -1;
    for (size_t at = 0; at < looked; at++) {
        for (size_t axis = 0; axis < search->dimension; axis++) {
            double x = coordinate(search, at, axis), a = search->a[axis], b = search->b[axis];
            double score = MIN(x - a, b - x) / b;
            if (x > a && score > best_score) {
                best_score = score;
                best = axis;
                *cut = x;
            }
        }
    }
    search->work += (double)(looked * search->dimension);
    return best;
}

static void explore(Search *search, Range range);

static void explore_below(Search *search, Range range, size_t axis, double cut) {
    size_t kept = 0;
    for (size_t at = 0; at < range.undecided; at++) {
        bool stays = coordinate(search, at, axis) < cut;
        swap_points(search, kept, at);
        kept += stays;
    }
    double b = search->b[axis];
    search->b[axis] = cut;
    explore(search, (Range){range.inside, kept});
    search->b[axis] = b;
}

static bool passed(const Search *search, size_t at, size_t axis, double a, double cut) {
    double x = coordinate(search, at, axis);
    return (x > a) & (x <= cut);
}

static void explore_above(Search *search, Range range, size_t axis, double cut) {
    double a = search->a[axis];
    size_t kept = 0;
    for (size_t at = 0; at < range.undecided; at++) {
        bool stays = search->undecided[at].beyond -= passed(search, at, axis, a, cut);
        swap_points(search, kept, at);
        kept += stays;
    }
    search->a[axis] = cut;
    explore(search, (Range){range.inside + range.undecided - kept, kept});
    search->a[axis] = a;
    for (size_t at = 0; at < range.undecided; at++)
        search->undecided[at].beyond += passed(search, at, axis, a, cut);
}

static void explore(Search *search, Range range) {
    double count = (double)search->count;
    double closed = (double)range.inside / count;
    double open = (double)(range.inside + range.undecided) / count;
    double least = volume(search->a, search->dimension),
           most = volume(search->b, search->dimension);
    double bound = fmax(most - closed, open - least);
    search->found = fmax(search->found, fmax(most - open, closed - least));
    search->work += (double)(3 * range.undecided + 2 * search->dimension);
    if (bound <= fmax(search->found, search->tolerance) || search->work > search->budget) {
        search->left = fmax(search->left, bound);
        return;
    }
    double cut = 0;
    size_t axis = choose_cut(search, range, &cut);
    explore_above(search, range, axis, cut);
    explore_below(search, range, axis, cut);
}

// A point with a coordinate of 1 lies in no box.
static Range whole_cube(Search *search) {
    Range range = {0};
    for (size_t point = 0; point < search->count; point++) {
        uint32_t beyond = 0, outside = 0;
        for (size_t axis = 0; axis < search->dimension; axis++) {
            beyond += search->points[point * search->dimension + axis] > 0;
            outside += search->points[point * search->dimension + axis] >= 1;
        }
        if (!beyond)
            range.inside++;
        else if (!outside)
            search->undecided[range.undecided++] = (struct Undecided){(uint32_t)point, beyond};
    }
    return range;
}

// Counts the points below each corner of an even grid, which holds side^dimension counts.
static uint32_t *count_on_grid(const Search *search, size_t side, size_t boxes) {
    uint32_t *below = NEW(uint32_t, boxes);
    for (size_t point = 0; point < search->count; point++) {
        const double *x = search->points + point * search->dimension;
        size_t box = 0;
        bool inside = true;
        for (size_t axis = 0; axis < search->dimension; axis++) {
            inside &= x[axis] < 1;
            box = box * side + MIN((size_t)(x[axis] * (double)side), side - 1);
        }
        below[box] += inside;
    }
    for (size_t stride = 1; stride < boxes; stride *= side)
        for (size_t first = 0; first < boxes; first += stride * side)
            for (size_t box = first + stride; box < first + stride * side; box++)
                below[box] += below[box - stride];
    return below;
}

// The same bound for every range of an even grid at once, which is tighter when points are many.
static double bound_on_grid(Search *search) {
    size_t dimension = search->dimension;
    double most_boxes = fmin(GRID_BOXES, GRID_BOXES_PER_POINT * (double)search->count);
    size_t side = (size_t)pow(most_boxes, 1 / (double)dimension), boxes = 1, diagonal = 0;
    if (side < 2)
        return 1;
    for (size_t axis = 0; axis < dimension; axis++, boxes *= side)
        diagonal += boxes;
    uint32_t *below = count_on_grid(search, side, boxes);
    double high = 0, count = (double)search->count;
    for (size_t row = 0; row < boxes; row += side) {
        double low_area = 1 / (double)boxes, high_area = low_area;
        for (size_t axis = 1, rest = row / side; axis < dimension; axis++, rest /= side) {
            low_area *= (double)(rest % side);
            high_area *= (double)(rest % side + 1);
        }
        for (size_t k = 0; k < side; k++) {
            double least = low_area * (double)k, most = high_area * (double)(k + 1);
            double inner = least > 0 ? below[row + k - diagonal] / count : 0;
            double outer = below[row + k] / count, error = fabs(outer - most);
            search->found = MAX(search->found, error);
            high = MAX(high, MAX(most - inner, outer - least));
        }
    }
    free(below);
    return high;
}

// The least box that holds every point, which is the worst when there are few in many dimensions.
static double error_of_hull(const Search *search) {
    double size = 1;
    for (size_t axis = 0; axis < search->dimension; axis++) {
        double most = 0;
        for (size_t point = 0; point < search->count; point++)
            most = MAX(most, search->points[point * search->dimension + axis]);
        if (most == 1)
            return 0;
        size *= most;
    }
    return 1 - size;
}

Discrepancy bracket_discrepancy(const double *points, size_t count, size_t dimension) {
    Search search = {
        .points = points,
        .count = count,
        .dimension = dimension,
        .a = NEW(double, dimension),
        .b = NEW(double, dimension),
        .undecided = NEW(struct Undecided, count),
        .budget = WORK,
    };
    for (size_t axis = 0; axis < dimension; axis++)
        search.b[axis] = 1;
    Range cube = whole_cube(&search);
    search.found = error_of_hull(&search);
    double high = bound_on_grid(&search);
    double shrink = pow(0.25, 1 / (double)dimension); // about four times the work
    while (high > search.found && search.work <= search.budget) {
        progress_report((Progress){"bounding", "coordinates", search.work, search.budget, 0});
        search.tolerance = search.found + (high - search.found) * shrink;
        search.left = 0;
        explore(&search, cube);
        high = fmin(high, search.left);
    }
    free(search.a);
    free(search.b);
    free(search.undecided);
    return (Discrepancy){search.found, fmax(high, search.found)};
}
