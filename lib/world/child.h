// A child process that answers lines with lines. No child outlives the tool, however that ends.
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct Child Child;

// Call these around all use of children, while there is one thread.
void children_begin(void);
void children_end(void);

// Runs `command` with the shell. Its standard error is ours. Both strings must outlive the child.
Child *child_start(const char *command, const char *name);

// Closes its input, and gives it a moment to finish.
void child_stop(Child *child);

// Fill this with whole lines; child_line sends them.
Buffer *child_request(Child *child);

// The next line, without its ending, and valid until the next call. A child that ends or stalls
// is a failure.
Text child_line(Child *child);

// "NAME: in answer to 'REQUEST': ..."
_Noreturn void child_fail(const Child *child, const char *format, ...) PRINTF_LIKE(2);
