// Policy iteration by exact elimination, for problems that sweeps would take too long over.
#pragma once

#include "plan/iterate.h"

// On an undiscounted problem in which every state can finish. `choice` is where it starts.
void improve_policy(const Mdp *mdp, const Accuracy *accuracy, double *value, uint32_t *choice);
