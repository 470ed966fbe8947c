# Exact laws of hitting times.
eval size(440, 300)
set xlabel "steps, k"
set key off

if (figure eq "two-states") {
    set ylabel "P(T > k)"
    set logscale y
    set key top right
    plot "two-ras.law.csv" using "steps":"survival" with linespoints pointtype 7 pointsize 0.6 title "RAS", \
        "two-ldas.law.csv" using "steps":"survival" with linespoints pointtype 7 pointsize 0.6 title "LDAS"
    exit
}

set xrange [0:4000]
set xtics 1000
set ylabel figure eq "2.3" ? "P(T = k)" : "P(T ≤ k)"
if (figure eq "2.3") { plot "goal.law.csv" every 5 using "steps":"probability" with lines }
set yrange [0:1.02]
if (figure eq "2.4") { plot "goal.law.csv" every 5 using "steps":"cumulative" with lines }
if (figure eq "2.5") {
    set datafile missing NaN
    plot for [start = 1:25] "starts.law.csv" using "steps":(column("from") == start ? column("cumulative") : NaN) \
        with lines linewidth 1 linecolor rgb colour(1)
}
