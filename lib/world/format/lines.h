// A text file as lines of words. Each lines_take_ function takes the line's next word, or fails.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "stream/source.h"

#include <stdint.h>

typedef struct {
    Source *source;
    Text rest; // of the current line, with no space at either end
} Lines;

// Moves to the next line that is not blank. Returns false at the end of the file.
bool lines_next(Lines *lines);

// Empty at the end of the line.
Text lines_word(Lines *lines);

// These take something only if it comes next.
bool lines_skip_word(Lines *lines, const char *word);
bool lines_skip_mark(Lines *lines, char mark);

// A whole number below `limit`. It may be followed directly by a ':' or an '='.
uint32_t lines_take_index(Lines *lines, uint32_t limit, const char *expected);
double lines_take_number(Lines *lines, const char *expected); // finite
void lines_take_end(Lines *lines);

// "FILE:LINE: found 'TEXT', expected ..."
_Noreturn void lines_fail(const Lines *lines, Text found, const char *expected);
