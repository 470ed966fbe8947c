# Mean cover time for each ordered pair of `primes`: white at RAS's, blue below it, orange above.
eval size(440, 420)
stats "plane-cover.summary.csv" using (strcol("strategy") eq "ras" ? column("mean") : NaN) nooutput
ras = STATS_max
count = words(primes)
place(name) = sum [k = 1:count] k * (word(primes, k) eq strcol(name))
steps(_) = column("scrambled") == (figure eq "scrambled") ? column("mean") : NaN

set xrange [0.5:count + 0.5]; set yrange [0.5:count + 0.5]; set cbrange [-1:1]
set palette defined (0 "#56a0d3", 1 "#ffffff", 2 "#ec8a45")
unset border; unset grid; unset key; unset colorbox
set tics scale 0
set xtics (); set ytics ()
set for [k = 1:count] xtics add (word(primes, k) k)
set for [k = 1:count] ytics add (word(primes, k) k)
set xlabel "base for x"
set ylabel "base for y"
set rmargin 1

plot "primes.keys.csv" using (place("first") + 0 * steps(0)):(place("second")):(0.5):(0.5):(log(steps(0) / ras) / log(2)) \
        with boxxyerror fillstyle solid noborder fillcolor palette, \
    "" using (place("first") + 0 * steps(0)):(place("second")):(sprintf("%.0f", steps(0))) with labels font ",11"
