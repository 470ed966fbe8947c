# For each state, the mean step of first arrival under LDAS, less that under RAS.
BEGIN {
    while (read_row("visits.summary.csv", row))
        first[row["strategy"], row["state"]] = row["mean"]
    print "state,ours,printed"
    while (read_row(".source/thesis/printed/heat.csv", row)) {
        state = row["state"]
        print state "," first["ldas", state] - first["ras", state] "," row["difference"]
    }
}
