#include "plan/iterate.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "chain/solve/bicgstab.h"

#include <float.h>

enum { MOST_BLOCKS = 16, BLOCK_STATES = 16384, BLOCK_MOVES = 1 << 19 };
enum { SWEEPS_BEFORE_LEAPS = 60, SWEEPS_PER_PRODUCT = 4, MOST_PRODUCTS = 100 };

double error_allowed(double scale) {
    return fmin(1e-6, 1e-7 * scale);
}

static double rounding(double scale) {
    return 2 * DBL_EPSILON * scale + DBL_MIN;
}

// The residual that is good enough, or else as small as rounding lets one be.
static double residual_allowed(const Accuracy *accuracy, double scale) {
    return fmax(error_allowed(scale) / (2 * accuracy->horizon), rounding(scale));
}

// What a sweep did to the values.
typedef struct {
    double residual, sum;
    double scale; // the largest value or chosen reward; greedy sweeps only
} Change;

// A run of states that one thread sweeps, with the moves of its chosen pairs packed together.
typedef struct {
    uint32_t begin, end;
    Mdp chosen;
    double leak; // Σ 1 - γ(1 - stop) over them
    bool is_packed;
    Change change;
} Block;

typedef struct {
    const Mdp *mdp;
    double gamma;
    uint32_t *choice;
    double *from, *to; // one array for Gauss-Seidel
    Block blocks[MOST_BLOCKS];
    size_t block_count, sweeps;
    const double *zeros; // if not null, in place of the chosen pairs' rewards

    // In Gauss-Seidel, a move into another block reads a copy of the value from before the sweep,
    // kept at state_count + its state, so that the result does not depend on the threads.
    uint32_t *border, border_count;
} Sweeper;

static Sweeper sweeper_new(const Mdp *mdp, double gamma, uint32_t *choice) {
    Sweeper sweeper = {.mdp = mdp, .gamma = gamma, .choice = choice, .block_count = 1};
    size_t worth = MAX(mdp->state_count / BLOCK_STATES, mdp_move_count(mdp) / BLOCK_MOVES);
    while (2 * sweeper.block_count <= MIN(worth, MOST_BLOCKS))
        sweeper.block_count *= 2;
    for (size_t i = 0; i < sweeper.block_count; i++) {
        Block *block = &sweeper.blocks[i];
        block->begin = mdp->state_count * i / sweeper.block_count;
        block->end = mdp->state_count * (i + 1) / sweeper.block_count;
        size_t states = block->end - block->begin;
        block->chosen = mdp_new(0, states,
                                mdp->first_move[mdp->first_pair[block->end]] -
                                    mdp->first_move[mdp->first_pair[block->begin]]);
    }
    return sweeper;
}

static void sweeper_free(Sweeper *sweeper) {
    for (size_t i = 0; i < sweeper->block_count; i++)
        mdp_free(&sweeper->blocks[i].chosen);
    free(sweeper->border);
}

static inline void record(Change *change, double step) {
    change->residual = MAX(change->residual, fabs(step));
    change->sum += step;
}

static void pack_block(const Sweeper *sweeper, Block *block) {
    const Mdp *mdp = sweeper->mdp;
    Mdp chosen = block->chosen;
    double leak = 0;
    mdp_clear(&chosen);
    for (uint32_t s = block->begin; s < block->end; s++) {
        uint32_t pair = sweeper->choice[s];
        if (pair == NONE) {
            mdp_end_pair(&chosen, 0, 1);
            leak += 1 - sweeper->gamma; // nothing enters an ending, so it must not damp the shift
            continue;
        }
        for (uint32_t m = mdp->first_move[pair]; m < mdp->first_move[pair + 1]; m++)
            mdp_add_move(&chosen, mdp->next[m], mdp->probability[m]);
        mdp_end_pair(&chosen, mdp->reward[pair], mdp->stop[pair]);
        leak += 1 - sweeper->gamma * (1 - mdp->stop[pair]);
    }
    block->leak = leak;
    block->is_packed = true;
}

static void improve_block(void *context, size_t index, size_t worker) {
    (void)worker;
    Sweeper *sweeper = context;
    Block *block = &sweeper->blocks[index];
    Bellman bellman = mdp_bellman(sweeper->mdp, sweeper->gamma);
    Change change = {0};
    bool same = true;
    for (uint32_t s = block->begin; s < block->end; s++) {
        Best best = backup_state(&bellman, s, sweeper->from);
        record(&change, best.value - sweeper->from[s]);
        // Where nothing has changed yet, the old choice knows the way better than a tie does.
        if (best.value != sweeper->from[s] || best.pair == NONE ||
            backup_pair(&bellman, sweeper->choice[s], sweeper->from) != best.value) {
            same &= sweeper->choice[s] == best.pair;
            sweeper->choice[s] = best.pair;
        }
        sweeper->to[s] = best.value;
        if (best.pair != NONE)
            change.scale =
                MAX(change.scale, MAX(fabs(best.value), fabs(bellman.reward[best.pair])));
    }
    block->change = change;
    block->is_packed &= same;
}

