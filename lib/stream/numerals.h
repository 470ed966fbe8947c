// Numbers as spreadsheets show them, with decimal commas or grouped thousands.
#pragma once

#include "base/text.h"

// What a file's first rows say of one column's numbers.
typedef struct {
    char mark;     // '.' or ',', or 0 if nothing says which
    bool is_shown; // by the column itself, so the other mark must group thousands
} DecimalMark;

// The mark of a number such as 1,250 or 1.250, which reads two ways. Otherwise 0.
char doubtful_mark(Text text);

// The decimal mark of a number that reads only one way. Otherwise 0.
char certain_mark(Text text);

// As parse_printed_number, in whichever style fits. A doubtful mark is taken as decimal.
bool parse_local_number(Text text, double *value, int *last_digit);

// The same, with a doubtful mark taken to group thousands.
bool parse_grouped_number(Text text, double *value, int *last_digit);
