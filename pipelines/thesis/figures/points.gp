# Halton's points.
eval size(440, 400)
set size ratio -1
set border 15
unset grid; unset key
set style line 1 pointtype 7 pointsize 0.4 linecolor rgb colour(2)

if (figure eq "3.1") {
    unset border; unset tics
    plot "polar.csv" using (column("x2") * cos(2 * pi * column("x1"))):(column("x2") * sin(2 * pi * column("x1"))) \
        with points linestyle 1 pointsize 0.25
}
if (figure eq "3.2") { plot [0:1] [0:1] "halton.csv" using "x1":"x2" with points linestyle 1 }
if (figure eq "3.5") {
    move(name) = column("index") <= 100 ? 2 * column(name) - 1 : NaN
    set label at 0, 0 "" point pointtype 7 pointsize 1.2 linecolor rgb colour(1) front
    plot [-1:1] [-1:1] "halton.csv" using (0):(0):(move("x1")):(move("x2")) \
            with vectors nohead linewidth 1 linecolor rgb "#d5e4ee", \
        "" using (move("x1")):(move("x2")) with points linestyle 1
}
