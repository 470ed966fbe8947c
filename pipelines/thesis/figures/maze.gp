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
set label "●" at 2.5, 4.5 center front textcolor rgb colour(2) font ",22"
set label "★" at 2.5, 0.5 center front textcolor rgb colour(1) font ",26"

if (figure eq "3.3") {
    plot "path.csv" using "next_state.x":"next_state.y" with points pointtype 7 pointsize 0.4 linetype 3
    exit
}
plot 10
