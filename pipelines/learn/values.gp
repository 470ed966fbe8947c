# Each policy's held-out value with its interval, and the value that its own fit claims.
eval size(900, 240)
stats "values.csv" using 0 nooutput
set yrange [STATS_records - 0.5:-0.5]
set offsets graph 0.03, graph 0.03, 0, 0
set xlabel "value from the start"
unset grid
set grid xtics linetype 1 linecolor rgb "#e6e6e6" linewidth 1
set key above
finite(x) = abs(x) < 1e300 ? x : NaN

# Gnuplot cannot scale an axis on which no value is finite.
stats [*:*] [*:*] "values.csv" using (finite(column("fitted")) == finite(column("fitted"))) nooutput
if (STATS_max == 0) { set xrange [-1:1] }
plot "values.csv" using (finite(column("estimate"))):0:(finite(column("low"))):(finite(column("high"))):ytic(1) \
        with xerrorbars linetype 2 pointtype 7 title "held out, with its 95% interval", \
    "" using (finite(column("fitted"))):0:ytic(1) with points linetype 1 pointtype 2 \
        title "on the rows that it was fitted to"
