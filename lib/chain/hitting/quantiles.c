// Stepping backwards serves every entry at once. It gives way to a geometric tail if there is one,
// and to doubling once it has cost as much.
#include "chain/hitting/quantiles.h"

#include "base/error.h"
#include "base/number.h"
#include "chain/hitting/powers.h"
#include "chain/hitting/stepper.h"
#include "chain/hitting/tail.h"

// A sum that should equal p may miss it by this share, and 1 - p may be out by LEVEL_ROUNDING.
#define TIE 1e-14
#define LEVEL_ROUNDING 0x1p-54

// What is watched: the chance of a hit so far; that with the unknown mass, which could all hit at
// once; or, for a level so high that those would lose it in rounding, the chance still to hit.
typedef enum { WATCH_HIT, WATCH_HOPE, WATCH_REST, WATCHES } Watch;

typedef struct {
    uint32_t entry;
    Watch watch;
    double level, threshold;
    double so_far;
    double *answer;
} Crossing;

typedef struct {
    const Walk *walk;
    const Law *law;
    Crossing *open; // not yet found
    size_t count;
    double likely_steps, allowed_steps;
} Search;

static bool has_crossed(const Crossing *crossing, double watched) {
    return crossing->watch == WATCH_REST ? watched <= crossing->threshold
                                         : watched >= crossing->threshold;
}

static _Noreturn void refuse(const Search *search) {
    char mean[NUMBER_ROOM];
    fail("the %g quantile is too many steps away, as a hit takes %s on average, and doubling "
         "reaches only chains of a few thousand states and 1e280 steps; leave out --quantiles, or "
         "let it step as far as --steps N",
         search->open->level, format_result(search->law->from[search->open->entry].mean, mean));
}

// The chance that a node leads at once to what is watched for.
static double at_once(const Walk *walk, Watch watch, uint32_t node) {
    return walk->fate[FATE_HIT][node] + (watch == WATCH_HOPE ? walk->fate[FATE_UNKNOWN][node] : 0);
}

// Its values are P(T = 1), or for WATCH_REST P(0 < T < infinity).
static Stepper *start_stepping(const Search *search, Watch watch) {
    const Walk *walk = search->walk;
    if (watch == WATCH_REST)
        return stepper_backward(walk, search->law->hit);
    double *way = NEW(double, walk->chain.count);
    for (uint32_t node = 0; node < walk->chain.count; node++)
        way[node] = at_once(walk, watch, node);
    Stepper *stepper = stepper_leaving(walk, way);
    free(way);
    return stepper;
}

static void check_step(Search *search, Stepper *const *steppers, double step) {
    for (size_t i = search->count; i--;) {
        Crossing *crossing = &search->open[i];
        if (crossing->watch == WATCH_REST)
            crossing->so_far = stepper_value(steppers[WATCH_REST], crossing->entry);
        else if (step == 0)
            crossing->so_far = at_once(search->walk, crossing->watch, crossing->entry);
        else
            crossing->so_far += stepper_value(steppers[crossing->watch], crossing->entry);
        if (has_crossed(crossing, crossing->so_far)) {
            *crossing->answer = step;
            *crossing = search->open[--search->count];
        }
    }
}

static void search_by_stepping(Search *search, double most_work, double least_steps) {
    Stepper *steppers[WATCHES] = {0};
    for (size_t i = 0; i < search->count; i++)
        if (!steppers[search->open[i].watch])
            steppers[search->open[i].watch] = start_stepping(search, search->open[i].watch);
    double checks = 0, work = 0;
    for (uint64_t step = 0; search->count && (work < most_work || (double)step <= least_steps);
         step++) {
        check_step(search, steppers, (double)step);
        work = checks += 4 * (double)search->count;
        for (Watch watch = 0; watch < WATCHES; watch++) {
            if (steppers[watch] && (step || watch == WATCH_REST))
                stepper_retreat(steppers[watch]);
            work += steppers[watch] ? stepper_work(steppers[watch]) : 0;
        }
    }
    for (Watch watch = 0; watch < WATCHES; watch++)
        stepper_free(steppers[watch]);
}

static double watched_at(const Search *search, const Powers *powers, Watch watch,
                         const double *position) {
    if (watch != WATCH_REST)
        return position[FATE_HIT] + position[PLACE_JUST_HIT] +
               (watch == WATCH_HOPE ? position[FATE_UNKNOWN] : 0);
    double rest = 0;
    for (uint32_t node = search->walk->entries; node < search->walk->chain.count; node++)
        if (powers->place[node] != NONE)
            rest += position[powers->place[node]] * search->law->hit[node];
    return rest;
}

