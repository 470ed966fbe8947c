# Grid World from above. walls.gp has drawn the walls.
eval size(440, 400)
set size ratio -1
set xrange [0:5]; set yrange [0:5]
unset border; unset grid; unset key

if (figure eq "2.2") { unset tics }
if (figure eq "3.4") { set grid xtics ytics linecolor rgb "#999999" dashtype 2 }
if (figure eq "2.2" || figure eq "3.4") {
    do for [cell = 0:24] { set label sprintf("%d", cell + 1) at cell % 5 + 0.08, cell / 5 + 0.8 }
}
if (figure ne "C.1") {
    set label "●" at 2.5, 4.5 center front textcolor rgb colour(2) font ",22"
    set label "★" at 2.5, 0.5 center front textcolor rgb colour(1) font ",26"
}

if (figure eq "3.3") {
    plot "path.csv" using "next_state.x":"next_state.y" with points pointtype 7 pointsize 0.4 linetype 3
    exit
}
if (figure eq "C.1") {
    # The walk's step that went furthest beyond the top wall, and where it met that wall.
    beyond(_) = column("state.y") + column("action.y") - 5
    straight(_) = abs(column("state.x") + column("action.x") - column("next_state.x")) < 0.1
    stats [*:*] [*:*] "path.csv" using (straight(0) ? beyond(0) * abs(column("action.x")) : 0) nooutput
    row = STATS_index_max
    stats [*:*] [*:*] "path.csv" every ::row::row using (x0 = column("state.x"), y0 = column("state.y"), \
        dx = column("action.x"), dy = column("action.y"), \
        x1 = column("next_state.x"), y1 = column("next_state.y")) nooutput
    xw = x0 + dx * (5 - y0) / dy
    unset arrow
    set xrange [xw - 1:xw + 1]; set yrange [4.1:5.9]
    set arrow from xw - 1, 5 to xw + 1, 5 nohead linewidth 3 linecolor rgb ink
    set arrow from x0, y0 to xw, 5 nohead linetype 2
    set arrow from xw, 5 to x0 + dx, y0 + dy linetype 2 dashtype 2
    set arrow from xw, 5 to x1, y1 filled linetype 1
    set arrow from xw, 5 to xw, 4.5 linewidth 1 linecolor rgb ink
    set label "n" at xw, 4.42 center
    set label "v" at x0 + dx, y0 + dy offset 0, 0.6 center
    set label "v′" at x1, y1 offset 0, -0.8 center
}
plot 10
