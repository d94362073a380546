"""Every writing command under every fault, at many seeded moments. `tests/faults` has the short form.

A really full disk needs a small one of its own, which is filled. On Linux, without being root:

    mkdir small && unshare -Urm sh -c \
        'mount -t tmpfs -o size=16m none small && python -m benchmarks.faults --small-disk small'
"""

import argparse
import random
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.measuring import scratch, show
from tests.faults.commands import Fault
from tests.faults.trials import COMMANDS, Stage, Trial

BLOCK = 4096


def killed(fault: Fault, trial: Trial) -> None:
    trial.recovers_from(trial.run(fault), killed=True)


def disk_fills(room: int, trial: Trial) -> None:
    ballast = trial.folder / "ballast"
    ballast.write_bytes(bytes(max(0, shutil.disk_usage(trial.folder).free - room)))
    ended = trial.run()
    ballast.unlink()
    trial.recovers_from(ended)


def file_too_large(size: int, trial: Trial) -> None:
    trial.recovers_from(trial.run(Fault(largest_file=size)))


def unplugged(leaves_mount_point: bool, trial: Trial) -> None:
    with trial.stage.unplugged(leaves_mount_point):
        ended = trial.run()
    trial.recovers_from(ended)


def without_cache(trial: Trial) -> None:
    shutil.rmtree(trial.project.cache)
    trial.recovers_from(trial.run())


def twice_at_once(trial: Trial) -> None:
    trial.recovers_from(*trial.run_twice_at_once())


def mishaps(
    stage: Stage, command: str, moments: int, seed: int, has_small_disk: bool
) -> Iterator[tuple[str, Callable[[Trial], None]]]:
    draw, (ended, seconds, _) = random.Random(f"{seed} {command}"), stage.undisturbed(command)
    for change in sorted(draw.sample(range(1, ended.changes + 1), min(moments, ended.changes))):
        yield f"killed at change {change}", partial(killed, Fault(kill_at_change=change))
    for _ in range(moments):
        after = draw.uniform(0.001, seconds)
        yield f"killed after {after:.3f} s", partial(killed, Fault(kill_after_s=after))
        room = int(BLOCK * 2 ** draw.uniform(-1, 6))
        yield f"room for {room:,} bytes", partial(disk_fills if has_small_disk else file_too_large, room)
    yield "raw folder gone", partial(unplugged, False)
    yield "raw folder empty", partial(unplugged, True)
    yield "cache deleted", without_cache
    yield "twice at once", twice_at_once


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("commands", nargs="*", default=list(COMMANDS))
    parser.add_argument("--moments", type=int, default=10, help="of each kind, for each command")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--small-disk", type=Path, help="without it, a limit on a file's size stands in")
    options, failures = parser.parse_args(), 0
    with scratch() as folder:
        stage = Stage(folder)
        for command in options.commands:
            cases = list(mishaps(stage, command, options.moments, options.seed, bool(options.small_disk)))
            survived = 0
            for name, befall in cases:
                trial = stage.trial(command, options.small_disk and options.small_disk.resolve())
                try:
                    befall(trial)
                    survived += 1
                except Exception as error:
                    show(f"FAILED: {command}, {name}", repr(error)[-400:])
                shutil.rmtree(trial.folder)
            show(command, f"survived {survived} of {len(cases)}")
            failures += len(cases) - survived
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
