#include "world/model.h"

#include "base/error.h"
#include "stream/list.h"

const double *model_start(const Model *model) {
    if (!model->start)
        fail("%s: its rows do not follow on from each other, so it does not show where episodes "
             "start; give --from STATE or --start FILE",
             model->name);
    return model->start;
}

static _Noreturn void fail_no_state(const Model *model, Text label, const char *option) {
    Nearest nearest = labels_nearest(&model->states, label);
    for (uint32_t set = 0; set < model->set_names.count; set++)
        nearest_offer(&nearest, labels_text(&model->set_names, set));
    fail("%s: %s has no state '%.*s'%s", option, model->name, SHOWN(label), nearest_hint(&nearest));
}

uint32_t model_state(const Model *model, Text label, const char *option) {
    uint32_t state = labels_find(&model->states, label);
    if (state != NONE)
        return state;
    uint32_t set = labels_find(&model->set_names, label);
    for (size_t i = 0; i < model->member_count; i++) {
        if (model->members[i].set != set)
            continue;
        if (state != NONE)
            fail("%s: '%.*s' labels several states of %s, expected one", option, SHOWN(label),
                 model->name);
        state = model->members[i].state;
    }
    if (state == NONE)
        fail_no_state(model, label, option);
    return state;
}

bool *model_state_set(const Model *model, const char *list, const char *option) {
    bool *chosen = NEW(bool, model->state_count);
    List labels = list_of_option(option, list);
    for (size_t item = 0; item < labels.count; item++) {
        Text label = labels.items[item];
        uint32_t set = labels_find(&model->set_names, label);
        if (set == NONE || labels_find(&model->states, label) != NONE) {
            chosen[model_state(model, label, option)] = true;
            continue;
        }
        for (size_t i = 0; i < model->member_count; i++)
            chosen[model->members[i].state] |= model->members[i].set == set;
    }
    list_free(&labels);
    return chosen;
}

uint32_t model_find_pair(const Model *model, uint32_t state, uint32_t action) {
    uint32_t low = model->first_pair[state], end = model->first_pair[state + 1];
    for (uint32_t high = end; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (model->pair_action[middle] < action)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && model->pair_action[low] == action ? low : NONE;
}

void model_free(Model *model) {
    if (!model)
        return;
    const Evidence *log = &model->log;
    void *arrays[] = {model->name,          model->first_pair,    model->pair_action,
                      model->first_outcome, model->next,          model->probability,
                      model->reward,        model->done,          model->unknown,
                      model->start,         model->members,       log->pair_count,
                      log->outcome_count,   log->start_count,     log->reward_spread,
                      log->fold_count,      log->fold_reward_sum, log->fold_start_count};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    labels_free(&model->states);
    labels_free(&model->actions);
    labels_free(&model->set_names);
    free(model);
}
