# The parameters of a pipeline that reads a user's table. ./with-input applies them.

## names for its columns, as in --map
MAP =
## a file of starts, as in --start
START =
## one state to start from, as in --from
FROM =
## gap or label, as in --missing
MISSING =
## yes, if it is one sequence, as in --sequence
SEQUENCE =
