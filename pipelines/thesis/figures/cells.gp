# Cover time against the size of the partition.
eval size(900, 380)
set logscale xy
set xlabel "cells along each side"
set ylabel "median steps to cover"
set xrange [1.8:110]; set yrange [400:20000]
set xtics (2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100)
set ytics (500, 1000, 2000, 5000, 10000, 20000)
set key above

of(name) = strcol("name") eq name ? column("median") : NaN
stats [*:*] [*:*] "cells.keys.csv" using (of("ras")) nooutput
plot STATS_max linetype 1 title "RAS", \
    "cells.keys.csv" using "first":(of("halton")) with linespoints linetype 4 pointtype 7 pointsize 0.6 \
        title "Halton 2, 3", \
    "" using "first":(of("ldas")) with linespoints linetype 2 pointtype 7 pointsize 0.6 \
        title "ldas, randomised in each cell"
