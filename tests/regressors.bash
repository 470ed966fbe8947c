# every_regressor [SPEC...]: each regressor in --help, as the SPEC that names it or else by default.
every_regressor() {
    local name spec chosen
    for name in $(fitq --help | sed -nE '/^Each regressor/,/^$/s/^  ([a-z0-9-]+).*/\1/p'); do
        chosen=$name
        for spec in "$@"; do
            [[ $spec != "$name":* ]] || chosen=$spec
        done
        echo "$chosen"
    done
}
