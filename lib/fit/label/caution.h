// Distrust of thin, noisy evidence, as a change to the problem that a log implies.
#pragma once

#include "fit/label/noise.h"

// The noise in a slice, whose problem is `mdp`, under the values of the policy that was logged:
// unlike the fitted values, those owe nothing to luck in choosing. It clears the share of any pair
// whose value is unbounded.
Noise logged_noise(Slice *slice, const Mdp *mdp, Span span);

// The weight that each pair's own rows deserve, by their count and the noise. The caller frees it.
double *trust_of(const Slice *slice, const Noise *noise, double caution);

// Q'(s,a) = trust Q(s,a) + (1 - trust) Σ share(b) Q(s,b)
void hedge(Mdp *mdp, const Slice *slice, const double *trust);

// Hedges each pair, and charges for what is not trusted. At a `caution` of 0 nothing changes.
void apply_caution(Mdp *mdp, const Slice *slice, const Noise *noise, double caution);
