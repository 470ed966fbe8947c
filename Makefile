# Builds, tests and installs wander. CONTRIBUTING.md describes the targets and variables.
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:

VERSION := 0.2.0
BUILD ?= build
CFLAGS ?= -O2 -g
CODEC ?= $(shell $(CC) -E -include isa-l/igzip_lib.h -xc /dev/null >/dev/null 2>&1 && echo isal || echo zlib)

# No fused multiply-adds: every vector path must round as the plain one does.
LANGUAGE = -std=c11 -D_GNU_SOURCE -DWANDER_VERSION='"$(VERSION)"' -Ilib
COMPILE = $(CC) $(LANGUAGE) -pthread \
	-Wall -Wextra -Werror -Wshadow -Wno-psabi -ffp-contract=off -fno-math-errno $(CPPFLAGS) $(CFLAGS)
# libcsv calls back for every field, which is quicker from within the same executable.
LIBRARIES = -Wl,--as-needed -l:libcsv.a $(if $(filter isal,$(CODEC)),-lisal) -lz \
	-lcamd -lgsl -lm $(LDLIBS)

SOURCES := $(filter-out lib/stream/codec_%.c,$(wildcard lib/*/*.c lib/*/*/*.c)) lib/stream/codec_$(CODEC).c
OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(SOURCES)))
TOOLS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))
UNITS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))
TESTS ?= tests

PACKAGES := gcc libc6-dev libcsv-dev zlib1g-dev libisal-dev libxxhash-dev libsuitesparse-dev \
	libgsl-dev libgmp-dev bats bats-assert bats-support gnuplot-nox parallel \
	mandoc time

.PHONY: all units deps demo test lint sanitize bench clean FORCE
ifeq ($(filter deps,$(MAKECMDGOALS)),)

all: $(TOOLS)
units: $(UNITS)

demo: all
	@PATH="$(abspath $(BUILD))/bin:$$PATH" pipelines/demo

test: all units
	WANDER_BUILD="$(abspath $(BUILD))" bats $(TESTS)

lint:
	tests/lint $(LANGUAGE)

SANITIZERS ?= address,undefined
comma := ,
# By default ThreadSanitizer sleeps for a second whenever a tool exits.
sanitize: export TSAN_OPTIONS := atexit_sleep_ms=0:halt_on_error=1
sanitize:
	$(MAKE) test BUILD=$(BUILD)/$(subst $(comma),-,$(SANITIZERS)) \
		CFLAGS='-O1 -g -fsanitize=$(SANITIZERS) -fno-sanitize-recover=all'

bench: all
	$(MAKE) -C pipelines/bench BIN="$(abspath $(BUILD))/bin"

clean:
	rm -rf $(BUILD)

-include tests/fuzz/fuzz.mk pipelines/package/install.mk

else
# The other goals go to a new make, which sees the compiler and libraries that were installed.
LATER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
.PHONY: $(LATER_GOALS)
deps:
	@pipelines/need $(PACKAGES)
	$(if $(LATER_GOALS),@$(MAKE) --no-print-directory -s -j"$$(nproc)" all)
	$(if $(LATER_GOALS),@$(MAKE) --no-print-directory -s $(LATER_GOALS))
$(LATER_GOALS): deps
	@:
endif

# Rewritten only when it changes, so that new flags or a removed file rebuild what they must.
remember = @mkdir -p $(@D); cmp -s $@ - <<<'$(subst ',,$1)' || echo '$(subst ',,$1)' >$@
$(BUILD)/flags: FORCE
	$(call remember,$(COMPILE) $(LDFLAGS) $(LIBRARIES))
$(BUILD)/members: FORCE
	$(call remember,$(OBJECTS))

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/libwander.a: $(OBJECTS) $(BUILD)/members
	@rm -f $@
	$(AR) qcs $@ $(OBJECTS)

LINK = mkdir -p $(@D) && $(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)
$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(BUILD)/libwander.a
	$(LINK)
$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libwander.a
	$(LINK) -lgmp

-include $(OBJECTS:.o=.d) $(wildcard $(BUILD)/obj/tools/*.d $(BUILD)/obj/tests/*/*.d)
