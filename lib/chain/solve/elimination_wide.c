#include "chain/product.h"
#include "chain/wide.h"

typedef Wide Real;

#define REAL_OF wide_of
#define PLUS wide_add
#define TIMES wide_multiply
#define OVER wide_divide
#define MULTIPLY_ADD product_add_wide

#include "chain/solve/elimination_body.h"

const Elimination wide_elimination = {factor, solve};
