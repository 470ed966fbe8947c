# The world of Theorem 2.1.
eval size(440, 300)
unset border; unset tics; unset grid
set size ratio -1
set xrange [-1.7:3.6]; set yrange [-1.4:1.8]
do for [state = 1:2] {
    set object circle at 3 * state - 3, 0 size 0.5 front fillstyle solid 0.15 fillcolor rgb colour(2)
    set label sprintf("%d", state) at 3 * state - 3, 0 center front font ",18"
}
set arrow from 0.05, 0.6 to 0.05, 0.5 filled size screen 0.025, 20 fixed linecolor rgb ink
set arrow from 0.5, 0 to 2.5, 0 filled size screen 0.025, 20 linecolor rgb ink
set label "p(a)" at 1.5, 0.25 center
set label "1 − p(a)" at -0.45, 1.35 center
plot sample [t = 0:4.55] "+" using (-0.45 + 0.5 * cos(t)):(0.6 + 0.5 * sin(t)) \
    with lines linewidth 1 linecolor rgb ink notitle
