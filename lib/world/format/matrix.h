// A Markov chain as a square matrix of probabilities, percentages or counts.
#pragma once

#include "stream/reader.h"
#include "world/model.h"

// Judges by the header and the preview. A table of transitions is never taken for a matrix, even
// though a matrix's corner may say "state".
bool matrix_recognises(const Reader *reader);

// Counts give a log. The caller closes the reader.
Model *matrix_read(Reader *reader, bool keeps_loops);
