#!/usr/bin/env bats
# stats against R, with its survival package, and GNU datamash.

load ../common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    Rscript -e 'set.seed(1); n <- 30000; g <- sample(c("a", "b", "c"), n, TRUE, c(0.001, 0.3, 0.7))
        time <- rgeom(n, 0.01); limit <- rgeom(n, 0.003)
        write.csv(data.frame(g, x = 1e6 + rlnorm(n) * (1 + (g == "b")), y = rexp(n), w = runif(n),
            time = pmin(time, limit), event = time <= limit), "data.csv")'
}

# in_r CODE: runs it with the data as d, the output of stats as ours, and same(a, b) to compare.
in_r() {
    Rscript -e "d <- read.csv('$BATS_FILE_TMPDIR/data.csv'); ours <- read.csv('ours.csv')
        same <- function(a, b, error = 1e-12) {
            a <- as.numeric(a); b <- as.numeric(b)
            stopifnot(length(a) > 0, length(a) == length(b), is.na(a) == is.na(b),
                all(abs(a - b) <= error * abs(b), na.rm = TRUE))
        }
        $1"
}

ours() {
    stats "$BATS_FILE_TMPDIR/data.csv" --quiet "$@" >ours.csv
}

@test "moments and quantiles are R's" {
    ours -c x --by g --quantiles 0,0.01,0.5,0.777,1
    in_r 'for (i in 1:3) { x <- d[d[["g"]] == ours[i, "g"], "x"]
        same(ours[i, -(1:5)], c(mean(x), var(x), sd(x), sd(x) / sqrt(length(x)), range(x),
            quantile(x, c(0, 0.01, 0.5, 0.777, 1)))) }'
}

@test "moments and quartiles are datamash's" {
    ours -c y --quantiles 0.25,0.5,0.75
    datamash -t, --header-in --format %.17g mean 4 svar 4 min 4 max 4 q1 4 median 4 q3 4 \
        <"$BATS_FILE_TMPDIR/data.csv" >theirs.csv
    in_r 'same(ours[c(5, 6, 9:13)], read.csv("theirs.csv", header = FALSE))'
}

@test "relative weights are those of cov.wt" {
    ours -c x --weight w
    in_r 'r <- cov.wt(d["x"], d[["w"]]); same(ours[c("mean", "variance")], r[c("center", "cov")])'
}

@test "differences are t.test's, and a ratio's limits are where it stops rejecting" {
    ours -c y --by g --baseline a
    in_r 'y <- split(d[["y"]], d[["g"]]); b <- ours[ours[["g"]] == "b", ]
        same(b[c("difference_low", "difference_high")], t.test(y[["b"]], y[["a"]])[["conf.int"]], 1e-9)
        df <- t.test(y[["b"]], b[["ratio"]] * y[["a"]])[["parameter"]]
        t <- sapply(b[c("ratio_low", "ratio_high")], function(r) t.test(y[["b"]], r * y[["a"]])[["statistic"]])
        same(t, qt(c(0.975, 0.025), df), 1e-9)'
}

@test "survival curves and their quantiles are survfit's" {
    ours -c time --event event --emit survival
    in_r 'fit <- survival::survfit(survival::Surv(time, event) ~ 1, d)
        same(unlist(ours), unlist(unclass(fit)[c("time", "n.risk", "n.event", "surv", "lower", "upper")]))'
    ours -c time --event event --quantiles 0.1,0.5,0.99
    in_r 'fit <- survival::survfit(survival::Surv(time, event) ~ 1, d)
        same(ours[11:13], quantile(fit, c(0.1, 0.5, 0.99), conf.int = FALSE))'
}

@test "histograms are hist's" {
    ours -c y --emit histogram
    in_r 'edges <- c(ours[["low"]], max(ours[["high"]]))
        same(ours[["count"]], hist(d[["y"]], edges, right = FALSE, plot = FALSE)[["counts"]])'
}
