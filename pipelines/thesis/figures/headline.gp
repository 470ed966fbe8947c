# How soon each strategy has seen all of Grid World. There is no background, and the colours
# are mid-tones, so it reads on light and on dark pages.
set terminal svg size 720,320 fixed noenhanced font "sans-serif,15"
grey = "#7d8590"
tone(k) = word("#d9661f #2b8bd6 #16a077", k)
set border 3 linecolor rgb grey
set tics textcolor rgb grey
unset grid; unset key
set title "Trials that have seen all 25 cells of Grid World" textcolor rgb grey offset 0, -0.5
set xlabel "steps" textcolor rgb grey offset 0, 0.4
set xrange [0:3000]; set yrange [0:102]
set ytics 50 format "%g%%"
set rmargin 3

array caption[3] = ["at random (RAS): %.0f", "least-tried action (LDAS): %.0f", "frontier: %.0f steps on average"]
of(k, y) = strcol("strategy") eq word("ras ldas frontier", k) ? y : NaN
do for [k = 1:3] {
    stats [*:*] [*:*] "cover.summary.csv" using (of(k, column("mean"))) nooutput
    set label sprintf(caption[k], STATS_max) \
        at first 3000, 16 * k - 2 right textcolor rgb tone(k) font ",18"
    stats [*:*] [*:*] "cover.summary.csv" using (of(k, column("max"))) nooutput
    if (STATS_max < 3000) { set arrow from STATS_max / 1.04, 100 to 3000, 100 nohead linewidth 3 linecolor rgb tone(k) }
}

# A point at each step would make the file large.
set datafile missing NaN
spaced(y) = column("time") > 1.04 * last || column("time") < last ? (last = column("time"), y) : NaN
last = 0
plot for [k = 1:3] "cover.survival.csv" using "time":(of(k, spaced(100 - 100 * column("survival")))) \
    with lines linewidth 3 linecolor rgb tone(k)
