#include "chain/hitting/distribution.h"

#include "base/error.h"
#include "base/number.h"
#include "base/precise.h"
#include "chain/dense.h"
#include "chain/hitting/law.h"
#include "chain/hitting/powers.h"
#include "chain/hitting/stepper.h"

// Rows from one entry, if the user has named no last step and if they have.
#define MOST_ROWS 1e8
#define MOST_ROWS_ASKED 1e9
#define MOST_WORK_ASKED (100 * MOST_WORK)

enum { STEPS_BEFORE_DRIFT = 10000 };

typedef struct {
    const Walk *walk;
    Steps steps;
    Law law; // only once it is needed
    Stepper *stepper;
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

// Returns whether it came to the end of the table within that much work.
static bool step_through(const Table *table, uint32_t entry, double most_work, bool writing) {
    Steps steps = table->steps;
    double cumulative = 0, lost = 0;
    Ledger ledger = {.scale = 1};
    stepper_enter(table->stepper, entry);
    for (uint64_t step = 0; stepper_work(table->stepper) <= most_work; step++) {
        Standing standing = without_drift(&ledger, stepper_advance(table->stepper), step);
        cumulative += standing.met[FATE_HIT];
        lost += standing.met[FATE_MISS] + standing.met[FATE_UNKNOWN];
        Point point = {entry, (double)step, standing.met[FATE_HIT], cumulative,
                       lost + standing.going};
        if (writing && !table->steps.at.count)
            put_point(table, point);
        for (; steps.at.count && *steps.at.numbers == point.step;
             steps.at.numbers++, steps.at.count--)
            put_point(table, point);
        if (point.step >= steps.last || standing.to_hit < steps.tail)
            return true;
        if (isinf(steps.last) && point.step > 2 * MOST_ROWS)
            break;
    }
    return false;
}

static void leap_through(Table *table, Powers *powers, uint32_t entry) {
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

// Refuses a table that looks too long, unless a short trial gets to its end.
static void check_length(Table *table) {
    Steps steps = table->steps;
    bool asked = isfinite(steps.last);
    double longest = 0, all = 0;
    for (uint32_t entry = 0; entry < table->walk->entries; entry++) {
        double rows = steps.last;
        if (table->law.from) {
            const Outlook *outlook = &table->law.from[entry];
            rows = fmin(rows, steps_until(outlook, steps.tail / narrow(outlook->hit)));
        }
        if (rows <= (asked ? MOST_ROWS_ASKED : MOST_ROWS) &&
            rows * work_per_step(table->walk) <= (asked ? MOST_WORK_ASKED : MOST_WORK)) {
            longest = MAX(longest, rows);
            all += rows;
        } else if (steps.tail == 0 || !step_through(table, entry, TRIAL_WORK, false)) {
            refuse(table, entry);
        }
    }
    if (!asked && all * work_per_step(table->walk) > 10 * TRIAL_WORK)
        note("the distribution runs to some %.1g steps, which may take minutes", longest);
}

void distribution_of(const Walk *walk, Steps steps, void (*put)(void *context, Point point),
                     void *context) {
    if (steps.at.count)
        steps.last = steps.at.numbers[steps.at.count - 1], steps.tail = 0;
    Table table = {walk, steps, .put = put, .context = context};
    double doubling = powers_work(walk, steps.last, (double)walk->entries * (double)steps.at.count);
    if (steps.at.count && doubling <= MOST_WORK &&
        doubling < steps.last * work_per_step(walk) * walk->entries) {
        Powers powers = powers_new(walk);
        for (uint32_t entry = 0; entry < walk->entries; entry++)
            leap_through(&table, &powers, entry);
        powers_free(&powers);
        return;
    }
    if (steps.tail > 0)
        table.law = law_of(walk, false);
    table.stepper = stepper_forward(walk, table.law.hit);
    check_length(&table);
    for (uint32_t entry = 0; entry < walk->entries; entry++)
        if (!step_through(&table, entry, isinf(steps.last) ? 2 * MOST_WORK : INFINITY, true))
            refuse(&table, entry);
    stepper_free(table.stepper);
    law_free(&table.law);
}
