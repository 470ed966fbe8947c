#include "chain/hitting/hitting.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "chain/hitting/quantiles.h"
#include "stream/list.h"

// Each target, with each start if starts cannot share a walk, is one case.
typedef struct {
    const Hitting *hitting;
    Writer *writer;
    Model *model;
    Policy *policy;
    Labels states;
    Question question;
    uint32_t *starts, *targets; // targets are listed only for `each_target`
    double *start_weights;
    bool *target_set;
    Text target_name;
    size_t cases_per_target, case_count, fetched;
} Inquiry;

typedef struct {
    Inquiry *inquiry;
    size_t index;
    Walk walk;
    Law law;
    double *quantiles;
} Case;

static void list_starts(Inquiry *inquiry) {
    const Hitting *hitting = inquiry->hitting;
    const Model *model = inquiry->model;
    Question *question = &inquiry->question;
    const double *weights = hitting->each_start && hitting->every_state ? NULL : model_start(model);
    question->starts = inquiry->starts = NEW(uint32_t, model->state_count);
    question->start_weights = inquiry->start_weights = NEW(double, model->state_count);
    for (uint32_t state = 0; state < model->state_count; state++)
        if (!weights || weights[state] > 0) {
            inquiry->start_weights[question->start_count] = weights ? weights[state] : 1;
            inquiry->starts[question->start_count++] = state;
        }
    bool cover = question->goal == GOAL_COVER;
    question->restart = (question->restart || cover) && question->goal != GOAL_DONE &&
                        memchr(model->done, true, model->outcome_count);
    question->each_start = hitting->each_start && !cover && !question->restart;
    inquiry->cases_per_target =
        hitting->each_start && !question->each_start ? question->start_count : 1;
}

static void list_targets(Inquiry *inquiry) {
    const Hitting *hitting = inquiry->hitting;
    const Model *model = inquiry->model;
    if (hitting->targets)
        inquiry->target_set = model_state_set(model, hitting->targets, "--target");
    size_t count = !hitting->each_target;
    if (hitting->each_target) {
        inquiry->targets = NEW(uint32_t, model->state_count);
        for (uint32_t state = 0; state < model->state_count; state++)
            if (!inquiry->target_set || inquiry->target_set[state])
                inquiry->targets[count++] = state;
    }
    inquiry->case_count = count * inquiry->cases_per_target;
}

static void release_world(Inquiry *inquiry) {
    if (inquiry->model)
        inquiry->model->states = (Labels){0};
    map_free(&inquiry->states.ids); // names are only written from here on
    model_free(inquiry->model);
    policy_free(inquiry->policy);
    inquiry->model = NULL;
    inquiry->policy = NULL;
}

static void open_case(Case *current) {
    Inquiry *inquiry = current->inquiry;
    Question question = inquiry->question;
    bool *one_target = inquiry->targets ? NEW(bool, inquiry->states.count) : NULL;
    if (one_target)
        one_target[inquiry->targets[current->index / inquiry->cases_per_target]] = true;
    question.target = one_target ? one_target : inquiry->target_set;
    if (inquiry->cases_per_target > 1) {
        question.starts += current->index % inquiry->cases_per_target;
        question.start_count = 1;
    }
    current->walk = walk_of(&question);
    free(one_target);
    if (inquiry->case_count == 1)
        release_world(inquiry);
}

// `from` is empty for a start that is drawn from several states.
static void put_from_and_target(Buffer *row, const Case *current, uint32_t entry) {
    const Inquiry *inquiry = current->inquiry;
    size_t start = entry + current->index % inquiry->cases_per_target;
    bool named = inquiry->hitting->each_start || inquiry->question.start_count == 1;
    put_text(row, named ? labels_text(&inquiry->states, inquiry->starts[start]) : text_of(""));
    if (inquiry->targets)
        put_text(row, labels_text(&inquiry->states,
                                  inquiry->targets[current->index / inquiry->cases_per_target]));
    else if (inquiry->question.goal == GOAL_TARGET)
        put_text(row, inquiry->target_name);
    else
        put_string(row, inquiry->question.goal == GOAL_DONE ? "done" : "cover");
}

// In full while a double holds every whole number.
static void put_step(Buffer *row, double step) {
    if (step <= 0x1p53)
        put_integer(row, (int64_t)step);
    else
        put_number(row, step);
}

static void put_point(void *context, Point point) {
    const Case *current = context;
    Buffer *row = writer_row(current->inquiry->writer);
    put_from_and_target(row, current, point.entry);
    put_step(row, point.step);
    put_number(row, point.probability);
    put_number(row, point.cumulative);
    put_number(row, point.survival);
    end_row(row);
}

