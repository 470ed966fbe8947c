#!/usr/bin/env bats
load common

@test "halton gives the thesis's points" {
    run lowdisc halton:bases=2+3 -n 9
    assert_line -n 0 index,x1,x2
    assert_line -n 1 1,0.5,0.3333333333333333
    assert_line -n 5 5,0.625,0.7777777777777778
    assert_line -n 9 9,0.5625,0.037037037037037035
}

@test "halton takes coprime bases that are not prime, and defaults to primes" {
    run lowdisc halton:bases=4+25 -n 1
    assert_line -n 1 1,0.25,0.04
    diff <(lowdisc halton:dim=4 -n 50) <(lowdisc halton:bases=2+3+5+7 -n 50)
}

@test "bad sequences are refused" {
    refuses 2 'share the factor 3' lowdisc halton:bases=6+5+9 -n 1
    refuses 2 'whole number' lowdisc halton:bases=2.5 -n 1
    refuses 2 'found 2 bases' lowdisc halton:bases=2+3,dim=3 -n 1
    refuses 2 63 lowdisc hypercube:dim=64 -n 1
    refuses 2 'how many points' lowdisc sobol
    refuses 2 'at most 10000000 points' lowdisc sobol -n 1e9 --emit discrepancy
}

# Prints how many of the first 16 steps between points differ from one another.
distinct_steps() {
    lowdisc "$1" -n 16 |
        awk -F, 'NR > 2 { printf "%.6f %.6f\n", $(NF - 1) - x, $NF - y } { x = $(NF - 1); y = $NF }' |
        sort -u | wc -l
}

@test "large bases put early points on a line, unless scrambled" {
    assert_equal "$(distinct_steps halton:bases=17+19)" 1
    assert_equal "$(distinct_steps halton:bases=17+19,scramble)" 15
    assert_equal "$(distinct_steps sobol:dim=8)" 15
}

@test "hypercube gives the thesis's order" {
    order=$(lowdisc hypercube:dim=3 | awk -F, 'NR > 1 { printf "%d ", 4 * $2 + 2 * $3 + $4 }')
    assert_equal "$order" '0 3 5 6 1 2 4 7 '
    run lowdisc hypercube:dim=63 -n 3
    assert_line -n 3 "3$(printf ',0%.0s' {1..60}),1,0,1"
}

@test "shuffle gives every vertex once" {
    assert_equal "$(lowdisc shuffle:dim=11 | cut -d, -f2- | sort -u | wc -l)" 2049
}

@test "the seed alone decides a scrambling" {
    lowdisc sobol:dim=3 -n 30000 --threads 1 >one
    lowdisc sobol:dim=3 -n 30000 --threads 3 | cmp - one
    run ! cmp -s one <(lowdisc sobol:dim=3 -n 30000 --seed 2)
}

@test "discrepancies have their closed forms" {
    run lowdisc halton:bases=2 -n 1023 --emit discrepancy
    assert_close "$(field discrepancy)" 0.0009765625
    # One point at (1/2, 1/3, 1/5) fills a box of volume 1/30.
    run lowdisc halton:dim=3 -n 1 --emit discrepancy
    assert_close "$(field discrepancy)" 0.9666666666666667
}

@test "halton's bound is Atanassov's, and holds" {
    run lowdisc halton:bases=2+3 -n 1000 --emit discrepancy
    expected=$(awk 'BEGIN { a = log(1000) / log(2); b = log(1000) / log(3)
        printf "%.15g", ((a + 2) * (b + 2) / 2 + 2 + 3 * (a + 1)) / 1000 }')
    assert_close "$(field bound)" "$expected"
    assert_within "$(field discrepancy)" 0 "$expected"
}
