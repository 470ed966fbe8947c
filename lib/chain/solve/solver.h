// Linear systems in I - P, to full relative accuracy however stiff the chain P is.
//
// Components are solved one at a time, by elimination without subtraction or, where that would
// fill in, by iteration to a proven bound. What neither can solve is a failure. Each entry is
// within SOLVER_ERROR of the truth, relative to what it would be if the input had no minus signs.
#pragma once

#include "chain/chain.h"
#include "chain/wide.h"

#define SOLVER_ERROR 1e-11

typedef struct Solver Solver;

// Borrows the chain. Factors are made when first needed and kept, so later solves are cheap.
// One thread at a time may use a solver. To discount by g, scale the edges by g and let
// exit = (1 - g) + g * (the chance of ending).
Solver *solver_new(const Chain *chain);
void solver_free(Solver *solver);

// Replaces b by x = b + P x, the expected sum of b over the nodes visited. In a closed class, which
// the walk never leaves, that is 0 if b is 0 throughout, infinite if b has one sign there, and NaN
// if it has both. Nodes that lead to the class inherit that.
void solver_values(Solver *solver, double *b);

// Replaces c by y = c + y P, the expected visits to each node from the start weights c.
// A closed class gets only what flows into it: the weight of each node being the first seen there.
void solver_occupancy(Solver *solver, double *c);

// The same for any range. In doubles, an entry below 1e-180 of its component's largest may be lost.
void solver_values_wide(Solver *solver, Wide *b);
void solver_occupancy_wide(Solver *solver, Wide *c);

const Components *solver_components(const Solver *solver);
bool solver_is_closed(const Solver *solver, uint32_t component);
