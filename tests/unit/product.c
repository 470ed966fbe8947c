// Dense products against the three plain loops, which add in the same order, so to the last bit.
#include "check.h"

#include "base/memory.h"
#include "base/random.h"
#include "chain/product.h"

static double *random_matrix(Random *random, size_t rows, size_t stride) {
    double *matrix = NEW(double, rows *stride);
    for (size_t i = 0; i < rows * stride; i++)
        matrix[i] = random_unit(random);
    return matrix;
}

// The columns between a row's end and its stride must be left alone.
static void check_shape(Random *random, size_t rows, size_t inner, size_t columns) {
    size_t a_stride = inner + random_below(random, 3), b_stride = columns + random_below(random, 3);
    size_t c_stride = columns + random_below(random, 3);
    double *a = random_matrix(random, rows, a_stride), *b = random_matrix(random, inner, b_stride);
    double *c = random_matrix(random, rows, c_stride), *expected = COPY(c, rows * c_stride);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++)
            for (size_t k = 0; k < inner; k++)
                expected[i * c_stride + j] += a[i * a_stride + k] * b[k * b_stride + j];
    product_add(&(Product){rows, inner, columns, a, b, c, a_stride, b_stride, c_stride});
    for (size_t i = 0; i < rows * c_stride; i++)
        CHECK_CLOSE(c[i], expected[i], 0);
    free(a);
    free(b);
    free(c);
    free(expected);
}

int main(void) {
    Random random = random_stream(1, 0);
    for (size_t rows = 1; rows < 15; rows++)
        for (size_t columns = 1; columns < 19; columns++)
            check_shape(&random, rows, 1 + random_below(&random, 12), columns);
    check_shape(&random, 96, 256, 16);
    check_shape(&random, 197, 515, 21);
}
