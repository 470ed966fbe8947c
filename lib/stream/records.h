// Where CSV records end: at a newline that an even number of quotes precedes. This is all that
// must be known to cut text into pieces for libcsv.
#pragma once

#include "base/text.h"

#include <csv.h>

size_t count_bytes(Text text, char byte);

// The length of the first record, with its newline; all of `text` if that never comes.
size_t record_length(Text text, char newline);

// The length of all the records that are complete.
size_t whole_records_length(Text text, char newline);

// A strict parser, which reports every line ending, even that of an empty row.
void parser_open(struct csv_parser *parser, char separator);
