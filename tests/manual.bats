#!/usr/bin/env bats
# The manual against the tools.

load common

@test "every example in the README and the man pages runs as shown" {
    for page in "$ROOT/README.md" "$ROOT"/man/*.[1-9]; do
        mkdir "$(basename "$page")"
        awk -f "$BATS_TEST_DIRNAME/examples.awk" "$page" >examples.sh
        [[ $page != *.1 || -s examples.sh ]] || fail "$page has no example"
        # A command that is cut off by head has not failed.
        (cd "$(basename "$page")" && bash -eu ../examples.sh </dev/null) || fail "in $page"
    done
}

@test "a tool's --help and its page list the same options" {
    for source in "$ROOT"/tools/*.c; do
        tool=$(basename "$source" .c)
        "$tool" --help | sed -nE 's/^  (-., |    )--([a-z-]+).*/\2/p' | sort >in-help
        # Examples and references may name the options of other tools.
        sed '/^\.Sh EXAMPLES/,$d' "$ROOT/man/$tool.1" | grep -oE 'Fl -[a-z-]+' | cut -c5- | sort -u >on-page
        diff in-help on-page || fail "$tool: < is only in --help, > only on the page"
    done
}

@test "every built-in world, strategy and regressor is in the manual" {
    for tool in world explore fitq lowdisc; do
        "$tool" --help | sed -n '/^Each /,$p' | sed -nE 's/^  ([a-z0-9-]+).*/\1/p'
    done | sort -u >names
    assert [ -s names ]
    while read -r name; do
        grep -qE "(Cm|Li|Ic|Ss) \"?$name\b" "$ROOT"/man/* || fail "$name is not in the manual"
    done <names
}