static void follow_block(void *context, size_t index, size_t worker) {
    (void)worker;
    Sweeper *sweeper = context;
    Block *block = &sweeper->blocks[index];
    if (!block->is_packed)
        pack_block(sweeper, block);
    Bellman bellman = mdp_bellman(&block->chosen, sweeper->gamma);
    if (sweeper->zeros)
        bellman.reward = sweeper->zeros;
    Change change = {0};
    const double *from = sweeper->from;
    double *to = sweeper->to;
    for (uint32_t s = block->begin, end = block->end, pair = 0; s < end; s++, pair++) {
        double value = backup_pair(&bellman, pair, from);
        record(&change, value - from[s]);
        to[s] = value;
    }
    block->change = change;
}

// Afterwards the new values are in `from`.
static Change sweep(Sweeper *sweeper, void (*body)(void *, size_t, size_t)) {
    double *before = sweeper->from;
    for (uint32_t i = 0; i < sweeper->border_count; i++)
        before[sweeper->mdp->state_count + sweeper->border[i]] = before[sweeper->border[i]];
    parallel_for(sweeper->block_count, body, sweeper);
    sweeper->sweeps++;
    sweeper->from = sweeper->to;
    sweeper->to = before;
    Change all = sweeper->blocks[0].change;
    for (size_t i = 1; i < sweeper->block_count; i++) {
        const Change *part = &sweeper->blocks[i].change;
        all = (Change){fmax(all.residual, part->residual), all.sum + part->sum,
                       fmax(all.scale, part->scale)};
    }
    return all;
}

static bool has_settled(const Accuracy *accuracy, Change greedy, double earlier_residual) {
    return greedy.residual <= residual_allowed(accuracy, greedy.scale) ||
           (greedy.residual >= earlier_residual && greedy.residual <= 16 * rounding(greedy.scale));
}

static void report(const Sweeper *sweeper, double residual) {
    if (sweeper->block_count > 1)
        progress_report((Progress){"solving", "sweeps", (double)sweeper->sweeps, 0, residual});
}

// Once walks have mixed, the error is nearly the same in every state, and one shift removes it:
// V += Σ change · γ(1 - stop) / Σ leak. Without endings that is within MacQueen's bounds.
static void shift_values(Sweeper *sweeper, Change change) {
    uint32_t count = sweeper->mdp->state_count;
    double leak = 0;
    for (size_t i = 0; i < sweeper->block_count; i++)
        leak += sweeper->blocks[i].leak;
    double shift = change.sum * (1 - leak / count) / leak;
    for (uint32_t s = 0; s < count; s++)
        sweeper->from[s] += shift;
}

// Whether a few steps can lead from one state to thousands, as they cannot on any map or grid.
static bool spreads_fast(const Mdp *mdp) {
    enum { STEPS = 8, MANY = 2048 };
    if (mdp->state_count < 2 * MANY)
        return false;
    bool *seen = NEW(bool, mdp->state_count);
    uint32_t found[MANY] = {mdp->state_count / 2}, count = 1;
    for (uint32_t step = 0, head = 0; step < STEPS; step++)
        for (uint32_t end = count; head < end; head++)
            for (uint32_t p = mdp->first_pair[found[head]]; p < mdp->first_pair[found[head] + 1];
                 p++)
                for (uint32_t m = mdp->first_move[p]; m < mdp->first_move[p + 1] && count < MANY;
                     m++)
                    if (!seen[mdp->next[m]]) {
                        seen[mdp->next[m]] = true;
                        found[count++] = mdp->next[m];
                    }
    free(seen);
    return count == MANY;
}

bool iterate_mixing(const Mdp *mdp, double gamma, const Accuracy *accuracy, double *value,
                    uint32_t *choice) {
    enum { MOST_FOLLOWS = 9, MOST_SETBACKS = 5 };
    if (mdp->relay_count || !spreads_fast(mdp))
        return false;
    Sweeper sweeper = sweeper_new(mdp, gamma, choice);
    double *spare = NEW(double, mdp->state_count);
    sweeper.from = value;
    sweeper.to = spare;
    memcpy(choice, mdp->first_pair, mdp->state_count * sizeof *choice);
    bool settled = false;
    double least = INFINITY;
    // The first policies are soon replaced, so they are not followed far.
    for (size_t follows = 2, setbacks = 0; setbacks < MOST_SETBACKS; follows++) {
        Change greedy = sweep(&sweeper, improve_block), change = greedy;
        double residual = greedy.residual;
        report(&sweeper, residual);
        settled = has_settled(accuracy, greedy, least);
        if (settled)
            break;
        for (size_t i = 0; i < MIN(follows, MOST_FOLLOWS); i++)
            change = sweep(&sweeper, follow_block);
        setbacks = residual < 0.7 * least ? 0 : setbacks + 1;
        least = fmin(least, residual);
        shift_values(&sweeper, change);
    }
    if (sweeper.from != value)
        memcpy(value, sweeper.from, mdp->state_count * sizeof *value);
    free(spare);
    sweeper_free(&sweeper);
    return settled;
}

