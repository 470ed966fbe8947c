# Every table and figure of Walker's thesis, beside its printed value, and its open questions.
PIPELINE := thesis

## trials for each of the thesis's experiments
TRIALS = 10000
## trials for each partition and each pair of primes
SURVEY_TRIALS = 1000
## the seed
SEED = 1

SOURCE := $(dir $(lastword $(MAKEFILE_LIST)))
include $(SOURCE)../common/front.mk

# Remakes the figure that the README shows.
.PHONY: headline
headline:
	+@cp "$$($(COMMON)enter headline.svg)" $(SOURCE)headline.svg
