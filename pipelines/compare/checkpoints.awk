# The lengths of log at which each trial is judged: five in each power of ten, up to STEPS.
BEGIN {
    read_only_row("size.csv", size)
    read_only_row("optimum.csv", optimum)
    if (!is_finite(optimum["fitted"]))
        die("the optimum is '" optimum["fitted"] "', of which no share can be taken; lower GAMMA")

    last = ENVIRON["STEPS"] + 0
    if (!last) {
        last = 200 * size["pairs"]
        last = last < 2e4 ? 2e4 : last > 1e6 ? 1e6 : last
    }
    first = (size["pairs"] < last ? size["pairs"] : last) / 10
    split("1 2 3 5 7", leading)
    for (power = 10; power < last; power *= 10)
        for (i = 1; i <= 5; i++)
            if ((steps = leading[i] * power) >= first && steps < last)
                printf "%.0f\n", steps
    printf "%.0f\n", last
}
