# A move v that meets a wall with normal n at the origin, and goes on as v - 2 (v . n) n.
eval size(440, 400)
set size ratio -1
set xrange [-1.2:1.2]; set yrange [-0.9:1.1]
unset border; unset tics; unset grid; unset key

# Points are complex numbers.
v = {1, -0.7}
n = {0, 1}
reflected = v - 2 * (real(v) * real(n) + imag(v) * imag(n)) * n
set arrow from -real(v), -imag(v) to 0, 0 filled linetype 2
set arrow from 0, 0 to real(v), imag(v) filled linewidth 1 linecolor rgb "#bbbbbb"
set arrow from 0, 0 to real(reflected), imag(reflected) filled linetype 1
set arrow from 0, 0 to 0.7 * real(n), 0.7 * imag(n) filled linecolor rgb ink
set label "v" at -0.65, 0.6 font ",17"
set label "v′" at 0.6, 0.6 font ",17"
set label "n" at 0, 0.8 center font ",17"
plot 0 linewidth 3 linecolor rgb ink
