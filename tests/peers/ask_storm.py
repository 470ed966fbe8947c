"""Asks Storm: `ask_storm.py MODEL PROPERTY [COPY.drn]` prints the value from the initial state."""

import sys
from pathlib import Path
from typing import Any

import stormpy


def load(path: Path) -> Any:
    if path.suffix == ".drn":
        return stormpy.build_model_from_drn(str(path))
    if path.suffix == ".tra":
        return stormpy.build_model_from_explicit(
            path, path.with_suffix(".lab"), transition_rewards=path.with_suffix(".trew")
        )
    program = stormpy.parse_prism_program(str(path))
    return stormpy.build_model(program, options=stormpy.BuilderOptions(build_full=True))


def main() -> None:
    model = load(Path(sys.argv[1]))
    for copy in sys.argv[3:]:
        stormpy.io.export_to_drn(model, copy)
    result = stormpy.model_checking(model, stormpy.parse_properties(sys.argv[2])[0])
    print(float(result[model.initial_states[0]].value))


if __name__ == "__main__":
    main()
