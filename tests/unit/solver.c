// The solver against exact fractions, and on large chains against closed forms.
#include "base/parallel.h"
#include "chain/solve/classes.h"
#include "chain/solve/iteration.h"
#include "check.h"
#include "exact_chain.h"

#include <string.h>

enum { DEGREE = 4 };

static void add_edge(Chain *chain, uint32_t node, uint32_t next, double probability) {
    uint32_t edge = chain->first[node + 1]++;
    chain->next[edge] = next;
    chain->probability[edge] = probability;
}

// One edge of each node leads down, and out from node 0, so that there is no closed class.
static Chain random_chain(Random *random, uint32_t count, uint32_t reach) {
    Chain chain = chain_new(count, count * DEGREE);
    for (uint32_t node = 0; node < count; node++) {
        double row[DEGREE];
        size_t degree = 1 + random_below(random, DEGREE), down = random_below(random, degree);
        random_row(random, row, degree);
        chain.first[node + 1] = chain.first[node];
        for (size_t i = 0; i < degree; i++) {
            uint32_t next = (node + random_below(random, reach)) % count;
            if (i == down && node == 0)
                chain.exit[node] = row[i];
            else
                add_edge(&chain, node, i == down ? node - 1 : next, row[i]);
        }
    }
    return chain;
}

static void check_against_fractions(const Chain *chain, Random *random, bool transposed) {
    size_t n = chain->count;
    mpq_t *p = fractions_new(n * n), *exact = fractions_new(n + 1);
    double *x = NEW(double, n), *negated = NEW(double, n);
    for (uint32_t node = 0; node < n; node++) {
        for (uint32_t edge = chain->first[node]; edge < chain->first[node + 1]; edge++) {
            size_t next = chain->next[edge], at = transposed ? next * n + node : node * n + next;
            mpq_set_d(exact[n], chain->probability[edge]);
            mpq_add(p[at], p[at], exact[n]);
        }
        x[node] = (double)random_below(random, 2);
        negated[node] = -x[node];
        mpq_set_d(exact[node], x[node]);
    }
    solve_exactly(p, n, exact);
    Solver *solver = solver_new(chain);
    (transposed ? solver_occupancy : solver_values)(solver, negated);
    (transposed ? solver_occupancy : solver_values)(solver, x);
    for (uint32_t node = 0; node < n; node++) {
        CHECK_CLOSE(x[node], mpq_get_d(exact[node]), 1e-13);
        CHECK(negated[node] == -x[node]);
    }
    solver_free(solver);
    fractions_free(p, n * n);
    fractions_free(exact, n + 1);
    free(x);
    free(negated);
}

static void test_random_chains(void) {
    for (uint32_t seed = 0; seed < 400; seed++) {
        Random random = random_stream(seed, 0);
        uint32_t count = seed % 40 ? 1 + seed % 12 : 32;
        Chain chain = random_chain(&random, count, seed % 80 ? count : 4);
        check_against_fractions(&chain, &random, seed % 3 == 0);
        chain_free(&chain);
    }
}

// A Metropolis walk on a square. It moves down a level 2^drop times more readily than up one, so
// its stationary distribution is in proportion to 2^(-drop * level).
static Chain hilly_square(uint32_t side, const int *level, int drop) {
    Chain chain = chain_new(side * side, side * side * DEGREE);
    for (uint32_t node = 0; node < chain.count; node++) {
        uint32_t x = node % side, y = node / side;
        uint32_t around[] = {x ? node - 1 : node, x + 1 < side ? node + 1 : node,
                             y ? node - side : node, y + 1 < side ? node + side : node};
        chain.first[node + 1] = chain.first[node];
        for (int i = 0; i < DEGREE; i++)
            add_edge(&chain, node, around[i],
                     ldexp(0.25, -drop * MAX(level[around[i]] - level[node], 0)));
    }
    return chain;
}

// Two wells with a ridge between them.
static void test_square(uint32_t side, int drop) {
    Random random = random_stream(side, drop);
    int *level = NEW(int, side *side);
    for (uint32_t node = 0; node < side * side; node++)
        level[node] = MIN(node % side, side - 1 - node % side) + random_below(&random, 2);
    Chain chain = hilly_square(side, level, drop);
    Solver *solver = solver_new(&chain);
    Wide *share = class_distributions(&chain, solver);
    for (uint32_t node = 0; node < chain.count; node++) {
        Wide ratio = wide_divide(share[node], share[0]);
        int rise = drop * (level[node] - level[0]);
        CHECK_CLOSE(ldexp(ratio.digits, 512 * (int)ratio.scale + rise), 1, 1e-11);
    }
    solver_free(solver);

    // With one way out, by reversibility the mean time from there is 1 / (its share * its exit).
    chain.exit[0] = 1e-18;
    Wide *time = NEW(Wide, chain.count);
    for (uint32_t node = 0; node < chain.count; node++)
        time[node] = wide_of(1);
    solver = solver_new(&chain);
    solver_values_wide(solver, time);
    CHECK_CLOSE(narrow(wide_multiply(time[0], share[0])), 1e18, 1e-11);
    solver_free(solver);
    chain_free(&chain);
    free(level);
    free(share);
    free(time);
}

