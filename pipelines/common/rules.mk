# Begins each pipeline's rules.mk, which runs in the output folder with the parameters in its
# environment. A result depends on settings/NAME for each parameter that it uses.
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.SECONDARY:
.SILENT:
.PHONY: FORCE

COMMON := .source/common
HERE := .source/$(PIPELINE)
TOOLS := settings/BIN
READING := $(addprefix settings/,MAP START FROM MISSING SEQUENCE)

# Ends a recipe. Even a run that is killed leaves no half-written result under its real name.
SAVE = >$@.part && mv $@.part $@

# Runs the rule's awk programs after the library.
AWK = awk -f $(COMMON)/table.awk $(addprefix -f ,$(filter %.awk,$^))

# $(call SHARDED,TRIALS) takes commands on standard input, and makes the target of their rows.
SHARDED = $(COMMON)/shards $@ $1 $^

# Runs the rule's gnuplot scripts, with `figure` set to the target's name, and whatever WITH sets.
PLOT = LC_ALL=C.UTF-8 gnuplot -d -e 'figure = "$(basename $@)"; $(WITH)' \
	$(COMMON)/style.gp $(filter %.gp,$^) $(SAVE)

report.html: $(HERE)/report.html.in $(COMMON)/page.awk $(COMMON)/page.css facts.csv
	$(AWK) $< $(SAVE)
