# How the log's rows are spread over pairs, and over its busiest states.
set style fill solid 0.8 noborder

if (figure eq "evidence") {
    eval size(900, 260)
    set xlabel "rows of a state-action pair, at least"
    set ylabel "pairs"
    set yrange [0:*]
    set autoscale xfix
    set offsets 0.1, 0.1, 0, 0
    set boxwidth 0.9
    plot "evidence.csv" using 0:"pairs":xtic(1) with boxes linetype 2 notitle
    exit
}

eval size(900, 380)
stats "bars.csv" using "rows" nooutput
set yrange [STATS_records - 0.4:-0.6]; set xrange [0:*]
set lmargin 26
set xlabel "rows"
unset grid
set key above
bar(y) = column(0) + y
plot "bars.csv" using (0):0:(0):(column("rows")):(bar(-0.4)):(bar(0.4)):ytic(1) \
        with boxxyerror linecolor rgb "#cccccc" title "other actions", \
    "" using (0):0:(0):(column("seen")):(bar(-0.4)):(bar(0.4)) \
        with boxxyerror linetype 2 title "the chosen action"