static void separate_blocks(Sweeper *sweeper, Mdp *mdp) {
    if (sweeper->block_count == 1)
        return;
    bool *on_border = NEW(bool, mdp->state_count);
    for (size_t i = 0; i < sweeper->block_count; i++) {
        const Block *block = &sweeper->blocks[i];
        uint32_t end = mdp->first_move[mdp->first_pair[block->end]];
        for (uint32_t m = mdp->first_move[mdp->first_pair[block->begin]]; m < end; m++)
            if (mdp->next[m] - block->begin >= block->end - block->begin) {
                on_border[mdp->next[m]] = true;
                mdp->next[m] += mdp->state_count;
            }
    }
    sweeper->border = NEW(uint32_t, mdp->state_count);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (on_border[s])
            sweeper->border[sweeper->border_count++] = s;
    free(on_border);
}

static void join_blocks(Mdp *mdp) {
    for (uint32_t m = 0, end = mdp_move_count(mdp); m < end; m++)
        mdp->next[m] -= mdp->next[m] < mdp->state_count ? 0 : mdp->state_count;
}

static void sweep_for_leap(Sweeper *sweeper) {
    for (int i = 0; i < SWEEPS_PER_PRODUCT; i++)
        sweep(sweeper, follow_block);
}

static void apply_unpaid(void *context, double *x) {
    Sweeper *sweeper = context;
    size_t bytes = sweeper->mdp->state_count * sizeof *x;
    memcpy(sweeper->from, x, bytes);
    sweep_for_leap(sweeper);
    memcpy(x, sweeper->from, bytes);
}

// Solves roughly for what the values lack under the policy, which sweeps alone would be slow to
// find. Returns false, with the values as they were, if that gains little.
static bool leap(Sweeper *sweeper) {
    uint32_t count = sweeper->mdp->state_count;
    double *before = COPY(sweeper->from, count), *lack = NEW(double, count);
    double *zeros = NEW(double, count);
    sweep_for_leap(sweeper);
    for (uint32_t s = 0; s < count; s++)
        lack[s] = sweeper->from[s] - before[s];
    sweeper->zeros = zeros;
    bool gained =
        bicgstab((Operator){count, apply_unpaid, sweeper}, lack, 0.02, MOST_PRODUCTS) < 0.5;
    sweeper->zeros = NULL;
    for (uint32_t s = 0; s < count; s++)
        sweeper->from[s] = before[s] + (gained ? lack[s] : 0);
    free(before);
    free(lack);
    free(zeros);
    return gained;
}

// Returns the last residual. It `crawls` if that fell by under 8% a sweep in the second half.
static double follow_policy(Sweeper *sweeper, size_t sweeps, double enough, bool *crawls) {
    double residual = INFINITY, expected = INFINITY;
    for (size_t i = 0; i < sweeps && residual > enough; i++) {
        expected = 0.92 * (i > sweeps / 2 ? expected : residual);
        residual = sweep(sweeper, follow_block).residual;
    }
    *crawls = residual > enough && residual > expected;
    return residual;
}

bool iterate_in_order(Mdp *mdp, const Accuracy *accuracy, size_t most_sweeps, double *value,
                      uint32_t *choice) {
    uint32_t count = mdp->state_count;
    Sweeper sweeper = sweeper_new(mdp, 1, choice);
    double *room = NEW(double, 2 * (size_t)count);
    sweeper.from = sweeper.to = memcpy(room, value, count * sizeof *value);
    separate_blocks(&sweeper, mdp);
    size_t fewest = MIN(6 + mdp->pair_count / MAX(count, 1), 32), follows = fewest;
    // Leaps gain nothing round a long cycle, which elimination takes in one pass.
    bool is_deterministic = mdp_move_count(mdp) < 1.1 * mdp->pair_count;
    bool settled = false, crawls;
    double enough = 0, previous = INFINITY;
    while (sweeper.sweeps < most_sweeps && !settled) {
        double followed = follow_policy(&sweeper, follows, enough / 2, &crawls);
        if (crawls && sweeper.sweeps > SWEEPS_BEFORE_LEAPS) {
            if (is_deterministic || !leap(&sweeper))
                break;
            followed = follow_policy(&sweeper, fewest, enough / 2, &crawls);
        }
        Change change = sweep(&sweeper, improve_block);
        double residual = change.residual;
        report(&sweeper, residual);
        enough = residual_allowed(accuracy, change.scale);
        settled = has_settled(accuracy, change, previous);
        previous = residual;
        // While greedy sweeps find nothing new, follow for longer.
        follows = residual <= followed ? MIN(2 * follows, 4 * fewest) : MAX(follows / 2, fewest);
    }
    memcpy(value, room, count * sizeof *value);
    if (sweeper.block_count > 1)
        join_blocks(mdp);
    free(room);
    sweeper_free(&sweeper);
    return settled;
}
