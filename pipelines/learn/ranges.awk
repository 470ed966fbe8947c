# Where a log of vectors has been, one coordinate at a time.
BEGIN {
    print "coordinate,least,1%,median,99%,greatest"
    split("min q0.01 q0.5 q0.99 max", columns)
    while (read_row("ranges.csv", row)) {
        if (row["column"] == "q" || row["column"] ~ /^action(\.|$)/)
            continue
        line = quoted(row["column"])
        for (i = 1; i in columns; i++)
            line = line "," quoted(brief(row[columns[i]]))
        print line
    }
}
