"""Each tool on Grid World, from start to exit, less the time of running nothing."""

from harness import Bench, Timed


def run(bench: Bench) -> None:
    bench.shell("explore gridworld --steps 100 -o log.csv")
    nothing = bench.ours(":", repeats=20).seconds
    commands = [
        "explore gridworld --steps 100",
        "e3 gridworld --steps 100",
        "hitting gridworld --target 3 --emit summary",
        "fitq gridworld",
        "stats log.csv",
        "world gridworld",
    ]
    slowest, command = max((bench.ours(each, repeats=20).seconds, each) for each in commands)
    tool = command.split()[0]
    remark = f"`{tool}`; the target is 10 ms"
    bench.row("the slowest tool on Grid World", Timed(slowest - nothing, None), remark=remark)