static void write_distributions(Inquiry *inquiry) {
    for (size_t index = 0; index < inquiry->case_count; index++) {
        Case current = {inquiry, .index = index};
        open_case(&current);
        if (index == 0)
            writer_header(inquiry->writer, "from,target,steps,probability,cumulative,survival");
        distribution_of(&current.walk, inquiry->hitting->steps, put_point, &current);
        walk_free(&current.walk);
    }
}

static void put_result(Buffer *row, Wide value) {
    char text[NUMBER_ROOM];
    put_fields(row, format_result(value, text));
}

static void put_summary(void *context, size_t entry, Buffer *row) {
    const Case *current = context;
    const Outlook *outlook = &current->law.from[entry];
    bool certain = is_certain(outlook);
    Wide unbounded = wide_of(outlook->can_miss ? INFINITY : NAN);
    put_from_and_target(row, current, entry);
    if (!certain && narrow(outlook->hit) > 1 - 1e-14) // only what is certain is shown as 1
        put_number(row, nextafter(1, 0));
    else
        put_result(row, outlook->hit);
    put_result(row, certain ? outlook->mean : unbounded);
    put_result(row, certain ? outlook->variance : unbounded);
    put_result(row, certain ? wide_sqrt(outlook->variance) : unbounded);
    put_result(row, outlook->mean);
    put_result(row, outlook->reward);
    put_result(row, outlook->unknown);
    put_result(row, wide_of(outlook->uncovered));
    size_t count = current->inquiry->hitting->quantiles.count;
    for (size_t i = 0; i < count; i++)
        put_step(row, current->quantiles[entry * count + i]);
    end_row(row);
}

static bool fetch_case(void *context, void *job) {
    Inquiry *inquiry = context;
    *(Case *)job = (Case){inquiry, .index = inquiry->fetched};
    return inquiry->fetched++ < inquiry->case_count;
}

static void solve_case(void *context, void *job) {
    const Hitting *hitting = ((const Inquiry *)context)->hitting;
    Case *current = job;
    open_case(current);
    current->law = law_of(&current->walk, true);
    current->quantiles = quantiles_of(&current->walk, &current->law, hitting->quantiles,
                                      isfinite(hitting->steps.last) ? hitting->steps.last : 0);
}

static void write_summary_header(const Inquiry *inquiry) {
    Buffer *row = writer_row(inquiry->writer);
    put_fields(row, "from,target,hit,mean,variance,sd,mean_if_hit,return,unknown,uncovered");
    for (size_t i = 0; i < inquiry->hitting->quantiles.count; i++) {
        buffer_append(row, text_of("q"));
        put_number(row, inquiry->hitting->quantiles.numbers[i]);
    }
    end_row(row);
}

static void write_case(void *context, void *job) {
    const Inquiry *inquiry = context;
    Case *current = job;
    if (current->index == 0)
        write_summary_header(inquiry);
    if (inquiry->case_count == 1) {
        writer_each(inquiry->writer, current->walk.entries, put_summary, current);
    } else {
        for (uint32_t entry = 0; entry < current->walk.entries; entry++)
            put_summary(current, entry, writer_row(inquiry->writer));
        progress_report((Progress){"solving", "chains", (double)current->index + 1,
                                   (double)inquiry->case_count, 0});
    }
    walk_free(&current->walk);
    law_free(&current->law);
    free(current->quantiles);
}

// Threads share the cases if there are several, or else the work of the one.
static void write_summaries(Inquiry *inquiry) {
    if (inquiry->case_count > 1) {
        parallel_stages(&(Stages){inquiry, sizeof(Case), fetch_case, solve_case, write_case, NULL});
        return;
    }
    Case only = {.inquiry = inquiry};
    solve_case(inquiry, &only);
    write_case(inquiry, &only);
}

void hitting_write(const Hitting *hitting, Model *model, Policy *policy, Writer *writer) {
    Inquiry inquiry = {hitting, writer,        model,
                       policy,  model->states, .question = hitting->question};
    inquiry.question.model = model;
    inquiry.question.policy = policy;
    List named = list_of_option("--target", hitting->targets);
    if (named.count)
        inquiry.target_name = named.count == 1 ? named.items[0] : text_of(hitting->targets);
    if (!hitting->summary && memchr(model->unknown, true, model->state_count))
        note("%s has unknown states, and survival includes any walk that stops in one; --emit "
             "summary gives that chance",
             model->name);
    list_starts(&inquiry);
    list_targets(&inquiry);
    (hitting->summary ? write_summaries : write_distributions)(&inquiry);
    release_world(&inquiry);
    labels_free(&inquiry.states);
    list_free(&named);
    free(inquiry.starts);
    free(inquiry.start_weights);
    free(inquiry.targets);
    free(inquiry.target_set);
}
