#!/usr/bin/env bats
# stats against closed forms. tests/peers/stats.bats compares it with R and datamash.
# shellcheck disable=SC2016 # the programs in single quotes are awk's

load common

@test "a large mean does not spoil a small variance" {
    run -0 stats <(rows x 1000000001 1000000002 1000000003)
    assert_line --index 0 column,n,missing,censored,mean,variance,sd,se,min,max
    assert_line --index 1 x,3,0,0,1000000002,1,1,0.5773502691896257,1000000001,1000000003
}

@test "cancelling values give the right mean, and the same text on any number of threads" {
    awk 'BEGIN { print "i,x"; for (i = 0; i < 100000; i++) print i ",1e16\n" i ",1\n" i ",-1e16" }' >x.csv
    run -0 stats x.csv -c x --threads 1 --quantiles 0.5
    assert_equal "$(field mean)" 0.3333333333333333
    for threads in 2 7; do
        assert_equal "$(stats x.csv -c x --threads $threads --quantiles 0.5)" "$output"
    done
}

@test "quantiles are type 7" {
    run -0 stats <(rows x 10 2 1 3) --quantiles 0,0.25,50%,3/4,1
    assert_line --index 0 --regexp ',q0,q0.25,q0.5,q0.75,q1$'
    assert_line --index 1 --regexp ',1,1.75,2.5,4.75,10$'
}

@test "quantiles are exact whether or not values repeat" {
    awk 'BEGIN { print "few,all"; for (i = 0; i <= 100000; i++) { x = i * 7919 % 100001; print int(x / 100) "," x } }' >x.csv
    run -0 stats x.csv --quantiles 0.123,0.999995
    assert_equal "$(field q0.123 1) $(field q0.123 2)" "123 12300"
    assert_close "$(field q0.999995 1)" 999.5
    assert_close "$(field q0.999995 2)" 99999.5
}

@test "groups come in order of first appearance, by their text" {
    run -0 stats <(rows a,b,x 2,u,1 02,u,2 '"p,q",u,3' 2,v,4 2,u,5) --by a,b
    assert_line --index 1 --regexp '^2,u,x,2,0,0,3,8,'
    assert_line --index 2 '02,u,x,1,0,0,2,,,,2,2'
    assert_line --index 3 --regexp '^"p,q",u,x,1,'
    assert_line --index 4 --regexp '^2,v,x,1,0,0,4,'
}

@test "many groups each get their own rows" {
    awk 'BEGIN { print "g,x"; for (k = -1; k <= 1; k++) for (g = 0; g < 50000; g++) print "group number " g "," g + k }' |
        stats --by g >groups.csv
    run -0 awk -F, 'NR > 1 && $1 == "group number " $6 && $6 == NR - 2 && $7 == 1 { n++ } END { print n }' groups.csv
    assert_output 50000
}

@test "so do many groups of two columns" {
    awk 'BEGIN { print "a,b,x"; for (k = 0; k < 2; k++) for (g = 0; g < 18000; g++) print g % 3 "," int(g / 3) "," g }' |
        stats --by a,b >groups.csv
    run -0 awk -F, 'NR > 1 && $7 == $1 + 3 * $2 && $7 == NR - 2 && $4 == 2 { n++ } END { print n }' groups.csv
    assert_output 18000
}

@test "missing values are counted, and text and unnamed columns are passed over" {
    run -0 stats <(rows ,name,x,none 1,a,1, 2,b,NA, 3,c,, 4,d,3,)
    assert_equal "${#lines[@]}" 2
    assert_line --index 1 --regexp '^x,2,2,0,2,2,'
}

@test "a column that mixes numbers and text is refused, wherever they stand" {
    refuses 1 ":3: column 'x'" stats <(rows x 1 one)
    refuses 1 ":202: column 'x'" stats <(rows i,x && seq -f %g,a 200 && rows 0,5)
    refuses 1 ":203: column 'x'" stats <(rows i,x && seq -f %g, 200 && rows 0,5 0,a)
    run -0 stats <(rows i,x,y && seq -f %g,, 200 && rows 0,5,a)
    assert_line --index 2 'x,1,200,0,5,,,,5,5'
    assert_equal "${#lines[@]}" 3
}

@test "flags that are named count as 0 and 1" {
    run -0 stats <(rows 'done' TRUE false false False) -c 'done'
    assert_equal "$(field mean)" 0.25
}

@test "infinite values give an infinite mean, and keep their place in quantiles" {
    run -0 stats <(rows x inf 1 2) --quantiles 0.5,0.75
    assert_line --index 1 x,3,0,0,inf,,,,1,inf,2,inf
    refuses 1 "too large" stats <(rows x 1.7e308 -1.7e308)
}

@test "counts give what the repeated rows do" {
    for kind in '--quantiles=0.3,0.9' --emit=histogram --emit=survival; do
        run -0 stats <(rows x,count 1,3 5,1 99,0 2,2) --weight count "$kind"
        assert_output "$(rows x 1 1 1 5 2 2 | stats "$kind")"
    done
}

@test "a probability column is a distribution, with its own variance" {
    run -0 stats <(rows x,probability && seq -f %g,0.1 10) --quantiles 0.3,0.8,0.81
    assert_line --index 1 --regexp '^x,10,0,0,5.5,8.25,[0-9.]+,,1,10,3,8,9$'
}

@test "a level that a distribution reaches exactly is not missed by rounding" {
    run -0 stats <(rows x,probability 1,0.7 2,0.1 3,0.2) --quantiles 0.8
    assert_equal "$(field q0.8)" 2
}

@test "relative weights do not depend on their scale" {
    run -0 stats <(rows x,w 1,0.5 2,0.5 6,0.5) --weight w
    assert_line --index 1 "$(rows x 1 2 6 | stats | tail -1)"
}

