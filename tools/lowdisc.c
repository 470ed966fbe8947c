// lowdisc: the points of a low-discrepancy sequence, or their star discrepancy.
#include "base/random.h"
#include "cli/cli.h"
#include "sequence/discrepancy.h"

enum { EMIT_POINTS, EMIT_DISCREPANCY };

typedef struct {
    Sequence *sequence;
    uint64_t key, count;
} Points;

static void put_point(void *context, size_t index, Buffer *row) {
    const Points *points = context;
    double point[points->sequence->dimension];
    sequence_point(points->sequence, (Draw){points->key, index}, point);
    put_integer(row, (int64_t)index + 1);
    for (size_t i = 0; i < COUNT_OF(point); i++)
        put_number(row, point[i]);
    end_row(row);
}

static void write_points(Writer *writer, Points *points) {
    Buffer *header = writer_row(writer);
    put_fields(header, "index");
    for (size_t i = 1; i <= points->sequence->dimension; i++) {
        buffer_append(header, text_of("x"));
        put_integer(header, (int64_t)i);
    }
    end_row(header);
    writer_each(writer, points->count, put_point, points);
}

static void write_discrepancy(Writer *writer, const Points *points) {
    const Sequence *sequence = points->sequence;
    Discrepancy found = sequence_discrepancy(sequence, points->key, points->count);
    writer_header(writer, "n,dim,discrepancy,low,high,bound");
    Buffer *row = writer_row(writer);
    put_integer(row, (int64_t)points->count);
    put_integer(row, (int64_t)sequence->dimension);
    put_number(row, found.low == found.high ? found.low : NAN);
    put_number(row, found.low);
    put_number(row, found.high);
    put_number(row, sequence->bound ? sequence->bound(sequence, points->count) : NAN);
    end_row(row);
}

static Points choose_points(const Arguments *arguments, uint64_t count) {
    if (arguments->operand_count != 1)
        fail_usage("expected one sequence, such as halton:bases=2+3");
    Sequence *sequence = sequence_parse(arguments->operands[0]);
    if (!count && sequence->length == UINT64_MAX)
        fail_usage("'%s' is endless: say how many points with -n", arguments->operands[0]);
    return (Points){sequence, random_stream(arguments->seed, 0).state,
                    count ? count : sequence->length};
}

int main(int argc, char **argv) {
    uint64_t count = 0;
    const Option options[] = {
        {"count", "N", "how many points; for a cube, every vertex by default", 'n', .count = &count,
         .least = 1},
        {0},
    };
    const Command command = {
        .name = "lowdisc",
        .operands = "SPEC",
        .summary = "print a low-discrepancy sequence, or its star discrepancy",
        .kinds = "points|discrepancy",
        .options = options,
        .catalogues = (const Catalogue *const[]){&sequences, NULL},
    };
    Arguments arguments = cli_parse(&command, argc, argv);
    Points points = choose_points(&arguments, count);
    Writer *writer = cli_output(&arguments);
    if (arguments.emit == EMIT_POINTS)
        write_points(writer, &points);
    else
        write_discrepancy(writer, &points);
    writer_close(writer);
    free(points.sequence);
}
