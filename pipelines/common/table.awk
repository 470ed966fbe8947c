# Reading and writing the tools' CSV, and wording numbers, in any POSIX awk.

function die(message) {
    print ENVIRON["PIPELINE"] ": " message >"/dev/stderr"
    exit 1
}

# Reads one record into fields[1..n], and returns n, or 0 at the end.
function read_record(file, fields,    line, more, status, n, size) {
    if ((status = (getline line <file)) < 0)
        die("cannot read " file)
    if (status == 0)
        return 0
    if (!index(line, "\""))
        return split(line, fields, ",")
    while (gsub(/"/, "\"", line) % 2 && (getline more <file) > 0)
        line = line "\n" more
    split("", fields)
    for (line = line ","; line != ""; line = substr(line, size + 1)) {
        match(line, /^("[^"]*")+,|^[^,]*,/)
        size = RLENGTH
        fields[++n] = substr(line, 1, size - 1)
        if (line ~ /^"/) {
            fields[n] = substr(line, 2, size - 3)
            gsub(/""/, "\"", fields[n])
        }
    }
    return n
}

# Reads the next row into row[COLUMN]. After the last, the file can be read again.
function read_row(file, row,    fields, n, i) {
    if (!(file in WIDTH)) {
        WIDTH[file] = read_record(file, fields)
        for (i = 1; i <= WIDTH[file]; i++)
            HEADER[file, i] = fields[i]
    }
    if (!(n = read_record(file, fields))) {
        close(file)
        delete WIDTH[file]
        return 0
    }
    split("", row)
    for (i = 1; i <= n; i++)
        row[HEADER[file, i]] = fields[i]
    return 1
}

# Reads a table of one row.
function read_only_row(file, row,    rest) {
    if (!read_row(file, row) || read_row(file, rest))
        die("expected one row in " file)
}

function quoted(text) {
    if (text !~ /[",\r\n]|^[ \t]|[ \t]$/)
        return text
    gsub(/"/, "\"\"", text)
    return "\"" text "\""
}

# A row of facts.csv, which report.html.in shows as {{name}}.
function fact(name, value) {
    print name "," quoted(value)
}

function abs(x) {
    return x < 0 ? -x : x
}

function is_finite(text) {
    return text ~ /^-?[0-9.]/
}

# With this many decimals, and commas between thousands.
function fixed(x, decimals,    text) {
    if (!is_finite(x))
        return x
    text = sprintf("%." decimals + 0 "f", x)
    while (match(text, /^-?[0-9][0-9][0-9][0-9]+/))
        text = substr(text, 1, RLENGTH - 3) "," substr(text, RLENGTH - 2)
    return text
}

# To four digits, or to a whole number if it has more.
function brief(x) {
    return !is_finite(x) ? x : abs(x + 0) >= 1000 ? fixed(x, 0) : sprintf("%.4g", x)
}

function percent(share) {
    return is_finite(share) ? sprintf("%.3g%%", 100 * share) : share
}

# A control character would drive a terminal, and is not allowed in SVG.
function printable(text) {
    gsub(/[\001-\037\177]/, "\357\277\275", text)
    return text
}

# Writes each of these characters as a reference, which HTML and SVG show as that character.
function escaped(text, characters,    i, character, code, result) {
    text = printable(text)
    for (i = 1; i <= length(text); i++) {
        character = substr(text, i, 1)
        if (index(characters, character)) {
            for (code = 32; sprintf("%c", code) != character; code++)
                ;
            character = sprintf("&#x%x;", code)
        }
        result = result character
    }
    return result
}

# A user's text as a field for gnuplot, cut to `most` bytes. Gnuplot would act on quotes and
# backslashes in data, but its SVG terminal passes references through.
function plot_label(text, most) {
    if (length(text) > most) {
        text = substr(text, 1, most)
        sub(/[\300-\377][\200-\277]*$/, "", text)
        text = text "\342\200\246"
    }
    return "\"" escaped(text, "&<>\"\\,#%") "\""
}

# The 97.5% point of Student's t: a Cornish-Fisher series, within 0.2% from 3 degrees of freedom.
function student(degrees,    v) {
    v = 1 / degrees
    if (degrees < 3)
        return degrees == 1 ? 12.706 : 4.303
    return 1.95996 + v * (2.37227 + v * (2.8225 + v * (2.5558 + v * 1.5895)))
}
