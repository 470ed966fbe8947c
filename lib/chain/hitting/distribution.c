// Rows come from steps forward from one entry, from steps backward that serve many, or from leaps
// by squaring; and past the start of a geometric tail, from its formula.
#include "chain/hitting/distribution.h"

#include "base/error.h"
#include "base/number.h"
#include "base/precise.h"
#include "chain/dense.h"
#include "chain/hitting/law.h"
#include "chain/hitting/powers.h"
#include "chain/hitting/stepper.h"
#include "chain/hitting/tail.h"

// Rows from one entry, if the user has named no last step and if they have.
#define MOST_ROWS 1e8
#define MOST_ROWS_ASKED 1e9
#define MOST_WORK_ASKED (100 * MOST_WORK)

enum { STEPS_BEFORE_DRIFT = 10000 };

// Stepping backwards costs as much as a few entries do forwards, keeps its rows until the last
// step, and does not correct the drift.
enum { FEW_ENTRIES = 4, ROWS_KEPT = 2000000, MOST_STEPS_BACK = 1000000 };

typedef struct {
    const Walk *walk;
    Steps steps;
    Tail tail;
    Law law;          // only once it is needed
    Stepper *stepper; // likewise
    void (*put)(void *context, Point point);
    void *context;
} Table;

static _Noreturn void refuse(Table *table, uint32_t entry) {
    if (!table->law.from)
        table->law = law_of(table->walk, false);
    const Outlook *outlook = &table->law.from[entry];
    char mean[NUMBER_ROOM];
    fail("the distribution would take too many steps, and a hit %s%s%s; use --emit summary, with "
         "--quantiles if need be, or ask for %s",
         outlook->hit.digits > 0 ? "takes " : "is impossible", format_result(outlook->mean, mean),
         outlook->hit.digits > 0 ? " on average" : "",
         table->steps.at.count ? "earlier steps" : "some steps with --steps N or --at K,...");
}

static void put_point(const Table *table, Point point) {
    point.cumulative = MIN(point.cumulative, 1);
    point.survival = MIN(point.survival, 1);
    table->put(table->context, point);
}

// A row that sums to 1 + 1e-16 adds that much at every step, which tells after millions of them.
// So where mass leaves slowly it is tracked apart, by the share that leaves, and the rest is
// scaled.
typedef struct {
    Precise going;
    double scale;
} Ledger;

static Standing without_drift(Ledger *ledger, Standing standing, uint64_t step) {
    double left = 0;
    for (int fate = 0; fate < FATES; fate++) {
        left += standing.met[fate];
        standing.met[fate] *= ledger->scale;
    }
    if (step > STEPS_BEFORE_DRIFT && left < standing.going / 1000) {
        double gone = ledger->going.high * left / (left + standing.going);
        ledger->going = precise_subtract(ledger->going, precise_of(gone));
        ledger->scale = ledger->going.high / standing.going;
    } else {
        ledger->going = precise_of(ledger->scale * standing.going);
    }
    standing.going = ledger->going.high;
    return standing;
}

static Point point_of(uint32_t entry, double step, Account account) {
    return (Point){entry, step, account.just_hit, account.met[FATE_HIT],
                   account.met[FATE_MISS] + account.met[FATE_UNKNOWN] + account.going};
}

// The step of an entry's row.
static double step_of_row(const Table *table, size_t row) {
    NumberList at = table->steps.at;
    return !at.count ? (double)row : row < at.count ? at.numbers[row] : INFINITY;
}

static bool is_last(const Table *table, double step, double to_hit) {
    return step >= table->steps.last || to_hit < table->steps.tail;
}

static void follow_tail(const Table *table, uint32_t entry, size_t row) {
    for (bool last = false; !last; row++) {
        double step = step_of_row(table, row);
        Account account = tail_account(&table->tail, entry, step);
        put_point(table, point_of(entry, step, account));
        last = is_last(table, step, account.to_hit);
    }
}

// Returns whether it came to the end of the table within that much work.
static bool step_through(Table *table, uint32_t entry, double most_work, bool writing) {
    if (!table->stepper)
        table->stepper = stepper_forward(table->walk, table->law.hit);
    Account account = {0};
    Ledger ledger = {.scale = 1};
    stepper_enter(table->stepper, entry);
    for (uint64_t step = 0, row = 0; stepper_work(table->stepper) <= most_work; step++) {
        Standing standing = without_drift(&ledger, stepper_advance(table->stepper), step);
        account.just_hit = standing.met[FATE_HIT];
        account.going = standing.going;
        for (int fate = 0; fate < FATES; fate++)
            account.met[fate] += standing.met[fate];
        if (writing && (double)step == step_of_row(table, row)) {
            put_point(table, point_of(entry, (double)step, account));
            row++;
        }
        if (is_last(table, (double)step, standing.to_hit))
            return true;
        if (writing && (double)step == table->tail.step) {
            follow_tail(table, entry, row);
            return true;
        }
        if (isinf(table->steps.last) && (double)step > 2 * MOST_ROWS)
            break;
    }
    return false;
}

