#include "cli/cli.h"
#include "summary/report.h"

enum { SUMMARY, HISTOGRAM, SURVIVAL };

int main(int argc, char **argv) {
    RoleOptions roles = {0};
    const char *quantiles = NULL, *baseline = NULL;
    uint64_t bins = 0;
    const Option options[] = {
        {"columns", "COL,...", "the columns to summarise (every numeric one)", 'c',
         .text = &roles.columns},
        {"by", "COL,...", "summarise each group of rows that agree in these", .text = &roles.by},
        {"weight", "COL", "weigh the rows by this column, or by none", .text = &roles.weight},
        {"event", "COL", "marks rows that met their goal, or none (reached, for steps)",
         .text = &roles.event},
        {"quantiles", "P,...", "add these quantiles", .text = &quantiles},
        {"baseline", "GROUP", "compare each group's mean with this one's", .text = &baseline},
        {"bins", "N", "how many equal bins a histogram has (some with round edges)", .count = &bins,
         .least = 1, .most = MOST_BINS},
        {0}};
    Command command = {"stats", "[FILE...]", "Summarise the columns of a CSV table.",
                       "summary|histogram|survival", .options = options};
    Arguments arguments = cli_parse(&command, argc, argv);
    if (arguments.emit != SUMMARY && (quantiles || baseline))
        fail_usage("--quantiles and --baseline belong to --emit summary");
    if (arguments.emit != HISTOGRAM && bins)
        fail_usage("--bins belongs to --emit histogram");
    if (baseline && !roles.by)
        fail_usage("--baseline names a group, so it needs --by");
    NumberList levels = number_list_of_option("--quantiles", quantiles, 1);
    roles.one_column = arguments.emit == SURVIVAL;

    Writer *writer = cli_output(&arguments);
    Survey survey = survey_files(arguments.operands, arguments.operand_count, &roles,
                                 quantiles || arguments.emit != SUMMARY);
    if (arguments.emit == SUMMARY)
        report_summary(writer, &survey, levels, baseline);
    else if (arguments.emit == HISTOGRAM)
        report_histogram(writer, &survey, bins);
    else
        report_survival(writer, &survey);
    writer_close(writer);
    survey_free(&survey);
    free(levels.numbers);
}
