// A log is written trial by trial, but in a large world one trial alone would wait on memory at
// every step. So a wave of trials runs side by side, and its steps are put in order afterwards.
#include "agent/lane.h"

enum { SHRINKAGE = 8 };

// A counting sort by trial, which keeps each one's steps in their order.
static void sort_wave(Wave *wave, uint64_t first_trial, size_t trials) {
    const Step *steps = wave->held.steps;
    uint32_t *place = NEW(uint32_t, trials + 1);
    for (size_t i = 0; i < wave->held.step_count; i++)
        place[steps[i].trial - first_trial + 1]++;
    for (size_t trial = 0; trial < trials; trial++)
        place[trial + 1] += place[trial];
    for (size_t i = 0; i < wave->held.step_count; i++)
        wave->order[place[steps[i].trial - first_trial]++] = i;
    free(place);
}

// A wave that proves too long to hold is dropped, and later ones are smaller.
static void run_wave(Runner *runner) {
    Wave *wave = &runner->wave;
    uint64_t first = runner->next_trial, end = runner->end_trial;
    size_t trials = MIN(wave->trials, end - first);
    Shortfall before = runner->shortfall;
    wave->held.step_count = wave->delivered = 0;
    runner->end_trial = first + trials;
    runner_loop(runner, &wave->held, WAVE_STEPS);
    runner->end_trial = end;
    if (runner->running == 0) {
        sort_wave(wave, first, trials);
        return;
    }
    runner->running = wave->held.step_count = 0;
    runner->next_trial = first;
    runner->shortfall = before;
    wave->trials = trials / SHRINKAGE;
    if (wave->trials < 2)
        runner->width = 1;
}

Wave wave_new(void) {
    return (Wave){.held.steps = NEW(Step, WAVE_STEPS + MOST_LANES),
                  .order = NEW(uint32_t, WAVE_STEPS + MOST_LANES),
                  .trials = SIZE_MAX};
}

void wave_free(Wave *wave) {
    harvest_free(&wave->held);
    free(wave->order);
}

bool wave_deliver(Runner *runner, Harvest *harvest) {
    Wave *wave = &runner->wave;
    if (wave->delivered == wave->held.step_count)
        run_wave(runner);
    while (harvest->step_count < runner->step_room && wave->delivered < wave->held.step_count)
        harvest->steps[harvest->step_count++] = wave->held.steps[wave->order[wave->delivered++]];
    return wave->delivered < wave->held.step_count || runner->next_trial < runner->end_trial;
}
