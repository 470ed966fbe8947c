#!/usr/bin/env bats
# Installs from the tarball and from a clone, removes the source, and uses what is left.
load ../common

as_typed() {
    env -u MAKEFLAGS -u MAKELEVEL -u BUILD make -s -j "$(nproc)" "$@"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    tarball=$(as_typed -C "$ROOT" dist)
    mv "$ROOT/$tarball" .
    tar -xf "$tarball"
    mv "${tarball%.tar.gz}" source
    as_typed -C source install PREFIX="$PWD/from tarball"
    as_typed -C source install PREFIX=/usr DESTDIR="$PWD/stage" PROGRAM_PREFIX=w-
    mv source moved
    mv stage/usr prefixed
}

# The tools of this checkout must not stand in for the installed ones.
use() {
    PATH=$1/bin:/usr/bin:/bin
}

# main_job [PROGRAM_PREFIX]
main_job() {
    "${1-}explore" gridworld --steps 50000 -o log.csv.gz
    "${1-}fitq" log.csv.gz -o policy.csv
    run "${1-}hitting" gridworld --target 3 --policy policy.csv --emit summary
    assert_close "$(field mean)" 13.345 0.02
    wander learn LOG=log.csv.gz
    cmp policy.csv out/learn/policy.csv
    wander compare WORLD=log.csv.gz TRIALS=2 STEPS=20
    assert [ -s out/compare/report.html ]
}

# complete_line PREFIX WORD...: what Tab offers for the last word.
complete_line() {
    # shellcheck disable=SC2016
    bash -c 'source "$1/share/bash-completion/completions/$2"
        COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2))
        read -r _ _ _ _ function _ < <(complete -p "$2")
        "$function" "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}"' - "$@"
}

@test "installed from the tarball, the main job runs and writes nothing beside the pipelines" {
    use "$BATS_FILE_TMPDIR/from tarball"
    touch mark
    main_job
    wander thesis TRIALS=5 SURVEY_TRIALS=2
    assert [ -s out/thesis/report.html ]
    assert_equal "$(find "$BATS_FILE_TMPDIR/from tarball" -newer mark)" ''
    run ! grep -rlF "$BATS_FILE_TMPDIR" "$BATS_FILE_TMPDIR/from tarball/share"
}

@test "installed from a clone of a git URL, the main job runs" {
    [[ -e $ROOT/.git ]] || skip "this source is not a repository"
    git clone -q --depth 1 "file://$ROOT" clone
    as_typed -C clone install PREFIX="$PWD/prefix"
    assert_equal "$(git -C clone status --porcelain)" ''
    rm -rf clone
    use "$PWD/prefix"
    main_job
}

@test "staged with a program prefix and then moved, the tools, pipelines and pages follow" {
    use "$BATS_FILE_TMPDIR/prefixed"
    main_job w-
    cd "$BATS_FILE_TMPDIR/prefixed"
    assert_equal "$(echo bin/*e3 share/man/man1/*e3.1)" 'bin/w-e3 share/man/man1/w-e3.1'
    grep -q '^\.Xr w-e3 1' share/man/man1/w-explore.1
    assert_equal "$(find share/man -type f | wc -l)" "$(find ../moved/man -type f | wc -l)"
}

@test "uninstall removes every file of ours and no other" {
    mkdir -p prefix/bin
    echo editor >prefix/bin/e3
    refuses 2 'PROGRAM_PREFIX' as_typed -C "$BATS_FILE_TMPDIR/moved" install PREFIX="$PWD/prefix"
    assert_equal "$(find prefix ! -type d)" prefix/bin/e3
    as_typed -C "$BATS_FILE_TMPDIR/moved" install PREFIX=/prefix DESTDIR="$PWD" PROGRAM_PREFIX=a-
    as_typed -C "$BATS_FILE_TMPDIR/moved" install PREFIX=/prefix DESTDIR="$PWD" PROGRAM_PREFIX=b-
    assert_equal "$(echo prefix/bin/*e3)" 'prefix/bin/b-e3 prefix/bin/e3'
    as_typed -C "$BATS_FILE_TMPDIR/moved" uninstall PREFIX=/prefix DESTDIR="$PWD"
    assert_equal "$(find prefix ! -type d)" prefix/bin/e3
    assert_equal "$(cat prefix/bin/e3)" editor
    assert [ ! -e prefix/share/wander ]
}

@test "the tarball's own source makes the same tarball" {
    tarball=$(as_typed -C "$BATS_FILE_TMPDIR/moved" dist)
    cmp "$BATS_FILE_TMPDIR/$tarball" "$BATS_FILE_TMPDIR/moved/$tarball"
}

@test "completion offers what --help lists" {
    prefix=$BATS_FILE_TMPDIR/prefixed
    use "$prefix"
    touch river.csv
    assert_equal "$(complete_line "$prefix" w-explore --cov)" '--cover --cover-pairs'
    assert_equal "$(complete_line "$prefix" w-explore --emit tr)" 'transitions trials'
    assert_equal "$(complete_line "$prefix" w-explore --strategy fr)" frontier
    assert_equal "$(complete_line "$prefix" w-explore --cover riv)" 'riverswim river.csv'
    assert_equal "$(complete_line "$prefix" w-fitq -o riv)" river.csv
    assert_equal "$(complete_line "$prefix" w-fitq --regressor k)" kernel
    assert_equal "$(complete_line "$prefix" w-lowdisc so)" sobol
    assert_equal "$(complete_line "$prefix" wander le)" learn
    assert_equal "$(complete_line "$prefix" wander compare WO)" WORLD=
}

@test "wander says how to use it" {
    use "$BATS_FILE_TMPDIR/prefixed"
    refuses 2 'usage: wander PIPELINE' wander bench
    run wander learn --help
    assert_line '  LOG='
    run wander --version
    assert_output --regexp '^wander [0-9.]+$'
}
