# One experiment's table, with the thesis's value beside each of ours.

# Within three standard errors of the difference.
function agrees(a, b, error_a, error_b) {
    return abs(a - b) <= 3 * sqrt(error_a ^ 2 + error_b ^ 2)
}

# These times are nearly exponential, so a standard deviation's error is sqrt(2) times the mean's.
function verdict(name, ours) {
    if (!((name, "mean") in printed))
        return "ours only"
    if (!agrees(ours["mean"], printed[name, "mean"], ours["se"], printed[name, "se"]))
        return "mean differs"
    if (!agrees(ours["sd"], printed[name, "sd"], sqrt(2) * ours["se"], sqrt(2) * printed[name, "se"]))
        return "spread differs"
    return "agrees"
}

BEGIN {
    experiment = ARGV[1]
    sub(/\.refit$/, "", experiment)
    split("mean variance sd se", columns)
    while (read_row(".source/thesis/printed/tables.csv", row))
        for (i = 1; i <= 4 && row["experiment"] == experiment; i++)
            printed[row["strategy"], columns[i]] = row[columns[i]]

    print "strategy,mean,printed,variance,printed,sd,printed,se,printed,verdict"
    while (read_row(ARGV[1] ".summary.csv", row)) {
        name = row["strategy"]
        line = quoted(name)
        for (i = 1; i <= 4; i++) {
            line = line "," quoted(fixed(row[columns[i]], 1)) ","
            if ((name, "mean") in printed)
                line = line quoted(fixed(printed[name, columns[i]], 1))
        }
        print line "," verdict(name, row)
    }
}
