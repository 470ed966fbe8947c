# Figure 2.10, ours and as printed, on one scale. walls.gp has drawn the walls.
eval size(900, 420)
set size ratio -1
set xrange [0:5]; set yrange [0:5]; set cbrange [-300:0]
set palette defined (0 "#56a0d3", 1 "#ffffff")
unset border; unset tics; unset grid; unset key; unset colorbox
x(_) = (int(column("state")) - 1) % 5 + 0.5
y(_) = (int(column("state")) - 1) / 5 + 0.5

set multiplot layout 1, 2
do for [source in "ours printed"] {
    set title source
    plot "heat.csv" using (x(0)):(y(0)):(0.5):(0.5):(column(source)) \
            with boxxyerror fillstyle solid noborder fillcolor palette, \
        "" using (x(0)):(y(0)):(sprintf("%.0f", column(source))) with labels
}
unset multiplot
