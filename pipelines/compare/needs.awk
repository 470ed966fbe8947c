# The steps that each strategy needs to reach the goal, and what follows from them.
# Writes facts to standard output, and needs.csv, verdict.txt and lines.gp as .part files.

function read_curves(    row, k, at) {
    while (read_row("curves.csv", row)) {
        lines = k = row["line"] + 0
        name[k] = row["strategy"]
        if (row["measure"] == "pairs")
            pairs[k] = row["mean"] + 0
        if (row["measure"] != "value")
            continue
        points = at = ++count[k]
        steps[at] = row["steps"] + 0
        curve[k, "mean", at] = row["mean"]
        curve[k, "low", at] = row["low"]
        curve[k, "high", at] = row["high"]
    }
}

function is_there(value) {
    return is_finite(value) && value + 0 >= goal
}

# Where a curve rises to the goal for good, interpolated in log steps.
# It is 0 if the curve begins there, and NEVER if it ends below.
function crossing(k, part,    at, before, share) {
    for (at = points; at >= 1 && is_there(curve[k, part, at]); at--)
        ;
    if (at == points || at == 0)
        return at ? NEVER : 0
    before = curve[k, part, at]
    share = is_finite(before) ? (goal - before) / (curve[k, part, at + 1] - before) : 1
    return steps[at] * (steps[at + 1] / steps[at]) ^ share
}

function worded(need) {
    if (need == NEVER)
        return "over " fixed(steps[points])
    return need ? fixed(sprintf("%.2g", need) + 0) : fixed(steps[1]) " or fewer"
}

# Fewer steps first; among equals, the better policy at the end.
function is_better(a, b) {
    if (need[a] != need[b])
        return need[a] < need[b]
    return curve[a, "mean", points] + 0 > curve[b, "mean", points] + 0
}

function write_needs(file,    k, at) {
    print "strategy,steps needed,95% interval,final value,final share of pairs tried" >file
    for (k = 1; k <= lines; k++) {
        need[k] = crossing(k, "mean")
        soonest[k] = crossing(k, "high")
        latest[k] = crossing(k, "low")
        for (at = k; at > 1 && is_better(k, ranked[at - 1]); at--)
            ranked[at] = ranked[at - 1]
        ranked[at] = k
    }
    for (at = 1; at <= lines; at++) {
        k = ranked[at]
        print quoted(name[k]) "," quoted(worded(need[k])) "," \
            quoted(soonest[k] == latest[k] ? "" : worded(soonest[k]) " to " worded(latest[k])) "," \
            quoted(brief(curve[k, "mean", points])) "," percent(pairs[k] / size["pairs"]) >file
    }
}

function verdict(    best, aim, at, rivals) {
    best = ranked[1]
    aim = ENVIRON["GOAL"] "% of the optimum"
    if (need[best] == NEVER)
        return "No strategy reaches " aim " in " fixed(steps[points]) " steps. " name[best] \
            " comes closest, with " brief(curve[best, "mean", points]) " against " brief(goal) \
            ". Raise STEPS to see further."
    if (need[ranked[lines]] == 0)
        return "Every strategy is at " aim " within " fixed(steps[1]) \
            " steps, so that goal cannot tell them apart. Raise GOAL, or go by coverage."
    for (at = 2; at <= lines; at++)
        if (soonest[ranked[at]] <= latest[best] && need[ranked[at]] != NEVER)
            rivals = rivals (rivals ? ", " : "") name[ranked[at]]
    return "Collect with " name[best] ": it reaches " aim " in " (need[best] ? "about " : "") \
        worded(need[best]) " steps." \
        (rivals ? " Its interval overlaps that of " rivals "; more TRIALS may separate them." : "")
}

function write_lines(file,    k) {
    printf "optimum = %.17e\ngoal = %.17e\npairs = %.0f\n", optimum, goal, size["pairs"] >file
    print "percent = " ENVIRON["GOAL"] + 0 "\narray name[" lines "]" >file
    for (k = 1; k <= lines; k++)
        print "name[" k "] = \"" escaped(name[k], "&<>\"\\`@") "\"" >file
}

BEGIN {
    NEVER = 1e300
    percentage = ENVIRON["GOAL"]
    if (percentage !~ /^[0-9]+(\.[0-9]+)?$/ || percentage + 0 > 100)
        die("GOAL: found '" percentage "', expected a percentage from 0 to 100")
    read_only_row("size.csv", size)
    read_only_row("optimum.csv", solved)
    optimum = solved["fitted"] + 0
    # Of a negative optimum, 95% is 5% worse. The solver's own error must not count as a miss.
    goal = optimum - (1 - percentage / 100 + 1e-6) * abs(optimum)
    read_curves()
    write_needs("needs.csv.part")
    write_lines("lines.gp.part")
    print verdict() >"verdict.txt.part"

    print "name,value"
    fact("verdict", verdict())
    fact("optimum", brief(optimum))
    fact("goal", brief(goal))
    fact("states", fixed(size["states"]))
    fact("pairs", fixed(size["pairs"]))
    fact("unreachable", size["unreachable"] + 0 ? fixed(size["unreachable"]) : "")
    fact("log", size["pairs_seen_once"])
    split("WORLD TRIALS GAMMA CAUTION GOAL SEED EPISODE_STEPS", shown)
    for (i = 1; i in shown; i++)
        fact(shown[i], ENVIRON[shown[i]])
}
