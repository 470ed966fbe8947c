# Makes one self-contained HTML page of a template. All that it puts in is escaped.
#   {{name}}             a row of facts.csv
#   @title TEXT          begins the page
#   @table FILE          a CSV file
#   @figure FILE TEXT    an SVG file, with its caption
#   @if NAME ... @end    lines that are kept if that fact is not empty

function html(text) {
    return escaped(text, "&<>\"")
}

function filled(text,    done, name) {
    while (match(text, /\{\{[^}]+\}\}/)) {
        name = substr(text, RSTART + 2, RLENGTH - 4)
        if (!(name in facts))
            die(FILENAME ":" FNR ": facts.csv has no " name)
        done = done substr(text, 1, RSTART - 1)
        text = substr(text, RSTART + RLENGTH)
        done = done html(facts[name])
    }
    return done text
}

function begin_page(title,    line) {
    print "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">"
    print "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
    print "<title>" title "</title>\n<style>"
    while ((getline line <".source/common/page.css") > 0)
        print line
    print "</style>\n<h1>" title "</h1>"
}

function table(file,    fields, n, i, tag) {
    print "<div class=\"table\"><table>"
    for (tag = "th"; (n = read_record(file, fields)); tag = "td") {
        printf "<tr>"
        for (i = 1; i <= n; i++)
            printf "<%s>%s</%s>", tag, html(fields[i]), tag
        print "</tr>"
    }
    close(file)
    print "</table></div>"
}

# As an image, the SVG can run nothing, and its ids cannot clash with another figure's.
function figure(file, caption) {
    printf "<figure><img alt=\"%s\" src=\"data:image/svg+xml;base64,", file
    fflush()
    if (system("base64 -w 0 " file))
        die("cannot read " file)
    print "\">\n<figcaption>" caption "</figcaption></figure>"
}

BEGIN {
    while (read_row("facts.csv", row))
        facts[row["name"]] = row["value"]
}

$1 == "@if" { skipping = facts[$2] == ""; next }
$1 == "@end" { skipping = 0; next }
skipping { next }
$1 == "@title" { begin_page(filled(substr($0, 8))); next }
$1 == "@table" { table($2); next }
$1 == "@figure" { figure($2, filled(substr($0, length($2) + 10))); next }
{ print filled($0) }
