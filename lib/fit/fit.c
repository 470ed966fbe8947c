#include "fit/fit.h"

void fit_summary_write(const FitSummary *summary, Writer *writer) {
    writer_header(writer, "gamma,fitted,estimate,low,high,uncovered,error");
    const double figures[] = {summary->gamma, summary->fitted,    summary->estimate, summary->low,
                              summary->high,  summary->uncovered, summary->error};
    Buffer *row = writer_row(writer);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        put_number(row, figures[i]);
    end_row(row);
}
