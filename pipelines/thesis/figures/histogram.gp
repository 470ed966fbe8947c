# The k-th of `figures` is the histogram behind the k-th printed row.
eval size(440, 280)
k = sum [i = 1:words(figures)] i * (word(figures, i) eq figure)
stats ".source/thesis/printed/tables.csv" using (column(0) != k - 1 ? 0 : \
    (experiment = strcol("experiment"), strategy = strcol("strategy"), printed = column("mean"))) nooutput
ours(y) = strcol("strategy") eq strategy ? y : NaN
stats experiment . ".summary.csv" using (ours((trials = column("n"), column("mean")))) nooutput
mean = STATS_max

set title strategy offset 0, -0.7
set xlabel "steps"
set ylabel "% of trials per 100 steps"
set xrange [0:5000]; set yrange [0:25]
set xtics 1000
set key top right
set style fill solid 0.45 noborder
set arrow from mean, graph 0 to mean, graph 1 nohead front linewidth 1.5 linecolor rgb ink
set arrow from printed, graph 0 to printed, graph 1 nohead front linewidth 1.5 linecolor rgb colour(3)
width(_) = column("high") - column("low")

# Only RAS on the grid has an exact law.
has_law = strategy eq "ras" && experiment[1:5] ne "plane"
law = (has_law ? experiment : "goal") . ".law.csv"

plot experiment . ".histogram.csv" \
        using (column("low") + width(0) / 2):(ours(1e4 * column("count") / trials / width(0))):(width(0)) \
        with boxes linetype strategy eq "ras" ? 1 : 2 notitle, \
    keyentry with lines linewidth 1.5 linecolor rgb ink title sprintf("mean %.0f", mean), \
    keyentry with lines linewidth 1.5 linecolor rgb colour(3) title sprintf("printed %.0f", printed), \
    for [i = 1:has_law] law every 10 using "steps":(1e4 * column("probability")) \
        with lines linetype 1 title "exact law"