// Returns false, having written nothing, if these entries take too many steps or rows.
static bool retreat_through(const Table *table, uint32_t begin, uint32_t end) {
    Retreat *retreat = retreat_new(table->walk, table->law.hit);
    size_t width = end - begin, open = width, rows = 0, capacity = width;
    size_t *length = NEW(size_t, width); // 0 until the entry has had its last row
    Point *points = NEW(Point, capacity);
    bool whole = false;
    for (uint32_t step = 0; step <= MOST_STEPS_BACK && rows * width <= 4 * ROWS_KEPT; step++) {
        if (step == step_of_row(table, rows)) {
            RESERVE(points, capacity, (rows + 1) * width);
            for (size_t i = 0; i < width; i++) {
                Account account = retreat_account(retreat, begin + i);
                points[rows * width + i] = point_of(begin + i, step, account);
                if (!length[i] && is_last(table, step, account.to_hit))
                    length[i] = rows + 1, open--;
            }
            rows++;
        }
        whole = !open || step == table->tail.step;
        if (whole)
            break;
        retreat_step(retreat);
    }
    for (size_t i = 0; whole && i < width; i++) {
        for (size_t row = 0; row < (length[i] ? length[i] : rows); row++)
            put_point(table, points[row * width + i]);
        if (!length[i])
            follow_tail(table, begin + i, rows);
    }
    retreat_free(retreat);
    free(length);
    free(points);
    return whole;
}

static void leap_from(Table *table, Powers *powers, uint32_t entry) {
    double *here = NEW(double, powers->size), *there = NEW(double, powers->size);
    for (size_t i = 0; i < table->steps.at.count; i++) {
        powers_enter(powers, entry, here);
        double step = table->steps.at.numbers[i];
        for (uint32_t level = 0; leap_steps(level) <= step; level++)
            for (int leaps = (int)fmod(step / leap_steps(level), LEAP_BASE); leaps > 0; leaps--) {
                if (!powers_leap(powers, level, here, there))
                    refuse(table, entry);
                memcpy(here, there, powers->size * sizeof *here);
            }
        double going = dense_sum(here + FIRST_NODE_PLACE, powers->size - FIRST_NODE_PLACE);
        put_point(table,
                  (Point){entry, step, here[PLACE_JUST_HIT], here[PLACE_JUST_HIT] + here[FATE_HIT],
                          here[FATE_MISS] + here[FATE_UNKNOWN] + going});
    }
    free(here);
    free(there);
}

static void leap_through(Table *table) {
    Powers powers = powers_new(table->walk);
    for (uint32_t entry = 0; entry < table->walk->entries; entry++)
        leap_from(table, &powers, entry);
    powers_free(&powers);
}

static double likely_steps(const Table *table, uint32_t entry) {
    if (!table->law.from)
        return table->steps.last;
    const Outlook *outlook = &table->law.from[entry];
    return fmin(table->steps.last, steps_until(outlook, table->steps.tail / narrow(outlook->hit)));
}

// Refuses a table that looks too long, unless a short trial gets to its end.
static void check_length(Table *table) {
    bool asked = isfinite(table->steps.last);
    for (uint32_t entry = 0; entry < table->walk->entries; entry++) {
        double steps = likely_steps(table, entry), stepped = fmin(steps, table->tail.step);
        if (((table->steps.at.count ? stepped : steps) > (asked ? MOST_ROWS_ASKED : MOST_ROWS) ||
             stepped * work_per_step(table->walk) > (asked ? MOST_WORK_ASKED : MOST_WORK)) &&
            (table->steps.tail == 0 || !step_through(table, entry, TRIAL_WORK, false)))
            refuse(table, entry);
    }
}

// How many entries to step backwards for at once, or 1 to step forwards.
static uint32_t batch_size(const Table *table, double steps) {
    double rows = table->steps.at.count ? (double)table->steps.at.count : steps + 1;
    double size = fmin(table->walk->entries, floor(ROWS_KEPT / rows));
    return size > FEW_ENTRIES && steps <= MOST_STEPS_BACK ? (uint32_t)size : 1;
}

static double stepping_work(const Table *table, double steps) {
    uint32_t batch = batch_size(table, steps), entries = table->walk->entries;
    double passes = batch == 1 ? entries : FEW_ENTRIES * ceil((double)entries / batch);
    return passes * steps * work_per_step(table->walk);
}

static void step_all(Table *table, double longest) {
    check_length(table);
    double steps = fmin(longest, table->tail.step), work = stepping_work(table, steps);
    if (isinf(table->steps.last) && work > 10 * TRIAL_WORK && steps <= MOST_ROWS)
        note("the distribution runs to some %.1g steps, which may take minutes", longest);
    uint32_t batch = batch_size(table, steps), entries = table->walk->entries;
    for (uint32_t entry = 0; entry < entries; entry += batch) {
        if (batch > 1 && retreat_through(table, entry, MIN(entry + batch, entries)))
            continue;
        batch = 1;
        if (!step_through(table, entry, isinf(table->steps.last) ? 2 * MOST_WORK : INFINITY, true))
            refuse(table, entry);
    }
}

void distribution_of(const Walk *walk, Steps steps, void (*put)(void *context, Point point),
                     void *context) {
    if (steps.at.count)
        steps.last = steps.at.numbers[steps.at.count - 1], steps.tail = 0;
    Table table = {walk, steps, .put = put, .context = context};
    if (steps.tail > 0)
        table.law = law_of(walk, false);
    double longest = 0, leaps = (double)walk->entries * (double)steps.at.count;
    for (uint32_t entry = 0; entry < walk->entries; entry++)
        longest = fmax(longest, likely_steps(&table, entry));
    double doubling = steps.at.count ? powers_work(walk, steps.last, leaps) : INFINITY;
    double stepping = stepping_work(&table, longest);
    table.tail = tail_of(walk, fmin(doubling, stepping));
    if (isinf(table.tail.step) && doubling <= MOST_WORK && doubling < stepping)
        leap_through(&table);
    else
        step_all(&table, longest);
    stepper_free(table.stepper);
    tail_free(&table.tail);
    law_free(&table.law);
}
