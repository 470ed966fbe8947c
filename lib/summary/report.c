#include "summary/report.h"

#include "stream/list.h"
#include "summary/compare.h"
#include "summary/survival.h"

// Up to so many, threads share the rows of each survival curve, rather than the curves.
enum { FEW_CURVES = 16 };

typedef struct {
    const Survey *survey;
    NumberList quantiles;
    const uint32_t *baseline; // of each group, or NONE; null if none was asked for
} Report;

void put_group_names(Buffer *row, const Survey *survey) {
    for (size_t i = 0; i < survey->roles.by.count; i++)
        put_text(row, reader_name(survey->reader, survey->roles.by.columns[i]));
}

void put_group(Buffer *row, const Survey *survey, uint32_t group) {
    for (size_t i = 0; i < survey->groups.depth; i++)
        put_text(row, groups_label(&survey->groups, group, i));
}

static LabelKey baseline_key(const Survey *survey, size_t column, Text typed) {
    const Labels *labels = &survey->groups.levels[column].labels;
    if (labels_find(labels, typed) == NONE) {
        Nearest nearest = labels_nearest(labels, typed);
        fail("--baseline: column '%.*s' has no '%.*s'%s",
             SHOWN(reader_name(survey->reader, survey->roles.by.columns[column])), SHOWN(typed),
             nearest_hint(&nearest));
    }
    return label_key(typed);
}

// Each group is compared with the one that has the baseline's labels, and else its own.
static uint32_t *find_baselines(const Survey *survey, const char *baseline) {
    const Groups *groups = &survey->groups;
    bool whole = groups->depth == 1 && !text_starts(text_of(baseline), "\"");
    whole |= labels_find(&groups->levels[0].labels, text_of(baseline)) != NONE;
    List list = whole ? (List){0} : list_of_option("--baseline", baseline);
    size_t given = whole ? 1 : list.count;
    if (given > groups->depth)
        fail_usage("--baseline has %zu labels, and --by only %zu columns", given, groups->depth);
    LabelKey *keys = NEW(LabelKey, groups->depth);
    for (size_t i = 0; i < given; i++)
        keys[i] = baseline_key(survey, i, whole ? text_of(baseline) : list.items[i]);

    uint32_t *found = NEW(uint32_t, groups_count(groups));
    for (uint32_t group = 0; group < groups_count(groups); group++) {
        for (size_t i = given; i < groups->depth; i++)
            keys[i] = label_key(groups_label(groups, group, i));
        found[group] = groups_find(groups, keys);
    }
    if (given == groups->depth && found[0] == NONE)
        fail("--baseline: no row is in the group '%s'", baseline);
    free(keys);
    list_free(&list);
    return found;
}

// Censored values are only lower bounds, and so would their mean be.
static Estimate estimate_cell(const Survey *survey, size_t at) {
    if (survey->cells[at].censored > 0)
        return (Estimate){NAN, NAN, NAN};
    return moments_estimate(&survey->cells[at].moments, survey->weighting,
                            survey->weighted ? survey->weighted[at].squared_weights : 0);
}

static void put_sizes(Buffer *row, const Survey *survey, size_t at) {
    const Cell *cell = &survey->cells[at];
    bool counts = survey->weighting == WEIGHTS_COUNT;
    put_number(row, counts ? cell->moments.weight.high : survey->weighted[at].rows);
    put_number(row, counts ? cell->missing : survey->weighted[at].missing_rows);
    put_number(row, counts ? cell->censored : survey->weighted[at].censored_rows);
}

static void put_quantiles(Buffer *row, const Report *report, size_t at) {
    CellValues *values = &report->survey->values[at];
    NumberList levels = report->quantiles;
    double *quantiles = NEW(double, levels.count);
    if (values->censored.count) {
        size_t count;
        SurvivalStep *steps = survival_curve(&values->events, &values->censored, &count);
        for (size_t i = 0; i < levels.count; i++)
            quantiles[i] = survival_quantile(steps, count, levels.numbers[i]);
        free(steps);
    } else {
        tally_quantiles(&values->events, report->survey->weighting, levels.numbers, levels.count,
                        quantiles);
    }
    for (size_t i = 0; i < levels.count; i++)
        put_number(row, quantiles[i]);
    free(quantiles);
}

static void put_interval(Buffer *row, Interval interval, bool with_limits) {
    put_number(row, interval.value);
    put_number(row, with_limits ? interval.low : NAN);
    put_number(row, with_limits ? interval.high : NAN);
}

