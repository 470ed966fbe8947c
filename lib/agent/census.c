#include "agent/census.h"

// A step as doubles, so that its bytes have no padding and it sorts field by field.
enum { STATE, ACTION, NEXT, REWARD, DONE, KEY_FIELDS };
typedef struct {
    double fields[KEY_FIELDS];
} Key;

static Key key_of(const Step *step) {
    return (Key){{step->state, step->action, step->next, step->reward + 0.0, step->done}};
}

static Step step_of(const Census *census, uint32_t number) {
    Key key;
    memcpy(&key, labels_text(&census->met, number).bytes, sizeof key);
    return (Step){.state = (uint32_t)key.fields[STATE],
                  .action = (uint32_t)key.fields[ACTION],
                  .next = (uint32_t)key.fields[NEXT],
                  .reward = key.fields[REWARD],
                  .done = key.fields[DONE] != 0};
}

Census *census_open(const Model *model) {
    Census *census = NEW(Census, 1);
    census->model = model;
    census->capacity = model ? model->outcome_count : 0;
    census->times = NEW(Times, census->capacity);
    return census;
}

void census_close(Census *census) {
    labels_free(&census->met);
    free(census->times);
    free(census);
}

uint32_t census_number(Census *census, const Step *step) {
    Key key = key_of(step);
    uint32_t known = census->met.count;
    uint32_t number = labels_add(&census->met, (Text){(const char *)&key, sizeof key});
    if (number == known) {
        RESERVE(census->times, census->capacity, known + 1);
        census->times[number] = (Times){0};
    }
    return number;
}

void census_merge(Census *into, const Census *from) {
    for (uint32_t i = 0; i < (from->model ? from->capacity : from->met.count); i++) {
        if (from->times[i].count == 0)
            continue;
        uint32_t number = i;
        if (!from->model) {
            Step step = step_of(from, i);
            number = census_number(into, &step);
        }
        into->times[number].count += from->times[i].count;
        into->times[number].starts += from->times[i].starts;
    }
}

static int compare_counted(const void *left, const void *right) {
    Key a = key_of(&((const Counted *)left)->step), b = key_of(&((const Counted *)right)->step);
    for (size_t i = 0; i < KEY_FIELDS; i++)
        if (a.fields[i] != b.fields[i])
            return a.fields[i] < b.fields[i] ? -1 : 1;
    return 0;
}

static Counted *list_outcomes(const Census *census, size_t *count) {
    const Model *model = census->model;
    Counted *list = NULL;
    size_t capacity = 0;
    for (uint32_t i = 0, pair = 0, state = 0; i < model->outcome_count; i++) {
        if (census->times[i].count == 0)
            continue;
        while (model->first_outcome[pair + 1] <= i)
            pair++;
        while (model->first_pair[state + 1] <= pair)
            state++;
        Step step = {.state = state,
                     .action = model->pair_action[pair],
                     .next = model->next[i],
                     .reward = model->reward[i],
                     .done = model->done[i]};
        RESERVE(list, capacity, *count + 1);
        list[(*count)++] = (Counted){step, census->times[i]};
    }
    return list;
}

Counted *census_list(const Census *census, size_t *count) {
    *count = 0;
    if (census->model)
        return list_outcomes(census, count);
    Counted *list = NEW(Counted, census->met.count);
    for (; *count < census->met.count; ++*count)
        list[*count] = (Counted){step_of(census, *count), census->times[*count]};
    qsort(list, *count, sizeof *list, compare_counted);
    return list;
}
