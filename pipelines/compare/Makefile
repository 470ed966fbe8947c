# Which strategy should collect the data in a world?
PIPELINE := compare

## a finite world: a model, a log, a maze or a built-in
WORLD = gridworld
## the strategies to compare, separated by spaces
STRATEGIES = ras ldas frontier e3 qlearning
## trials of each strategy
TRIALS = 30
## the longest log (200 for each state-action pair, from 20,000 to 1,000,000)
STEPS =
## truncate each episode after this many steps
EPISODE_STEPS =
## the discount
GAMMA = 0.99
## as in fitq --caution
CAUTION = 1
## the percentage of the optimum to reach
GOAL = 95
## the seed
SEED = 1

SOURCE := $(dir $(lastword $(MAKEFILE_LIST)))
include $(SOURCE)../common/reading.mk $(SOURCE)../common/front.mk
