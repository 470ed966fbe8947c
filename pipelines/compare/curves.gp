# A mean and its interval against steps, for each strategy. lines.gp has defined their names.
eval size(900, 440)
measure = figure eq "value" ? "value" : "pairs"
most = figure eq "value" ? optimum : pairs

set logscale x
set xlabel "steps collected"
set ylabel figure eq "value" ? "true value of the fitted policy" : "state-action pairs tried"
set format x "%.0s%c"
set autoscale xfix
set offsets 0, 0, graph 0.04, 0
set key above
set style fill transparent solid 0.15 noborder

of(k, part) = column("line") == k && strcol("measure") eq measure ? column(part) : NaN
capped(y) = y > most ? most : y
set datafile missing NaN
plot for [k = 1:|name|] "curves.csv" using "steps":(of(k, "low")):(capped(of(k, "high"))) \
        with filledcurves linetype k notitle, \
    for [k = 1:|name|] "curves.csv" using "steps":(of(k, "mean")) \
        with lines linetype k title name[k], \
    most linecolor rgb ink linewidth 1 title figure eq "value" ? "optimum" : "all pairs", \
    for [k = 1:(figure eq "value")] goal linecolor rgb ink linewidth 1 dashtype 2 \
        title sprintf("%g%% of it", percent)