static void put_summary(void *context, size_t index, Buffer *row) {
    const Report *report = context;
    const Survey *survey = report->survey;
    size_t group = index / survey->numeric_count, column = index % survey->numeric_count;
    size_t at = survey_cell(survey, group, column);
    const Moments *moments = &survey->cells[at].moments;
    Estimate estimate = estimate_cell(survey, at);
    put_group(row, survey, group);
    put_text(row, survey_name(survey, column));
    put_sizes(row, survey, at);
    put_number(row, estimate.mean);
    put_number(row, estimate.variance);
    put_number(row, sqrt(estimate.variance));
    put_number(row, isinf(estimate.size) ? NAN : sqrt(estimate.variance / estimate.size));
    put_number(row, moments->weight.high > 0 ? moments->least : NAN);
    put_number(row, moments->weight.high > 0 ? moments->most : NAN);
    if (report->quantiles.count)
        put_quantiles(row, report, at);
    if (report->baseline) {
        uint32_t other = report->baseline[group];
        Estimate baseline = other == NONE
                                ? (Estimate){NAN, NAN, NAN}
                                : estimate_cell(survey, survey_cell(survey, other, column));
        put_interval(row, compare_ratio(estimate, baseline), other != group);
        put_interval(row, compare_difference(estimate, baseline), other != group);
    }
    end_row(row);
}

static void check_cells(const Survey *survey) {
    for (size_t i = 0; i < survey->numeric_count; i++) {
        bool censored = false;
        for (uint32_t group = 0; group < groups_count(&survey->groups); group++) {
            const Cell *cell = &survey->cells[survey_cell(survey, group, i)];
            censored |= cell->censored > 0;
            if (!isfinite(cell->moments.sum.high + cell->moments.weight.high) &&
                isfinite(cell->moments.least) && isfinite(cell->moments.most))
                fail("%s: the sum of column '%.*s' is too large for a double",
                     reader_file(survey->reader), SHOWN(survey_name(survey, i)));
        }
        if (censored)
            note("'%.*s' has no mean where rows were cut off before their goal; see --quantiles "
                 "and --emit survival",
                 SHOWN(survey_name(survey, i)));
    }
}

void report_summary(Writer *writer, const Survey *survey, NumberList quantiles,
                    const char *baseline) {
    uint32_t *baselines = baseline ? find_baselines(survey, baseline) : NULL;
    check_cells(survey);
    Buffer *header = writer_row(writer);
    put_group_names(header, survey);
    put_fields(header, "column,n,missing,censored,mean,variance,sd,se,min,max");
    for (size_t i = 0; i < quantiles.count; i++) {
        buffer_append(header, text_of("q"));
        put_number(header, quantiles.numbers[i]);
    }
    if (baseline)
        put_fields(header, "ratio,ratio_low,ratio_high,difference,difference_low,difference_high");
    end_row(header);
    writer_each(writer, groups_count(&survey->groups) * survey->numeric_count, put_summary,
                &(Report){survey, quantiles, baselines});
    free(baselines);
}

typedef struct {
    const Survey *survey;
    uint32_t group;
    SurvivalStep *steps;
    size_t count;
} Curve;

static Curve find_curve(const Survey *survey, uint32_t group) {
    CellValues *values = &survey->values[survey_cell(survey, group, 0)];
    Curve curve = {.survey = survey, .group = group};
    curve.steps = survival_curve(&values->events, &values->censored, &curve.count);
    return curve;
}

static void put_step(void *context, size_t index, Buffer *row) {
    const Curve *curve = context;
    const SurvivalStep *step = &curve->steps[index];
    bool counts = curve->survey->weighting == WEIGHTS_COUNT;
    put_group(row, curve->survey, curve->group);
    put_number(row, step->time);
    put_number(row, step->at_risk);
    put_number(row, step->events);
    put_number(row, step->survival);
    put_number(row, counts ? step->low : NAN);
    put_number(row, counts ? step->high : NAN);
    end_row(row);
}

static void put_curve(void *context, size_t group, Buffer *rows) {
    Curve curve = find_curve(((const Report *)context)->survey, (uint32_t)group);
    for (size_t index = 0; index < curve.count; index++)
        put_step(&curve, index, rows);
    free(curve.steps);
}

void report_survival(Writer *writer, const Survey *survey) {
    if (survey->numeric_count != 1)
        fail_usage("--emit survival takes one column of times, not %zu; name it with -c",
                   survey->numeric_count);
    Buffer *header = writer_row(writer);
    put_group_names(header, survey);
    put_fields(header, "time,at_risk,events,survival,low,high");
    end_row(header);
    uint32_t groups = groups_count(&survey->groups);
    if (groups > FEW_CURVES) {
        writer_each(writer, groups, put_curve, &(Report){.survey = survey});
        return;
    }
    for (uint32_t group = 0; group < groups; group++) {
        Curve curve = find_curve(survey, group);
        writer_each(writer, curve.count, put_step, &curve);
        free(curve.steps);
    }
}
