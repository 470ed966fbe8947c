// The bytes of a file or of standard input, inflated if they are gzip.
#pragma once

#include <stddef.h>

typedef struct InputFile InputFile;

InputFile *input_open(const char *path);
void input_close(InputFile *input);
const char *input_name(const InputFile *input);

// Returns at least one byte, or 0 at a clean end.
size_t input_read(InputFile *input, char *out, size_t room);

// The share that has been read, or 0 for a pipe.
double input_fraction(const InputFile *input);
