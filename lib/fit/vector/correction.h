// A regressor blurs a good policy into a worse one, the more so the fewer its rows. But if the
// policy claims the values V, then its true ones are V + D, where under its own actions
//     D(s) = r + gamma V(s') - V(s) + gamma D(s')
// So only the error of V is left to be blurred. Rows with other actions are not used: their
// shortfall from V would drag D down, and that from Q would let in the luck of the maximum.
#pragma once

#include "fit/vector/task.h"

// An action that is a vector may stand for a nearby candidate, though it is mostly worse. So a
// cautious correction tends to be low. A generous one, which is for vectors alone, excuses what the
// policy's Q says it lost.
typedef enum { CORRECTION_CAUTIOUS, CORRECTION_GENEROUS, CORRECTIONS } Correction;

// Whether the method is sound for the task's regressor and options.
bool can_correct(const Task *task);

// D at step 0, as a Q with one choice. Null if, at some step, no row takes the policy's action.
QFunction *fit_correction(const Task *task, Correction kind);
