// Applying a table of options to a command line, and describing it. Private to the cli.
#pragma once

#include "cli/cli.h"

// Sets each option's destination, and moves the operands to the front of argv. Returns how many.
size_t options_apply(const Option *options, size_t count, int argc, char **argv);

void print_help(const Command *command, const Option *options, size_t count);
