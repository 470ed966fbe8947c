# `make fuzz` runs each libFuzzer target for FUZZ_SECONDS, and `make fuzz-NAME` one. It needs clang
# and libclang-rt-dev. The corpus, and any input that fails, are kept in $(FUZZ).
FUZZ = $(BUILD)/fuzz
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZERS := $(filter-out harness,$(basename $(notdir $(wildcard tests/fuzz/*.c))))

.PHONY: fuzz fuzzers $(FUZZERS:%=fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%)

fuzzers: all
	$(MAKE) $(FUZZERS:%=$(FUZZ)/fuzzer/%) BUILD=$(FUZZ) CC='$(FUZZ_CC)' \
		CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	PATH="$(abspath $(BUILD))/bin:$$PATH" tests/fuzz/seeds $(FUZZ)/corpus

$(FUZZERS:%=fuzz-%): fuzz-%: fuzzers
	export FUZZ_SCRATCH=$$(mktemp -d); trap 'rm -r "$$FUZZ_SCRATCH"' EXIT; \
	ASAN_OPTIONS=quarantine_size_mb=16:allocator_release_to_os_interval_ms=-1 \
	$(FUZZ)/fuzzer/$* -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=120 -detect_leaks=0 \
		-print_funcs=0 -print_final_stats=1 -artifact_prefix=$(abspath $(FUZZ))/$*- $(FUZZ)/corpus/$*

$(BUILD)/fuzzer/%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/obj/tests/fuzz/harness.o $(BUILD)/libwander.a
	$(LINK) -fsanitize=fuzzer
