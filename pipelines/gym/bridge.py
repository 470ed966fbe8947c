#!/usr/bin/env python3
"""Serves a Gymnasium environment to wander, over the protocol of wander-exec(5).

usage: explore 'exec:python3 bridge.py ENVIRONMENT [KEY=VALUE]...'

Each KEY=VALUE goes to gymnasium.make; a VALUE that is no Python literal is a string.
"""

import ast
import itertools
import math
import os
import select
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

MOST_LABELS = 1 << 16  # a product of discrete spaces with more values is served as a box
UNBOUNDED = 1e30  # environments often write the largest float32 for infinity
LOOKS, MOST_RESTS = 200, 1000
READ_BYTES = 400  # small enough for Python's quick allocator
REAL = b"%.17g"  # reads back exactly, in half the time that repr takes

Space = spaces.Space[Any]


@dataclass(frozen=True)
class Axis:
    name: str
    low: float
    high: float
    whole: bool


@dataclass(frozen=True)
class Codec:
    """A space as wander sees it."""

    declaration: str
    template: bytes  # prints what `flatten` returns
    flatten: Callable[[Any], list[Any]]
    read: Callable[[list[bytes]], Any]


def parts(space: Space) -> dict[Any, Space] | None:
    if isinstance(space, spaces.Tuple):
        return dict(enumerate(space.spaces))
    return dict(space.spaces) if isinstance(space, spaces.Dict) else None


def bounds(space: Space) -> tuple[Any, Any]:
    if isinstance(space, spaces.Box):
        return space.low, space.high
    if isinstance(space, spaces.Discrete):
        return space.start, space.start + space.n - 1
    if isinstance(space, spaces.MultiDiscrete):
        return space.start, space.start + space.nvec - 1
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(space.shape), np.ones(space.shape)
    sys.exit(f"bridge.py: cannot serve the space {space}")


def axes(space: Space, path: tuple[str, ...] = ()) -> Iterator[Axis]:
    if (members := parts(space)) is not None:
        for key, member in members.items():
            yield from axes(member, (*path, "_".join(str(key).split())))
        return
    lows, highs = (np.ravel(bound).astype(float).tolist() for bound in bounds(space))
    whole = not np.issubdtype(space.dtype, np.floating)
    for i, (low, high) in enumerate(zip(lows, highs, strict=True)):
        yield Axis(
            "_".join(path if path and len(lows) == 1 else (*path, str(i))),
            low if low > -UNBOUNDED else -math.inf,
            high if high < UNBOUNDED else math.inf,
            whole,
        )


def flattener(space: Space) -> Callable[[Any], list[Any]]:
    if (members := parts(space)) is not None:
        inner = [(key, flattener(member)) for key, member in members.items()]
        return lambda value: [x for key, flatten in inner for x in flatten(value[key])]
    if isinstance(space, spaces.Discrete):
        return lambda value: [int(value)]
    return lambda value: np.asarray(value).ravel().tolist()


def assemble(space: Space, numbers: Iterator[float]) -> Any:
    if (members := parts(space)) is not None:
        values = {key: assemble(member, numbers) for key, member in members.items()}
        return values if isinstance(space, spaces.Dict) else tuple(values.values())
    if isinstance(space, spaces.Discrete):
        return int(next(numbers))
    shape = space.shape or ()
    return np.fromiter(numbers, space.dtype, math.prod(shape)).reshape(shape)


def label_codec(space: Space, every: list[Axis]) -> Codec:
    ranges = (range(int(axis.low), int(axis.high) + 1) for axis in every)
    labels = " ".join(":".join(map(str, value)) for value in itertools.product(*ranges))

    def read_tuple(words: list[bytes]) -> Any:
        return assemble(space, map(int, words[0].split(b":")))

    read = (lambda words: int(words[0])) if isinstance(space, spaces.Discrete) else read_tuple
    return Codec(f"labels {labels}", b":".join([b"%d"] * len(every)), flattener(space), read)


