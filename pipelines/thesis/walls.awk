# Grid World's walls as gnuplot arrows: one wherever no move leads to the neighbouring cell.

function wall(x1, y1, x2, y2) {
    printf "set arrow from %d,%d to %d,%d nohead front linewidth 3 linecolor rgb ink\n", x1, y1, x2, y2
}

BEGIN {
    while (read_row("model.csv", row))
        leads[row["state"], row["next_state"]]
    for (along = 0; along < 5; along++)
        for (across = 0; across <= 5; across++) {
            if (!((5 * along + across, 5 * along + across + 1) in leads))
                wall(across, along, across, along + 1)
            if (!((5 * across + along - 4, 5 * across + along + 1) in leads))
                wall(along, across, along + 1, across)
        }
}
