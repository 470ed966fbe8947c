# The look of every figure. A script begins with `eval size(WIDTH, HEIGHT)`.
# Text is never "enhanced", so a label such as a_b^c stays as it is.
size(width, height) = sprintf( \
    'set terminal svg size %d,%d fixed noenhanced font "sans-serif,13"', width, height)
set encoding utf8
set datafile separator comma
set datafile columnheaders

# Okabe and Ito's colours, which colour-blind readers can tell apart.
colours = "#d55e00 #0072b2 #009e73 #cc79a7 #e69f00 #56b4e9 #7f7f7f"
colour(k) = word(colours, (k - 1) % words(colours) + 1)
do for [k = 1:words(colours)] { set linetype k linecolor rgb colour(k) linewidth 2 }
set linetype cycle words(colours)
ink = "#444444"

set border 3 linecolor rgb ink
set tics nomirror out scale 0.6 textcolor rgb ink
set grid ytics linetype 1 linecolor rgb "#e6e6e6" linewidth 1
set key Left reverse samplen 2 spacing 1.2
