#include "stream/records.h"

size_t count_bytes(Text text, char byte) {
    enum { RUN = 128 }; // a fixed run with a one-byte sum becomes vector code
    size_t count = 0, at = 0;
    for (; at + RUN <= text.length; at += RUN) {
        unsigned char in_run = 0;
        for (size_t i = 0; i < RUN; i++)
            in_run += text.bytes[at + i] == byte;
        count += in_run;
    }
    for (; at < text.length; at++)
        count += text.bytes[at] == byte;
    return count;
}

size_t record_length(Text text, char newline) {
    Text rest = text;
    size_t quotes = 0;
    do
        quotes += count_bytes(text_cut(&rest, newline), CSV_QUOTE);
    while (quotes % 2 && rest.length);
    return text.length - rest.length;
}

size_t whole_records_length(Text text, char newline) {
    size_t quotes = memchr(text.bytes, CSV_QUOTE, text.length) ? count_bytes(text, CSV_QUOTE) : 0;
    size_t length = text.length;
    for (; length && (text.bytes[length - 1] != newline || quotes % 2); length--)
        quotes -= text.bytes[length - 1] == CSV_QUOTE;
    return length;
}

static void *grow_field(void *field, size_t size) {
    return reallocate(field, size, 1);
}

void parser_open(struct csv_parser *parser, char separator) {
    csv_init(parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(parser, (unsigned char)separator);
    csv_set_blk_size(parser, 32 << 10);
    csv_set_realloc_func(parser, grow_field);
}
