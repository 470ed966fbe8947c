// The best undiscounted policy among those that finish, and the quickest among the best.
#pragma once

#include "plan/solve.h"

// Every state must be able to finish, and no loop may gain. In a state that `quits` marks, the last
// pair only stands for idling, and loses any tie with a real ending. `quits` may be null.
Plan solve_finishing(const Mdp *mdp, const bool *quits);
