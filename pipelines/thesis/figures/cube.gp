# The order in which `hypercube` takes a cube's vertices.
eval size(440, 400)
set size ratio -1
set xrange [-0.25:1.7]; set yrange [-0.25:1.6]
unset border; unset tics; unset grid; unset key
bit(vertex, k) = (vertex >> k) & 1
x(vertex) = bit(vertex, 0) + 0.45 * bit(vertex, 2)
y(vertex) = bit(vertex, 1) + 0.35 * bit(vertex, 2)
do for [a = 0:7] {
    do for [k = 0:2] {
        b = a | 1 << k
        if (b != a) { set arrow from x(a), y(a) to x(b), y(b) nohead back linecolor rgb ink }
    }
}

v(_) = int(4 * column("x1") + 2 * column("x2") + column("x3"))
plot "cube.csv" using (x(v(0))):(y(v(0))):(0.14):(column("index") <= 4 ? 0xf5cdb0 : 0xbfdcec) \
        with circles fillstyle solid noborder linecolor rgb variable, \
    "" using (x(v(0))):(y(v(0))):(strcol("index")) with labels offset 0, 0.4 font ",17", \
    "" using (x(v(0))):(y(v(0))):(strcol("x1") . strcol("x2") . strcol("x3")) with labels offset 0, -0.6