@test "other probability and count columns are refused until the user decides" {
    rows x,probability 1,0.5 2,0.25 >p.csv
    refuses 1 "sums to 0.75" stats p.csv
    refuses 1 "--weight none" stats <(rows x,count 1,2)
    run -0 stats p.csv --weight probability
    assert_close "$(field mean)" 1.33333333333
    run -0 stats p.csv --weight none
    assert_equal "$(field mean 1) $(field mean 2)" "1.5 0.375"
    run -0 stats p.csv -c probability
    assert_equal "$(field mean)" 0.375
}

@test "trials that were cut off leave no mean, and quantiles from the survival curve" {
    rows steps,return,reached 3,1,1 5,1,0 8,1,1 9,5,0 >trials.csv
    run -0 stats trials.csv --quantiles 0.25,0.5,0.9 --quiet
    assert_line --index 1 steps,4,0,2,,,,,3,9,3,8,
    assert_equal "$(field mean 2)" 2
    run -0 stats trials.csv -c steps --event none
    assert_equal "$(field mean)" 6.25
    run -0 stats <(rows steps,reached 3, 5,)
    assert_equal "$(field censored) $(field mean)" "0 4"
    run -0 stats trials.csv -c steps --emit histogram --bins 1
    assert_output "$(rows column,low,high,count steps,3,8,2 steps,,,2)"
}

@test "a row without its event is missing" {
    run -0 stats <(rows days,died 2,1 100,NA 4,1) --event died
    assert_line --index 1 --regexp '^days,2,1,0,3,'
}

@test "the Kaplan-Meier curve of Freireich's 6-MP patients" {
    { rows weeks,relapse && printf '%s,1\n' 6 6 6 7 10 13 16 22 23 &&
        printf '%s,0\n' 6 9 10 11 17 19 20 25 32 32 34 35; } >mp.csv
    run -0 stats mp.csv --event relapse --emit survival
    assert_line --index 1 --regexp '^6,21,3,0.857142857142857'
    assert_equal "$(field time 12) $(field at_risk 12)" "23 6"
    assert_close "$(field survival 12)" 0.448179271709
    assert_within "$(field low 12)" 0.249 0.0005
    assert_within "$(field high 12)" 0.807 0.0005
}

@test "long survival curves are in order, for few groups or many" {
    for groups in 1 20; do
        times=$((20000 / groups))
        awk -v groups=$groups -v times=$times 'BEGIN { print "g,steps"
            for (i = 0; i < times + 40; i++) for (g = 0; g < groups; g++) print g "," (i < times ? i * 7919 % times : 0) }' |
            stats --by g --emit survival >curves.csv
        run -0 awk -F, -v times=$times \
            'NR > 1 && $1 * times + $2 == NR - 2 && $3 - $4 == times - $2 - 1 && $4 == ($2 ? 1 : 41) { n++ } END { print n }' curves.csv
        assert_output 20000
    done
}

@test "a baseline gives Welch's interval for Student's sleep data" {
    { rows group,extra && printf 'a:x=1,y=2;%s\n' 0.7 -1.6 -0.2 -1.2 -0.1 3.4 3.7 0.8 0 2 &&
        printf 'b;%s\n' 1.9 0.8 1.1 0.1 -0.1 4.4 5.5 1.6 4.6 3.4; } | sed -E 's/(.*);/"\1",/' >sleep.csv
    output=$(stats sleep.csv --by group --baseline a:x=1,y=2 | sed 2d)
    assert_close "$(field difference)" 1.58
    assert_close "$(field difference_low)" -0.2054832 1e-6
    assert_close "$(field difference_high)" 3.3654832 1e-6
    assert_equal "$(field ratio_low) $(field ratio_high)" "-inf inf"
    refuses 1 "nearest: 'b'" stats sleep.csv --by group --baseline bb
}

@test "a ratio to a baseline without noise has the mean's own interval" {
    run -0 stats <(rows g,x a,2 a,2 b,9 b,11) --by g --baseline a
    assert_line --index 1 --regexp ',1,,,0,,$'
    assert_close "$(field ratio_high 2)" 11.3531023681 # (10 + tan(0.475 pi)) / 2
}

@test "a partial baseline compares groups that share their other labels" {
    run -0 stats <(rows s,size,x ras,1,2 ras,2,10 ldas,1,1 ldas,2,1 ldas,3,1) --by s,size --baseline ras
    assert_equal "$(field ratio 3) $(field ratio 4) $(field ratio 5)" "0.5 0.1 "
}

@test "histograms share their bins, and lose no row" {
    run -0 stats <(rows g,x a,0 a,1 a,2 b,4 b,inf) --by g --emit histogram --bins 2
    assert_output "$(rows g,column,low,high,count a,x,0,2,2 a,x,2,4,1 b,x,0,2,0 b,x,2,4,1 b,x,inf,inf,1)"
    run -0 stats <(rows x 0.1 0.2 0.3 0.3) --emit histogram
    assert_line --index -1 --regexp '^x,0.3,0.35,2$'
}

@test "a terminal gets bars" {
    rows x 1 1 2 >x.csv
    run -0 script -qec 'stats x.csv --emit histogram' /dev/null
    assert_line --index 1 --regexp ' 2  #{40}[^#]*$'
    assert_line --index 2 --regexp ' 1  #{20}[^#]*$'
}

@test "mistakes in options are named" {
    rows steps,y 1,2 >x.csv
    refuses 2 "from 0 to 1" stats x.csv --quantiles 50
    refuses 2 "needs --by" stats x.csv --baseline a
    refuses 2 "one column" stats x.csv -c steps,y --emit survival
    refuses 1 "'steps'" stats x.csv -c stesp
}
