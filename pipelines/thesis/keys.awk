# A summary by strategy, with the parts of each strategy's name as columns.
BEGIN {
    print "name,scrambled,first,second,mean,se,median"
    while (read_row(ARGV[1], row)) {
        split(row["strategy"], part, /[:=+,]/)
        print part[1] "," (row["strategy"] ~ /scramble/) "," part[3] "," part[4] "," \
            row["mean"] "," row["se"] "," row["q0.5"]
    }
}
