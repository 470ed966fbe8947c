// States that are vectors, in the columns of a table.
#pragma once

#include "base/labels.h"
#include "stream/columns.h"

// A column for each name: those that `map` gives as state=A+B, or else state.NAME or plain NAME.
// `map` is as for --map, or null.
ColumnSet vector_state_columns(const Reader *reader, const Labels *names, const char *map);
