#include "fit/vector/decide.h"

#include "base/error.h"
#include "base/parallel.h"
#include "stream/writer.h"

enum { DECIDED_AT_ONCE = 1024 };

typedef struct {
    const QFunction *q;
    uint64_t step;
    const double *states;
    size_t count;
    Decision *decisions;
    bool chosen; // only the values are wanted
} Deciding;

static Decision best_of(const double *values, size_t stride, size_t choice_count) {
    Decision best = {NONE, NAN};
    for (uint32_t choice = 0; choice < choice_count; choice++)
        if (!isnan(values[choice * stride]) && !(values[choice * stride] <= best.value))
            best = (Decision){choice, values[choice * stride]};
    return best;
}

static void decide_block(void *context, size_t block, size_t worker) {
    (void)worker;
    const Deciding *deciding = context;
    const QFunction *q = deciding->q;
    size_t first = block * DECIDED_AT_ONCE, count = MIN(deciding->count - first, DECIDED_AT_ONCE);
    double *values = NEW(double, count * q->choice_count);
    q_values(q, deciding->step, deciding->states + first * q->state_names.count, count, values);
    for (size_t i = 0; i < count; i++) {
        Decision *decision = &deciding->decisions[first + i];
        if (!deciding->chosen)
            *decision = best_of(values + i, count, q->choice_count);
        else
            decision->value = decision->choice == NONE ? NAN : values[decision->choice * count + i];
    }
    free(values);
}

static void decide_all(Deciding deciding) {
    parallel_for((deciding.count + DECIDED_AT_ONCE - 1) / DECIDED_AT_ONCE, decide_block, &deciding);
}

void q_decide(const QFunction *q, uint64_t step, const double *states, size_t count,
              Decision *decisions) {
    decide_all((Deciding){q, step, states, count, decisions, .chosen = false});
}

void q_follow(const QFunction *followed, const QFunction *q, uint64_t step, const double *states,
              size_t count, Decision *decisions) {
    q_decide(followed, step, states, count, decisions);
    for (Decision *each = decisions; !q->candidates && each < decisions + count; each++)
        if (each->choice != NONE)
            each->choice =
                labels_find(&q->action_labels, labels_text(&followed->action_labels, each->choice));
}

void q_assess(const QFunction *followed, const QFunction *q, uint64_t step, const double *states,
              size_t count, Decision *decisions) {
    if (followed)
        q_follow(followed, q, step, states, count, decisions);
    decide_all((Deciding){q, step, states, count, decisions, .chosen = followed != NULL});
}

void put_choice(Buffer *row, const QFunction *q, uint32_t choice) {
    size_t width = q->action_names.count;
    for (size_t i = 0; i < width; i++)
        put_number(row, choice == NONE ? NAN : q->candidates[choice * width + i]);
    if (width == 0 && choice == NONE)
        put_fields(row, "");
    else if (width == 0)
        put_text(row, labels_text(&q->action_labels, choice));
}

static uint32_t find_name(const Labels *names, Text name) {
    uint32_t id = labels_find(names, name);
    for (uint32_t other = 0; other < names->count && id == NONE; other++)
        if (names_match(name, labels_text(names, other)))
            id = other;
    return id;
}

static size_t *match_names(const Labels *policy, const Labels *others, const char *stem,
                           const char *owner) {
    if (policy->count != others->count)
        fail("the policy has %u %s.* columns, but %s has %u", policy->count, stem, owner,
             others->count);
    size_t *positions = NEW(size_t, policy->count);
    for (uint32_t i = 0; i < policy->count; i++) {
        Text name = labels_text(policy, i);
        positions[i] = find_name(others, name);
        if (positions[i] == NONE) {
            Nearest nearest = labels_nearest(others, name);
            fail("the policy has %s.%.*s, which %s lacks%s", stem, SHOWN(name), owner,
                 nearest_hint(&nearest));
        }
    }
    return positions;
}

void q_bind(QFunction *q, const Labels *state_names, const Labels *action_names,
            const Labels *action_labels, const char *owner) {
    size_t *states = match_names(&q->state_names, state_names, "state", owner);
    size_t *actions = match_names(&q->action_names, action_names, "action", owner);
    for (size_t i = 0; i < q->state_names.count; i++)
        q->inputs[i].position = states[i];
    size_t width = action_names->count;
    for (size_t i = 0; i < width; i++)
        q->inputs[q->state_names.count + i].position = actions[i];
    for (double *candidate = q->candidates;
         width && candidate < q->candidates + q->choice_count * width; candidate += width) {
        double before[MOST_INPUTS];
        memcpy(before, candidate, width * sizeof *before);
        for (size_t i = 0; i < width; i++)
            candidate[actions[i]] = before[i];
    }
    for (uint32_t id = 0; id < q->action_labels.count; id++) {
        Text label = labels_text(&q->action_labels, id);
        if (labels_find(action_labels, label) == NONE) {
            Nearest nearest = labels_nearest(action_labels, label);
            fail("the policy has the action '%.*s', which %s lacks%s", SHOWN(label), owner,
                 nearest_hint(&nearest));
        }
    }
    free(states);
    free(actions);
}
