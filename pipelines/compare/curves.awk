# Each mean with its 95% interval, mean -+ t se. `line` numbers the strategies.
BEGIN {
    print "line,strategy,steps,measure,mean,low,high"
    OFS = ","
    while (read_row("means.csv", row)) {
        if (!(row["strategy"] in line))
            line[row["strategy"]] = ++lines
        interval = ","
        if (is_finite(row["se"])) {
            margin = student(row["n"] - 1) * row["se"]
            interval = sprintf("%.10g,%.10g", row["mean"] - margin, row["mean"] + margin)
        }
        print line[row["strategy"]], quoted(row["strategy"]), row["steps"], row["column"],
            row["mean"], interval
    }
}
