# How much evidence a log has in each state. Writes its tables as .part files.

# A pair with 1, 2-3, 4-7, ... rows is in bin 0, 1, 2, ...
function count_evidence(seen,    bin) {
    for (bin = 0; seen >= 2 ^ (bin + 1); bin++)
        ;
    pairs[bin]++
    last_bin = bin > last_bin ? bin : last_bin
}

function read_pairs(    row, has_actions, file) {
    while (read_row("q.csv", row)) {
        if (row["seen"] == "")
            die("LOG is a model, which needs no estimate: solve it with fitq")
        has_actions = has_actions || row["action"] != ""
        rows[row["state"]] += row["seen"]
        actions[row["state"]]++
        count_evidence(row["seen"] + 0)
    }
    if (!has_actions)
        die("LOG has no actions to choose from; name their column, as in MAP=action=drug")
    file = "logged-policy.csv.part"
    print "state,action,probability" >file
    while (read_row("q.csv", row))
        printf "%s,%s,%.17g\n", quoted(row["state"]), quoted(row["action"]),
            row["seen"] / rows[row["state"]] >file
}

# Keeps in list[1..SHOWN] the states with the most rows.
function rank(list, state,    at) {
    for (at = SHOWN + 1; at > 1 && (!((at - 1) in list) || rows[state] > rows[list[at - 1]]); at--)
        if ((at - 1) in list)
            list[at] = list[at - 1]
    list[at] = state
}

function read_policy(    row, state, file) {
    file = "coverage.csv.part"
    print "state,rows,actions,action,seen" >file
    while (read_row("policy.csv", row)) {
        state = row["state"]
        action[state] = row["action"]
        seen[state] = row["seen"] + 0
        value[state] = row["value"]
        printf "%s,%.15g,%d,%s,%s\n", quoted(state), rows[state], actions[state],
            quoted(action[state]), row["seen"] >file
        rank(busiest, state)
        if (seen[state] < FEW || actions[state] == 1)
            rank(thinnest, state)
    }
}

function write_states(list, file,    at, state) {
    print "state,rows,actions tried,chosen action,its rows,value" >file
    for (at = 1; at <= SHOWN && at in list; at++) {
        state = list[at]
        print quoted(state) "," quoted(fixed(rows[state])) "," actions[state] "," \
            quoted(action[state]) "," quoted(fixed(seen[state])) "," quoted(brief(value[state])) >file
    }
}

function write_plot_data(    at, bin, file) {
    file = "bars.csv.part"
    print "label,rows,seen" >file
    for (at = 1; at <= SHOWN && at in busiest; at++)
        printf "%s,%.15g,%.15g\n", plot_label(busiest[at], 24), rows[busiest[at]], seen[busiest[at]] >file
    file = "evidence.csv.part"
    print "least,pairs" >file
    for (bin = 0; bin <= last_bin; bin++)
        printf "%.0f,%d\n", 2 ^ bin, pairs[bin] >file
}

BEGIN {
    SHOWN = 12
    FEW = 10
    read_pairs()
    read_policy()
    write_states(busiest, "busiest.csv.part")
    write_states(thinnest, "thinnest.csv.part")
    write_plot_data()
}
