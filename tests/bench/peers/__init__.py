"""The other tools, and how each enters a race."""

import functools
import importlib.util
import json
import os
import re
import shutil
import sys
from pathlib import Path

from inputs import TEXT_KEY_INPUTS
from race import Entrant, Race
from workspace import run

from peers import clickhouse_jobs, text_tools

FOLDER = Path(__file__).parent
MODULES = {"Polars": "polars", "DuckDB": "duckdb", "NumPy": "numpy", "CuPy": "cupy", "bottleneck": "bottleneck"}
MODULES |= {"ClickHouse": "chdb"}
VERSION_COMMANDS = {"Miller": ["mlr", "--version"], "mawk": ["mawk", "-W", "version"], "uniq": ["uniq", "--version"]}
NAMES = [*MODULES, *VERSION_COMMANDS]


@functools.cache
def version_of(name):
    """None if it is not installed."""
    if name in VERSION_COMMANDS:
        command = VERSION_COMMANDS[name]
        return shutil.which(command[0]) and re.search(r"\d[\d.]+", run(command).stdout.decode())[0]
    if not importlib.util.find_spec(MODULES[name]):
        return None
    return (
        run([sys.executable, "-c", f"import {MODULES[name]} as peer; print(peer.__version__)"]).stdout.decode().strip()
    )


def available(space, names):
    """Reports those that are missing, and the versions of the rest."""
    versions = {}
    for name in names:
        if name.lower() in space.options.without:
            space.report.skip(f"{name} was left out")
        elif version := version_of(name):
            versions[name] = version
        else:
            space.report.skip(f"{name} is not installed")
    if versions:
        space.report.results["machine"].update(versions)
        space.report.say(f"Peers: {', '.join(f'{name} {version}' for name, version in versions.items())}.")
    return list(versions)


def script(name):
    """The start of a command that runs a peer's Python."""
    path = os.pathsep.join(filter(None, [str(FOLDER.parent), os.environ.get("PYTHONPATH")]))
    return ["env", f"PYTHONPATH={path}", sys.executable, FOLDER / f"with_{name.lower()}.py"]


def clickhouse(race: Race, query: str, columns: str = "") -> Entrant:
    """ClickHouse with a section's own SQL; see with_clickhouse.py."""
    command = [*script("ClickHouse"), query, columns, race.source, race.output]
    return Entrant("ClickHouse", command, answer="cells", times_itself=True)


def entrant(name, race):
    """None if that peer cannot do the job."""
    if name == "ClickHouse" and race.job.name not in clickhouse_jobs.JOBS:
        return None
    if name not in MODULES:
        return text_tools.entrant(name, race)
    with race.path.open("rb") as file:
        layout = race.data.types or (file.readline().decode().strip() if race.data.suffix == ".csv" else "")
        if race.data.suffix == ".jsonl":
            layout = ",".join(json.loads(file.readline()))
    if race.data in TEXT_KEY_INPUTS:  # a name with a type after it is not looked up in a peer's TYPES
        layout = layout.replace("state", "state String")
    command = [*script(name), race.job.name, layout, race.source, race.output]
    return Entrant(name, command, answer="bytes" if race.data.types else "cells", times_itself=True)
