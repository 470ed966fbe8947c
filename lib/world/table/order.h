// Whether the order of a log's rows can be trusted to give its next states.
#pragma once

#include "world/table/schema.h"

// Refuses rows that might be one sequence or many, or that seem to run backwards in time.
void check_row_order(const Schema *schema, bool one_sequence);
