# Builds, tests and installs wander. CONTRIBUTING.md describes the targets and variables.
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DELETE_ON_ERROR:
.SECONDARY:

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
CODEC ?= $(shell $(CC) -E -include isa-l/igzip_lib.h -xc /dev/null >/dev/null 2>&1 && echo isal || echo zlib)

# No fused multiply-adds: every vector path must round as the plain one does.
COMPILE = $(CC) -std=c11 -D_GNU_SOURCE -DWANDER_VERSION='"$(VERSION)"' -Ilib -pthread \
	-Wall -Wextra -Werror -Wshadow -Wno-psabi -ffp-contract=off -fno-math-errno $(CPPFLAGS) $(CFLAGS)
LIBRARIES = -Wl,--as-needed -lcsv $(if $(filter isal,$(CODEC)),-lisal) -lz \
	-lcamd -lblis -lgsl -lm $(LDLIBS)

SOURCES := $(filter-out lib/stream/codec_%.c,$(wildcard lib/*/*.c)) lib/stream/codec_$(CODEC).c
OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(SOURCES)))
TOOLS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))
UNITS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))
TESTS ?= tests

.PHONY: all units test clean FORCE
all: $(TOOLS)
units: $(UNITS)

test: all units
	WANDER_BUILD=$(abspath $(BUILD)) bats $(TESTS)

clean:
	rm -rf $(BUILD)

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

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
