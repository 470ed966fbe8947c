#!/usr/bin/env bats
# Bytes in and out: gzip, blocks, dialects, and files that appear whole or not at all.

load common

clean_model() {
    rows state,action,next_state,reward,probability a,go,a,-1.5,0.25 a,go,b,1250,0.75 \
        b,stop,a,0,0.125 b,stop,c,2,0.875
}

# same_as_clean: the model on standard input reads as the clean one does.
same_as_clean() {
    cat >saved.csv
    world saved.csv | cmp - <(clean_model | world)
}

@test "separators, line endings and encodings do not change a table" {
    clean_model | tr , '\t' | same_as_clean
    clean_model | tr , '|' | same_as_clean
    clean_model | tr ,. ';,' | same_as_clean
    clean_model | tr ,. '\t,' | same_as_clean
    clean_model | tr '\n' '\r' | same_as_clean
    clean_model | sed 's/$/\r/' | iconv -t UTF-16 | same_as_clean
    clean_model | iconv -t UTF-16 | gzip | same_as_clean
}

@test "titles, empty rows, padding and spellings do not change a table" {
    { rows 'The 5" model' '' && clean_model; } | same_as_clean
    { rows 'State,,,,' 'Exported by,me,,,' ',,,,' && clean_model && rows ',,,,'; } | same_as_clean
    { rows 'sep=;' && clean_model | tr , ';' | sed 's/\./,/g'; } | same_as_clean
    clean_model | sed 'G; s/,/ , /g' | same_as_clean
    clean_model | sed '1!s/$/,/' | same_as_clean
    clean_model | sed '1s/^/# /' | same_as_clean
    clean_model | sed '1s/.*/From State,ACTION,NextState,Reward,Probability/' | same_as_clean
    clean_model | sed 's/0.25/1\/4/; s/0.75/75%/; s/1250/"1,250.0"/' | same_as_clean
    clean_model | sed 's/1250/"1,250"/' | same_as_clean
    clean_model | tr ,. ';,' | sed 's/1250/1.250/' | same_as_clean
    { rows Where,,,Values,Values && clean_model; } | same_as_clean
}

@test "R's write.table, whose header lacks the row names, reads as the clean table" {
    clean_model | sed -E 's/([a-z_]+)/"\1"/g' | awk 'NR > 1 { printf "\"%d\",", NR } 1' |
        tr , ' ' | same_as_clean
}

@test "a BOM, a quoted header, CRLF, a comma in a label and no last newline" {
    printf '\xef\xbb\xbf"state","next_state"\r\n"a,b",c\r\nc,"a,b"' >saved.csv
    world saved.csv | cmp - <(rows state,next_state '"a,b",c' 'c,"a,b"' | world)
    run world saved.csv
    assert_line --partial '"a,b",'
}

@test "typeset minus signs and spaces are read as the plain ones" {
    printf 'id;x\n1;1\xc2\xa0234,5\n2;\xe2\x88\x922\xe2\x80\xaf000\n3;12,5\xc2\xa0%%\n4;1\xe2\x80\x99000\n' >french.csv
    run stats -c x french.csv
    assert_equal "$(field min) $(field mean) $(field max)" '-2000 58.65625 1234.5'
    refuses 1 'decimals or thousands' stats < <(printf 'id,x\n1,"\xe2\x88\x921,250"\n')
}

@test "rows that never repeat read the same, whatever is met far into a block" {
    log() {
        awk -v odd="$1" -v ending="$2" 'BEGIN { print "id,x"
            for (i = 1; i <= 30000; i++) printf (i == 5000 ? odd : "%d,%d" ending), i, i }'
    }
    clean=$(log '%d,%d\n' '\n' | stats)
    output=$clean
    assert_equal "$(field n 2) $(field mean 2)" '30000 15000.5'
    for odd in '%d ,%d\n' ' %d,%d \r\n' '\n \n,\n%d,"%d"\n' '\357\273\277"id","x"\n%d,%d\n'; do
        assert_equal "$(log "$odd" '\n' | stats)" "$clean"
        assert_equal "$(log "$odd" '\r\n' | stats)" "$clean"
    done
    refuses 1 'input:5001: found a stray line ending' stats < <(log '%d\r%d\n\n' '\n')
    refuses 1 'input:5004: found 3 fields' stats < <(log '\n1, 1\n\n%d,%d,\n' '\n')
    refuses 1 'input:5003: field 2 has a misplaced' stats -c x < <(log '"\n",1\n%d,"%d"1\n' '\n')
}

@test "a number that reads two ways is refused" {
    rows 'state;next_state;reward' 'a;b;1.250' >log.csv
    refuses 1 "log.csv:2: column 'reward': found '1.250'" world log.csv
    rows state,next_state,reward 'a,b,"1,250"' >log.csv
    refuses 1 'decimals or thousands' world log.csv
}

