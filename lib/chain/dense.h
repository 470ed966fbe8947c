// Arithmetic on dense vectors.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// y += weight * x, the sum of x * y, and the sum of x.
void dense_add_weighted(double *y, double weight, const double *x, size_t count);
double dense_dot(const double *x, const double *y, size_t count);
double dense_sum(const double *x, size_t count);

bool is_all_zero(const double *x, size_t count);
