# Every number of ours that the report's text quotes.

function exact_facts(    row, tails) {
    read_only_row("goal.exact.csv", row)
    fact("goal.mean", fixed(row["mean"], 1))
    fact("goal.variance", fixed(row["variance"]))
    fact("goal.tail", fixed(row["q0.9999"]))
    while (read_row("goal.law.csv", row)) {
        tails += row["steps"] + 0 ? row["survival"] : 0
        if (row["steps"] == 4000)
            fact("goal.after4000", brief(row["survival"]))
    }
    fact("goal.tails", fixed(tails, 1))
    read_only_row("cover.exact.csv", row)
    fact("cover.mean", fixed(row["mean"], 2))
    fact("cover.variance", fixed(row["variance"]))
    read_only_row("two-ras.exact.csv", row)
    fact("two.ras", brief(row["mean"]))
    read_only_row("two-ldas.exact.csv", row)
    fact("two.ldas", brief(row["mean"]))
    read_only_row("discrepancy.csv", row)
    fact("discrepancy", brief(row["discrepancy"]))
    fact("bound", brief(row["bound"]))
}

function mean_facts(experiment,    row) {
    while (read_row(experiment ".summary.csv", row)) {
        fact(experiment "." row["strategy"], fixed(row["mean"]))
        fact(experiment "." row["strategy"] ".sd", fixed(row["sd"]))
        mean[experiment, row["strategy"]] = row["mean"] + 0
        error[experiment, row["strategy"]] = row["se"]
    }
}

function table_facts(    row, lower, misprints) {
    while (read_row("heat.csv", row)) {
        lower += row["ours"] + 0 < 0
        fact("heat." row["state"], fixed(row["ours"]))
    }
    fact("heat.lower", lower)
    while (read_row("appendix.csv", row))
        misprints += (row["down (A.1)"] row["left (A.2)"] row["right (A.3)"]) ~ /printed/
    fact("appendix.same", 75 - misprints)
}

function cell_facts(    row, best, cells) {
    while (read_row("cells.keys.csv", row)) {
        if (row["name"] == "ras")
            fact("cells.ras", fixed(row["median"]))
        if (row["name"] == "ldas")
            fact("cells." row["first"], row["median"] == "" ? "over 20,000" : fixed(row["median"]))
        if (row["name"] == "ldas" && row["median"] != "" && (!best || row["median"] + 0 < best)) {
            best = row["median"] + 0
            cells = row["first"]
        }
    }
    fact("cells.best", cells)
    fact("cells.least", fixed(best))
}

# A pair counts as faster or slower than RAS beyond two standard errors of the difference.
function prime_facts(kind, scrambled,    row, steps, z, faster, slower, least, most, best, worst) {
    while (read_row("primes.keys.csv", row)) {
        if (row["scrambled"] != scrambled)
            continue
        steps = row["mean"] + 0
        z = (steps - mean["plane-cover", "ras"]) / sqrt(row["se"] ^ 2 + error["plane-cover", "ras"] ^ 2)
        faster += z < -2
        slower += z > 2
        if (!least || steps < least) {
            least = steps
            best = row["first"] " and " row["second"]
        }
        if (steps > most) {
            most = steps
            worst = row["first"] " and " row["second"]
        }
    }
    fact(kind ".faster", faster)
    fact(kind ".slower", slower)
    fact(kind ".least", fixed(least))
    fact(kind ".most", fixed(most))
    fact(kind ".best", best)
    fact(kind ".worst", worst)
}

BEGIN {
    if (ENVIRON["TRIALS"] + 0 < 2 || ENVIRON["SURVEY_TRIALS"] + 0 < 2)
        die("a variance needs at least 2 trials")
    print "name,value"
    fact("trials", fixed(ENVIRON["TRIALS"]))
    fact("survey", fixed(ENVIRON["SURVEY_TRIALS"]))
    fact("seed", ENVIRON["SEED"])
    exact_facts()
    mean_facts("cover")
    mean_facts("plane-goal")
    mean_facts("plane-cover")
    mean_facts("cover.refit")
    mean_facts("plane-goal.refit")
    table_facts()
    cell_facts()
    prime_facts("plain", 0)
    prime_facts("scrambled", 1)
}