// Random edges within each of `clusters` groups, and one way round all the nodes.
static Chain random_graph(uint32_t count, uint32_t clusters, double link, double leak) {
    Random random = random_stream(count, clusters);
    Chain chain = chain_new(count, count * DEGREE);
    uint32_t size = count / clusters;
    for (uint32_t node = 0; node < count; node++) {
        chain.first[node + 1] = chain.first[node];
        add_edge(&chain, node, (node + 1) % count, (node + 1) % size ? 0.25 : link);
        for (int i = 1; i < DEGREE; i++) {
            uint32_t next = (node + 1 + random_below(&random, size - 1)) % size;
            add_edge(&chain, node, node / size * size + next, random_unit(&random) / 2 + 0.01);
        }
    }
    chain.exit[count / 3] = leak;
    chain.exit[count - 1] = 3 * leak;
    return chain;
}

// A chain this small is always eliminated, which makes that a check on iteration.
static void test_iteration(const Iteration *iteration, double link, double leak, bool transposed,
                           bool converges) {
    Chain chain = random_graph(600, link < 0.1 ? 3 : 1, link, leak);
    Solver *solver = solver_new(&chain);
    void *shared = iteration->open(&chain, transposed);
    for (uint32_t source = 7; source < 600; source += 400) {
        double x[600] = {[599] = 1}, eliminated[600];
        x[source] = 2;
        memcpy(eliminated, x, sizeof x);
        CHECK(iteration->solve(shared, x, 2000) == converges);
        (transposed ? solver_occupancy : solver_values)(solver, eliminated);
        for (uint32_t node = 0; converges && node < chain.count; node++)
            CHECK_CLOSE(x[node], eliminated[node], SOLVER_ERROR);
    }
    iteration->close(shared);
    solver_free(solver);
    chain_free(&chain);
}

// Whatever the method, the walk takes one of its two ways out.
static void test_large_graph(uint32_t count, uint32_t clusters, double link, double leak) {
    Chain chain = random_graph(count, clusters, link, leak);
    double *one = NEW(double, count), *other = COPY(chain.exit, count);
    one[count - 1] = other[count - 1];
    other[count - 1] = 0;
    Solver *solver = solver_new(&chain);
    solver_values(solver, one);
    solver_values(solver, other);
    for (uint32_t node = 0; node < count; node++)
        CHECK_CLOSE(one[node] + other[node], 1, SOLVER_ERROR);
    solver_free(solver);
    chain_free(&chain);
    free(one);
    free(other);
}

static void test_closed_classes(void) {
    Chain chain = {4, (uint32_t[]){0, 2, 3, 4, 5}, (uint32_t[]){1, 3, 2, 1, 3},
                   (double[]){0.25, 0.75, 1, 1, 1}, (double[4]){0}};
    Solver *solver = solver_new(&chain);
    double nothing[] = {5, 0, 0, 0}, loss[] = {5, -1, 0, 0}, both[] = {0, -1, 1, 0};
    double visits[] = {1, 0, 0, 0};
    solver_values(solver, nothing);
    solver_values(solver, loss);
    solver_values(solver, both);
    solver_occupancy(solver, visits);
    CHECK(nothing[0] == 5 && nothing[1] == 0);
    CHECK(loss[0] == -INFINITY && loss[2] == -INFINITY && loss[3] == 0);
    CHECK(isnan(both[0]));
    CHECK(visits[1] == 0.25 && visits[2] == 0 && visits[3] == 0.75);
    solver_free(solver);
}

int main(void) {
    parallel_use(3);
    test_random_chains();
    test_closed_classes();
    test_square(9, 3);
    test_square(120, 2);
    test_square(60, 45); // the ridge is past the range of a double
    test_square(520, 0); // large enough to be dissected
    test_iteration(&series_iteration, 0.25, 0.25, false, true);
    test_iteration(&series_iteration, 0.25, 1e9, false, true); // one node is all but sure to leave
    test_iteration(&series_iteration, 0.25, 1e-30, false, true);
    test_iteration(&series_iteration, 1e-6, 1e-6, false, false);
    test_iteration(&krylov_iteration, 1e-6, 1e-6, false, true);
    test_iteration(&krylov_iteration, 1e-3, 1e-3, false, true);
    test_iteration(&krylov_iteration, 1e-18, 1e-18, false, true);
    test_iteration(&krylov_iteration, 1e-60, 1e-57, false, true);
    test_iteration(&krylov_iteration, 1e-13, 1e-13, true, true);
    test_iteration(&krylov_iteration, 1e-6, 1e-6, true, true);
    test_iteration(&krylov_iteration, 0.25, 1e-30, true, false);
    test_large_graph(20000, 1, 0.25, 1e-18);
    test_large_graph(20000, 2, 1e-4, 1e-4);
    test_large_graph(20000, 4, 1e-18, 1e-18);
    test_large_graph(1200, 2, 1e-9, 1e-80); // only elimination spans both scales
    return 0;
}
