# Appendix A's four matrices, a row for each state, with each printed row that differs.

function listed(source, action, state,    to, text) {
    for (to = 1; to <= 25; to++)
        if ((source, action, state, to) in chance)
            text = text (text ? "; " : "") to ": " sprintf("%g", chance[source, action, state, to])
    return text
}

function read_matrices(source, file,    row) {
    while (read_row(file, row))
        chance[source, row["action"], row["state"], row["next_state"]] += row["probability"]
}

BEGIN {
    read_matrices("ours", "model.csv")
    read_matrices("printed", ".source/thesis/printed/appendix.csv")
    split("down left right up", actions)
    print "state,down (A.1),left (A.2),right (A.3),up (A.4)"
    for (state = 1; state <= 25; state++) {
        line = state
        for (i = 1; i <= 4; i++) {
            ours = listed("ours", actions[i], state)
            printed = listed("printed", actions[i], state)
            line = line "," ours (printed && printed != ours ? " (printed " printed ")" : "")
        }
        print line
    }
}
