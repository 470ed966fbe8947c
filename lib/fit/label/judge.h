// A policy's value on some of a log's rows, and how far off that may be.
#pragma once

#include "fit/label/noise.h"
#include "fit/label/table_fit.h"

typedef struct {
    const TableFit *fit;
    const Slice *whole;
    const Rule *rule;
    const Slice *prior; // to make a first guess from; the rule may have been fitted to it
    const Noise *noise; // in `prior`
    const Slice *rows;  // to correct the guess by
} Hearing;

typedef struct {
    double unbiased; // to first order
    double hedged;   // less noisy, but drawn towards the value of the logged policy
    double variance; // had the rows been as many as the whole log's
    double upside;   // what the value would gain if unknown states were the best ones
} Judgement;

// The doubly robust estimate: V = guess + Σ visits(s,a) (mean of r + γ guess(s') - guess(s,a)).
Judgement judge(const Hearing *hearing);
