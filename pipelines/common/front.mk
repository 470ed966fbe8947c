# Ends each pipeline's Makefile, which lists only its parameters. It hands them to ./enter,
# which runs the pipeline's rules.mk inside the output folder. So no name that a user chose
# is ever a word of a rule.

## the folder for results
OUT = out/$(PIPELINE)
## where shards run: local, parallel or slurm, then any options for that program
RUNNER = local
## how many ranges each set of trials is split into (one for each core)
SHARDS =
## how many times a shard may be started
ATTEMPTS = 3
## the folder of the tools (those built or installed with this pipeline)
BIN =

COMMON := $(dir $(lastword $(MAKEFILE_LIST)))
DESCRIPTION := \#\#
PARAMETERS := $(shell awk 'described { print $$1 } { described = /^$(DESCRIPTION) / }' $(MAKEFILE_LIST))
TYPED := $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))

# A make that runs this one passes its own variables down, so only the first can tell a typo.
ifeq ($(MAKELEVEL),0)
$(foreach name,$(filter-out $(PARAMETERS),$(TYPED)), \
	$(error $(PIPELINE) has no parameter $(name); it has $(PARAMETERS)))
endif

# What was typed is text, even with a dollar sign in it, and travels in the environment.
$(foreach name,$(TYPED),$(eval override $(name) := $$(value $(name))))
MAKEOVERRIDES :=
CALLER := $(or $(value PWD),$(CURDIR))
export CALLER PIPELINE PARAMETERS $(PARAMETERS)

.DEFAULT_GOAL := all
.PHONY: all help
all:
	+@$(COMMON)enter report.html

help:
	@awk 'NR == 1 { print substr($$0, 3) "\n" } \
		text { sub(/ = ?/, "="); sub(/\$$\(PIPELINE\)/, "$(PIPELINE)"); \
			printf "  %s\n      %s\n", $$0, text } \
		{ text = /^## / ? substr($$0, 4) : "" }' $(MAKEFILE_LIST)
