# From a log to a policy, a report of its coverage and an honest estimate of its value.
PIPELINE := learn

## the log: one file, or several separated by spaces or matched by wildcards
LOG =
## the discount
GAMMA = 0.99
## as in fitq --caution
CAUTION =
## as in fitq --regressor
REGRESSOR =
## the seed
SEED = 1

SOURCE := $(dir $(lastword $(MAKEFILE_LIST)))
include $(SOURCE)../common/reading.mk $(SOURCE)../common/front.mk
