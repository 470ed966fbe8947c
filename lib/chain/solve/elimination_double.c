#include "chain/dense.h"
#include "chain/product.h"

typedef double Real;

#define REAL_OF(number) (number)
#define PLUS(a, b) ((a) + (b))
#define TIMES(a, b) ((a) * (b))
#define OVER(a, b) ((a) / (b))
#define MULTIPLY_ADD product_add
#define LONG_ADD_WEIGHTED dense_add_weighted
#define LONG_DOT dense_dot

#include "chain/solve/elimination_body.h"

const Elimination double_elimination = {factor, solve};