@test "a header too short for its rows is not taken for a title" {
    rows x,y 1,2,3 4,5,6 >short.csv
    refuses 1 'short.csv:2: found 3 fields, expected 2' stats short.csv
}

@test "a fault deep in a file is located, the same on any number of threads" {
    { rows state,next_state,reward '"two' 'lines",a,0' && yes a,a,1 | head -n 400000 || true; } >log.csv
    { rows a,a,oops && yes a,a | head -n 400000 || true; } >>log.csv
    for threads in 1 2 7; do
        refuses 1 "log.csv:400004: column 'reward': found 'oops'" world log.csv --threads "$threads"
    done
}

@test "a NUL byte deep in a file is located" {
    { rows state,next_state && printf 'a,a\n%.0s' {1..1000} && printf 'a,b\0\0c\n'; } >log.csv
    refuses 1 'log.csv:1002: found a NUL byte' world log.csv
}

@test "quoted newlines survive the cuts between blocks" {
    awk 'BEGIN { print "state,next_state"; for (i = 0; i < 200000; i++) print "\"a\n\"\"\",\"a\n\"\"\"" }' >log.csv
    run world log.csv --emit summary
    assert_equal "$(field states)" 1
    world log.csv | grep -q ,200000,
}

@test "a stray or open quote is located" {
    rows state,next_state a,b 'b,5" nail' c,d >log.csv
    refuses 1 'log.csv:3: a quote is never closed' world log.csv
    rows state,next_state a,b 'b,"c"d' >log.csv
    refuses 1 'log.csv:3: field 2 has a misplaced quote' world log.csv
}

@test "joined streams and several files read as one" {
    explore riverswim --steps 500 -o a.csv.gz
    explore riverswim --steps 500 --trials 2-2 -o b.csv.gz
    whole=$(explore riverswim --steps 500 --trials 2 | world)
    assert_equal "$(cat a.csv.gz b.csv.gz | world)" "$whole"
    zcat b.csv.gz | awk -F, -v OFS=';' '{ print $8, $7, $6, $5, $4, $3, $2, $1 }' >b.csv
    assert_equal "$(world a.csv.gz b.csv)" "$whole"
}

@test "a header that differs is never read as data" {
    rows state,next_state a,b next_state,state b,c >log.csv
    refuses 1 'log.csv:3: found a header that differs' world log.csv
    rows state,next_state a,b from_state,to_state b,c >log.csv
    refuses 1 'log.csv:3: found a header that differs' world log.csv
    rows state,next_state a,b >a.csv
    rows state,reward a,1 >b.csv
    refuses 1 "b.csv: its column 'reward' is not among those of a.csv" world a.csv b.csv
}

@test "gzip output is one member that gzip itself reads" {
    explore gridworld --steps 300000 -o log.csv.gz
    explore gridworld --steps 300000 >log.csv
    zcat log.csv.gz | cmp - log.csv
    assert_equal "$(gzip -l log.csv.gz | awk 'NR == 2 { print $2 }')" "$(wc -c <log.csv)"
}

@test "a corrupt gzip stream, or text after one, is refused" {
    clean_model | gzip >model.gz
    { cat model.gz && echo more; } >longer.gz
    refuses 1 'what follows the gzip stream is not gzip' world longer.gz
    { head -c -8 model.gz && printf 'XXXX' && tail -c 4 model.gz; } >corrupt.gz
    refuses 1 'corrupt' world corrupt.gz
}

@test "-o keeps the old file on failure, and its mode and links on success" {
    echo old >real.csv
    chmod 600 real.csv
    ln -s real.csv link.csv
    refuses 1 'cannot open' world missing.csv -o link.csv
    assert_equal "$(cat real.csv)" old
    world riverswim -o link.csv
    assert_equal "$(stat -c %a real.csv) $(readlink link.csv)" '600 real.csv'
    assert_equal "$(cat real.csv)" "$(world riverswim)"
    assert_equal "$(find . -name '.wander*')" ''
}

@test "a terminal gets aligned columns, and no control characters from labels" {
    printf 'state,next_state\n\033[2J,longer\n' >log.csv
    run script -qec 'world log.csv' /dev/null
    assert_line --index 0 --regexp '^state    .*next_state'
    assert_line --index 1 --regexp '^\\x1b\[2J  .*longer'
}

@test "mistyped options and names get the nearest ones" {
    refuses 2 "(nearest: 'steps'" explore gridworld --stpes 5
    refuses 2 "no option '--step'" explore gridworld --step 5
    refuses 1 "(nearest: 'gridworld')" world gridwrld
    refuses 2 "grid has no key 'sise'" world grid:sise=4
    refuses 1 "no state 'mid' (nearest: 'mild')" world - --from mid <<<$'state,next_state\nmild,severe'
    refuses 2 'only one input' hitting - --policy - --done <<<$'state,action,next_state\na,x,b'
}
