// Histograms. A column's bins are the same in every group, so that the groups can be compared.
#include "summary/report.h"

enum { BAR_WIDTH = 40, MOST_ROUND_BINS = 30 };

// Bin i is [edges[i], edges[i + 1]), and the last holds its upper edge too.
typedef struct {
    double *edges;
    size_t count;
} Bins;

typedef struct {
    const Survey *survey;
    const Bins *bins; // of each numeric column
    bool bars;
} Histogram;

// Of the finite values that met their event.
typedef struct {
    double least, most, rows;
    bool whole;
} Extent;

static Extent find_extent(const Survey *survey, size_t column) {
    Extent extent = {INFINITY, -INFINITY, 0, true};
    for (uint32_t group = 0; group < groups_count(&survey->groups); group++) {
        size_t at = survey_cell(survey, group, column);
        const Tally *tally = &survey->values[at].events;
        for (size_t i = 0; i < tally->count; i++) {
            double value = tally->points[i].value;
            if (isinf(value))
                continue;
            extent.least = MIN(extent.least, value);
            extent.most = MAX(extent.most, value);
            extent.whole &= value == floor(value);
        }
        extent.rows += survey->weighting == WEIGHTS_COUNT ? survey->cells[at].moments.weight.high
                                                          : survey->weighted[at].rows;
    }
    return extent;
}

static Bins equal_bins(Extent extent, size_t count) {
    Bins bins = {NEW(double, count + 1), count};
    double half_span = extent.most / 2 - extent.least / 2; // the whole might overflow
    bool plain = isfinite(half_span * 2 * (double)count);
    for (size_t i = 0; i < count; i++)
        bins.edges[i] = plain ? extent.least + 2 * half_span * (double)i / (double)count
                              : 2 * (extent.least / 2 + half_span / (double)count * (double)i);
    bins.edges[count] = extent.most;
    return bins;
}

// 3 / 10 is the double that "0.3" reads as, and 3 * 0.1 is not.
static double times_ten_to(double digits, double exponent) {
    return exponent < 0 ? digits / pow(10, -exponent) : digits * pow(10, exponent);
}

// At most about 2 n^(1/3) bins (the Rice rule), whose width is 1, 2 or 5 times a power of ten.
static Bins round_bins(Extent extent) {
    double wanted = MIN(MOST_ROUND_BINS, ceil(2 * cbrt(extent.rows)));
    double rough = (extent.most - extent.least) / wanted;
    if (extent.whole)
        rough = MAX(rough, 1);
    if (!(rough > 1e-13 * MAX(fabs(extent.least), fabs(extent.most)) + 1e-290 && rough < 1e290))
        return equal_bins(extent, 1);
    double exponent = floor(log10(rough)), leading = times_ten_to(rough, -exponent);
    double digit = leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10;
    double first = floor(times_ten_to(extent.least, -exponent) / digit) - 1;
    while (times_ten_to((first + 1) * digit, exponent) <= extent.least)
        first++;
    Bins bins = {NEW(double, MOST_ROUND_BINS + 4), 0};
    while ((bins.edges[bins.count] =
                times_ten_to((first + (double)bins.count) * digit, exponent)) <= extent.most)
        bins.count++;
    return bins;
}

static size_t find_bin(const Bins *bins, double value) {
    size_t first = 0;
    for (size_t left = bins->count; left > 1; left -= left / 2)
        first += bins->edges[first + left / 2] <= value ? left / 2 : 0;
    return first;
}

typedef struct {
    double low, high, count;
} Bar;

// The bins stand between a bar for -inf and one for inf. The last bar is for censored rows.
static Bar *count_bars(const Bins *bins, const Tally *tally, double censored) {
    Bar *bars = NEW(Bar, bins->count + 3);
    bars[0] = (Bar){-INFINITY, -INFINITY, 0};
    for (size_t i = 0; i < bins->count; i++)
        bars[i + 1] = (Bar){bins->edges[i], bins->edges[i + 1], 0};
    bars[bins->count + 1] = (Bar){INFINITY, INFINITY, 0};
    bars[bins->count + 2] = (Bar){NAN, NAN, censored};
    for (size_t i = 0; i < tally->count; i++) {
        double value = tally->points[i].value;
        size_t bar = isfinite(value) ? 1 + find_bin(bins, value) : value < 0 ? 0 : bins->count + 1;
        bars[bar].count += tally->points[i].weight;
    }
    return bars;
}

static void put_bar(Buffer *row, double share) {
    for (int i = 0; i < BAR_WIDTH && i < share * BAR_WIDTH; i++)
        buffer_append(row, text_of("#"));
    put_fields(row, "");
}

static void put_histogram(void *context, size_t index, Buffer *rows) {
    const Histogram *histogram = context;
    const Survey *survey = histogram->survey;
    size_t group = index / survey->numeric_count, column = index % survey->numeric_count;
    size_t at = survey_cell(survey, group, column), count = histogram->bins[column].count + 3;
    Bar *bars = count_bars(&histogram->bins[column], &survey->values[at].events,
                           survey->cells[at].censored);
    double tallest = 0;
    for (size_t i = 0; i < count; i++)
        tallest = MAX(tallest, bars[i].count);
    for (const Bar *bar = bars; bar < bars + count; bar++) {
        if (!isfinite(bar->low) && bar->count == 0)
            continue;
        put_group(rows, survey, group);
        put_text(rows, survey_name(survey, column));
        put_number(rows, bar->low);
        put_number(rows, bar->high);
        put_number(rows, bar->count);
        if (histogram->bars)
            put_bar(rows, bar->count / tallest);
        end_row(rows);
    }
    free(bars);
}

void report_histogram(Writer *writer, const Survey *survey, size_t bins) {
    Bins *all = NEW(Bins, survey->numeric_count);
    for (size_t i = 0; i < survey->numeric_count; i++) {
        Extent extent = find_extent(survey, i);
        if (extent.least <= extent.most)
            all[i] = bins ? equal_bins(extent, extent.least < extent.most ? bins : 1)
                          : round_bins(extent);
    }
    Histogram histogram = {survey, all, writer_on_terminal(writer)};
    Buffer *header = writer_row(writer);
    put_group_names(header, survey);
    put_fields(header, histogram.bars ? "column,low,high,count,bar" : "column,low,high,count");
    end_row(header);
    writer_each(writer, groups_count(&survey->groups) * survey->numeric_count, put_histogram,
                &histogram);
    for (size_t i = 0; i < survey->numeric_count; i++)
        free(all[i].edges);
    free(all);
}
