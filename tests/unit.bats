#!/usr/bin/env bats
# The C programs in unit/ test what the command line cannot reach.

load common

@test "every unit program passes" {
    for source in "$BATS_TEST_DIRNAME"/unit/*.c; do
        "$WANDER_BUILD/unit/$(basename "$source" .c)"
    done
}
