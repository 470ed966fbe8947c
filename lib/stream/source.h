// The text of a file or of standard input, whether it is plain or gzip, UTF-8 or UTF-16.
// Any fault in it, such as a cut gzip stream, is a failure that names the file.
#pragma once

#include "base/error.h"
#include "base/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct Source Source;

// "-" is standard input, which only one source may take. `path` must outlive the source.
Source *source_open(const char *path);
void source_close(Source *source);

// For messages: the path, or "standard input".
const char *source_name(const Source *source);

// The text ahead, without consuming it: at least `wanted` bytes unless it ends first.
Text source_peek(Source *source, size_t wanted);
void source_skip(Source *source, size_t peeked);

// Fills `out` unless the text ends first. Returns the bytes read.
size_t source_read(Source *source, char *out, size_t wanted);

// For formats that are not CSV. The line lacks its ending, and is valid until the next call.
enum { MOST_LINE_BYTES = 16 << 20 };
bool source_line(Source *source, Text *line);
size_t source_line_number(const Source *source); // of the line last returned

// The share of the file that has been read, or 0 for a pipe.
double source_fraction(const Source *source);

// Fails at the line of any NUL byte in the text.
void refuse_nul(Text text, Place start, char newline);
