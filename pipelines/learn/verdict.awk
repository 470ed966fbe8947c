# What the policy is worth, beside what the log's own policy earned. ARGV[1] is labels or vectors.
# Writes facts to standard output, and values.csv and verdict.txt as .part files.

function write_value(name, summary) {
    print name "," summary["estimate"] "," summary["low"] "," summary["high"] "," \
        summary["fitted"] >"values.csv.part"
}

function has_interval(summary) {
    return is_finite(summary["estimate"]) && is_finite(summary["low"]) && is_finite(summary["high"])
}

function worded(summary) {
    return brief(summary["estimate"]) " (95% interval " brief(summary["low"]) " to " brief(summary["high"]) ")"
}

function comparison() {
    if (!has_interval(logged))
        return ""
    if (ours["low"] + 0 > logged["high"] + 0)
        return " That is better than the logged policy, at " worded(logged) "."
    if (ours["high"] + 0 < logged["low"] + 0)
        return " That is worse than the logged policy, at " worded(logged) "."
    return " This log does not show that it beats the logged policy, at " worded(logged) "."
}

function verdict() {
    if (!has_interval(ours))
        return "This log gives the policy no finite estimate. It may be too short, or need a GAMMA below 1."
    return "On data that it was not fitted to, the policy is worth " worded(ours) "." comparison()
}

function coverage_facts(    row, rows, thin, lone) {
    while (read_row("coverage.csv", row)) {
        rows += row["rows"]
        thin += (row["seen"] + 0 < 10) * row["rows"]
        lone += (row["actions"] == 1) * row["rows"]
    }
    fact("rows", fixed(rows))
    fact("thin", percent(thin / rows))
    fact("lone", percent(lone / rows))
    fact("any_thin", thin + lone ? "yes" : "")
    fact("uncovered", percent(ours["uncovered"]))
    fact("textbook", brief(textbook["fitted"]))
}

BEGIN {
    read_only_row("estimate.csv", ours)
    print "name,value"
    print "policy,estimate,low,high,fitted" >"values.csv.part"
    write_value("this policy", ours)
    if (ARGV[1] == "labels") {
        read_only_row("textbook.csv", textbook)
        read_only_row("logged.csv", logged)
        write_value("without caution", textbook)
        write_value("as logged", logged)
        coverage_facts()
    }
    print verdict() >"verdict.txt.part"
    fact("verdict", verdict())
    fact(ARGV[1], "yes")
    fact("fitted", brief(ours["fitted"]))
    fact("LOG", ENVIRON["LOG"])
    fact("GAMMA", ENVIRON["GAMMA"])
    read_only_row("size.csv", size)
    split("states pairs pairs_seen_once episodes censored unknown", shown)
    for (i = 1; i in shown; i++)
        fact(shown[i], fixed(size[shown[i]]))
}
