# Turns the examples of a man page or a README into a script that checks their output.
# In a block, "$ " starts a command; the other lines are what it must print, if there are any.

function finish() {
    if (command == "")
        return
    printf "{\n%s} >.printed\n", command
    if (expected != "")
        printf "diff -u - .printed <<'END OF OUTPUT'\n%sEND OF OUTPUT\n", expected
    command = expected = ""
}

function add(line) {
    command = command line "\n"
    if (here_end != "")
        here_end = line == here_end ? "" : here_end
    else if (match(line, /<<'?[A-Z]+/)) {
        here_end = substr(line, RSTART, RLENGTH)
        gsub(/[<']/, "", here_end)
    }
    continued = here_end != "" || line ~ /[\\|]$/
}

/^\.Sh / { in_examples = $2 == "EXAMPLES" }
/^\.Ed/ || /^```$/ { finish(); in_block = 0 }
in_block {
    if (FILENAME !~ /\.md$/) {
        gsub(/\\&/, "")
        gsub(/\\\(aq/, "'")
        gsub(/\\-/, "-")
        gsub(/\\e/, "\\")
    }
    if (continued)
        add($0)
    else if (/^\$ /) {
        finish()
        add(substr($0, 3))
    } else if (command != "")
        expected = expected $0 "\n"
}
(in_examples && /^\.Bd -literal/) || /^```console$/ { in_block = 1 }