// Leaps ever further until one crosses, then finds the last step before the crossing digit by
// digit.
static double leap_to_crossing(const Search *search, Powers *powers, const Crossing *crossing) {
    double *here = NEW(double, powers->size), *there = NEW(double, powers->size), step = 0;
    powers_enter(powers, crossing->entry, here);
    bool rising = true;
    for (int level = 0, leaps = 0; level >= 0 && step + leap_steps(level) > step;) {
        if (!powers_leap(powers, level, here, there))
            refuse(search);
        if (has_crossed(crossing, watched_at(search, powers, crossing->watch, there)) ||
            leaps == LEAP_BASE) {
            rising = false;
            level--, leaps = 0;
        } else if (rising) {
            level++;
        } else {
            memcpy(here, there, powers->size * sizeof *here);
            step += leap_steps(level);
            leaps++;
        }
    }
    free(here);
    free(there);
    return step + 1;
}

static double cross_in_tail(const Tail *tail, const Crossing *crossing) {
    const Account *account = &tail->accounts[crossing->entry];
    if (crossing->watch == WATCH_REST)
        return tail_step(tail, log(crossing->threshold / account->to_hit));
    double rate = tail->rate[FATE_HIT] + (crossing->watch == WATCH_HOPE) * tail->rate[FATE_UNKNOWN];
    double to_come = account->going * (rate / tail->leaving);
    return tail_step(tail, log1p((crossing->so_far - crossing->threshold) / to_come));
}

static void search_with_tail(Search *search, double work) {
    Tail tail = tail_of(search->walk, work);
    if (isinf(tail.step))
        return;
    search_by_stepping(search, 0, tail.step);
    for (; search->count; search->count--, search->open++)
        *search->open->answer = cross_in_tail(&tail, search->open);
    tail_free(&tail);
}

static void find_crossings(Search *search) {
    const Walk *walk = search->walk;
    double doubling = powers_work(walk, search->likely_steps, (double)search->count);
    double stepping = search->likely_steps * work_per_step(walk);
    search_with_tail(search, MIN(doubling, stepping));
    if (!search->count)
        return;
    if (MIN(doubling, stepping) > 10 * TRIAL_WORK && MIN(doubling, stepping) <= MOST_WORK)
        note("the quantiles are some %.1g steps away, which may take minutes",
             search->likely_steps);
    if (doubling > MOST_WORK) {
        search_by_stepping(search, stepping <= MOST_WORK ? 2 * MOST_WORK : TRIAL_WORK,
                           search->allowed_steps);
        if (search->count)
            refuse(search);
        return;
    }
    search_by_stepping(search, stepping <= doubling ? 2 * doubling : MIN(doubling, TRIAL_WORK), 0);
    Powers powers = powers_new(walk);
    for (; search->count; search->count--, search->open++)
        *search->open->answer = leap_to_crossing(search, &powers, search->open);
    powers_free(&powers);
}

// Answers from the outlook if it can, and otherwise opens the crossings that will.
static void ask(Search *search, uint32_t entry, double level, double *answer, double *hope) {
    const Outlook *outlook = &search->law->from[entry];
    double hit = narrow(outlook->hit), rest = hit - level;
    double slack = is_certain(outlook) ? 0 : TIE * hit;
    *hope = INFINITY;
    if (level == 0) {
        *answer = 0;
    } else if (rest < -slack || (level == 1 && !is_certain(outlook))) {
        bool may_get_there =
            level == 1 ? !outlook->can_miss : rest + narrow(outlook->unknown) >= -TIE * level;
        *answer = may_get_there ? NAN : INFINITY;
    } else if (rest <= slack) {
        *answer = outlook->can_be_unknown ? NAN : outlook->latest;
    } else {
        Crossing crossing = {entry, WATCH_HOPE, level, level * (1 - TIE), 0, hope};
        if (outlook->can_be_unknown)
            search->open[search->count++] = crossing;
        crossing.answer = answer;
        crossing.watch = rest < hit / 2000 ? WATCH_REST : WATCH_HIT;
        if (crossing.watch == WATCH_REST)
            crossing.threshold = rest * (1 + TIE) + slack + LEVEL_ROUNDING * hit;
        search->open[search->count++] = crossing;
        search->likely_steps = MAX(search->likely_steps, steps_until(outlook, rest / hit));
    }
}

double *quantiles_of(const Walk *walk, const Law *law, NumberList levels, double allowed_steps) {
    size_t count = levels.count, total = walk->entries * count;
    double *answers = NEW(double, total), *hopes = NEW(double, total);
    Crossing *crossings = NEW(Crossing, 2 * total);
    Search search = {walk, law, crossings, .allowed_steps = allowed_steps};
    for (size_t i = 0; i < total; i++)
        ask(&search, i / count, levels.numbers[i % count], &answers[i], &hopes[i]);
    if (search.count)
        find_crossings(&search);
    for (size_t i = 0; i < total; i++)
        answers[i] = hopes[i] < answers[i] ? NAN : answers[i];
    free(hopes);
    free(crossings);
    return answers;
}