def vector_codec(space: Space, every: list[Axis]) -> Codec:
    """A whole axis reaches half a unit further each way, so that rounding favours no value."""
    declaration = "box " + " ".join(
        f"{axis.name} {axis.low - axis.whole / 2} {axis.high + axis.whole / 2}" for axis in every
    )
    if isinstance(space, spaces.MultiBinary):
        declaration = f"bits {len(every)}"

    def read_reals(words: list[bytes]) -> Any:
        return assemble(space, map(float, words))

    def read_rounding(words: list[bytes]) -> Any:
        numbers = (
            min(max(round(float(word)), axis.low), axis.high) if axis.whole else float(word)
            for word, axis in zip(words, every, strict=True)
        )
        return assemble(space, numbers)

    read = read_rounding if any(axis.whole for axis in every) else read_reals
    template = b" ".join(b"%d" if axis.whole else REAL for axis in every)
    return Codec(declaration, template, flattener(space), read)


def codec(space: Space) -> Codec:
    every = list(axes(space))
    values = 1.0
    for axis in every:
        values *= axis.high - axis.low + 1 if axis.whole else math.inf
    few = values <= MOST_LABELS and not isinstance(space, spaces.MultiBinary)
    if few or isinstance(space, spaces.Discrete):
        return label_codec(space, every)
    return vector_codec(space, every)


def requests(descriptor: int) -> Iterator[bytes]:
    """Waking from sleep takes longer than wander's next request, so look for that first.

    Looking only wastes time if wander needs our processor, so each failure puts it off for longer.
    """
    waiting = select.poll()
    waiting.register(descriptor, select.POLLIN)
    unfinished = b""
    rests = next_rests = 0
    while True:
        if rests:
            rests -= 1
        elif any(map(waiting.poll, itertools.repeat(0, LOOKS))):
            next_rests //= 2
        else:
            rests, next_rests = next_rests, min(2 * next_rests + 1, MOST_RESTS)
        if not (received := os.read(descriptor, READ_BYTES)):
            return
        *lines, unfinished = (unfinished + received).split(b"\n")
        yield from lines


def send(descriptor: int, text: bytes) -> None:
    while text:
        text = text[os.write(descriptor, text) :]


def serve(environment: gymnasium.Env[Any, Any], output: int) -> None:
    states, actions = codec(environment.observation_space), codec(environment.action_space)
    greeting = f"wander 1\nstates {states.declaration}\nactions {actions.declaration}\nready\n"
    send(output, greeting.encode())
    outcome = b"%s %s %%s\n" % (states.template, REAL)
    seed = None
    for request in requests(sys.stdin.fileno()):
        verb, *words = request.split()
        if verb == b"step":
            state, reward, done, truncated, _ = environment.step(actions.read(words))
            flags = b"1 0" if done else b"0 1" if truncated else b"0 0"
            send(output, outcome % (*states.flatten(state), reward, flags))
        elif verb == b"reset":
            state, _ = environment.reset(seed=seed)
            seed = None
            send(output, states.template % (*states.flatten(state),) + b"\n")
        elif verb == b"seed":
            seed = int(words[0])


def literal(text: str) -> Any:
    try:
        return ast.literal_eval(text.capitalize() if text in ("true", "false") else text)
    except (ValueError, SyntaxError):
        return text


def main() -> None:
    name, *settings = sys.argv[1:] or ["--help"]
    if name.startswith("-") or not all("=" in setting for setting in settings):
        sys.exit(__doc__)
    # Whatever the environment prints goes to standard error, clear of the protocol.
    output = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.path.append(os.getcwd())  # for MODULE:NAME
    options = {key: literal(value) for key, value in (s.split("=", 1) for s in settings)}
    try:
        environment = gymnasium.make(name, **options)
    except gymnasium.error.Error as error:
        sys.exit(f"bridge.py: {error}")
    with environment:
        serve(environment, output)


if __name__ == "__main__":
    main()
