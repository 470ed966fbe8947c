// What the header and the first rows of a CSV file show of a matrix.
#pragma once

#include "world/format/matrix.h"

// The columns that hold cells. `first` is 1 if rows begin with a label, and otherwise 0.
typedef struct {
    size_t first, end;
} MatrixLayout;

MatrixLayout matrix_layout(const Reader *reader);

// Empty, or a dash or a dot that stands for 0.
bool matrix_is_blank(Text cell);

// What spreadsheets, R and pandas call a row or column of sums.
bool matrix_is_margin(Text name);
