"""The arguments of the commands that analyse a file. It imports nothing, so --help is instant."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

SUMMARIES = {
    "categorize": "call each curve no_signal, sigmoidal, double_sigmoidal or ambiguous",
    "fit": "fit a model to each curve and measure it",
    "distribution": "estimate the distribution of each sample",
    "forecast": "continue each curve",
}


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


# The options that have a flag of their own, with its type and help.
Flags = dict[str, tuple[Callable[[str], object], str]]
_ASSAY_FLAGS: Flags = {
    "blank": (float, "the reading without cells, if no map gives it"),
    "control": (str, "the sample with which the others are compared"),
    "reference_targets": (_names, "for qPCR: the reference genes"),
    "dose_formula": (str, "what the dose metric follows, such as 'vmax * x / (km + x)'"),
}
FLAGS: dict[str, Flags] = {
    "categorize": {"rules": (str, "adaptive (default) or sicegar"), **_ASSAY_FLAGS},
    "fit": {
        **_ASSAY_FLAGS,
        "share": (_names, "parameters that all series have in common, such as baseline,amplitude"),
        "model": (str, "auto (default), logistic, gompertz, 4pl, scurve, formula and others"),
        "formula": (str, "arithmetic on x, such as 'vmax * x / (km + x)'"),
        "loss": (str, "linear (default) or robust"),
        "threshold": (float, "report where the curve crosses this level"),
    },
    "distribution": {"components": (int, "the number of S-curves")},
    "forecast": {
        "horizon": (int, "the number of steps to forecast; with --threshold it may be left out"),
        "period": (int, "the steps in one cycle"),
        "threshold": (float, "report when the curve will cross this level"),
    },
}
COMMON_FLAGS: Flags = {
    "assay": (str, "the kind of experiment (default: auto)"),
    "effort": (str, "quick (default) or thorough"),
    "dose_metric": (str, "the metric for the EC50 of a plate (default: observed_auc)"),
}
EXIT_STATUSES = (
    "Exit status: 0 if every series was analysed, 1 if the job or a write failed, "
    "2 if the input was refused, 3 if some series have errors."
)


def add_arguments(parser: argparse.ArgumentParser, operation: str) -> None:
    parser.epilog = EXIT_STATUSES
    parser.set_defaults(operation=operation)
    add = parser.add_argument
    add(
        "files",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="an instrument's exports, one for each plate; or a request as .json",
    )
    add("-o", "--output", type=_file(".csv", ".xlsx", ".json"), help="a .csv, .xlsx or .json file")
    add("--plot", type=_file(".png", ".svg"), help="a .png or .svg file of the plate")
    add("--series", metavar="ID", help="plot this series in place of the plate")
    views = "curves", "groups", "doses", "standards"
    add("--view", choices=views, help="plot this in place of the plate")
    add("--url", metavar="SERVER", help="use a running service, not this process")
    parser.set_defaults(watch=False, references=[])
    if operation == "forecast":
        add("--watch", action="store_true", help="forecast again whenever the file grows")
        text = "a finished run of the same kind; repeat for more"
        add("--references", type=Path, action="append", default=[], metavar="FILE", help=text)

    add = parser.add_argument_group("reading the file").add_argument
    add("--layout", type=Path, metavar="FILE", help="a plate map")
    add("--channel", help="which channel, if the file has several")
    add("--x-column", metavar="NAME")
    add("--y-column", metavar="NAME")
    add("--sd-column", metavar="NAME", help="standard deviations by which to weight the readings")
    add("--id-columns", metavar="A,B", type=_names)
    add("--x-unit", metavar="UNIT", help="the unit of times that do not state it")
    add("--interval", metavar="TIME", help="the time between reads of a file without times: 10min")

    add = parser.add_argument_group("options").add_argument
    for name, (kind, text) in (FLAGS[operation] | COMMON_FLAGS).items():
        add(f"--{name.replace('_', '-')}", type=kind, help=text)
    add("--options", type=_object, default={}, metavar="JSON", help="any other options")


def options_of(arguments: argparse.Namespace) -> dict[str, Any]:
    flags = {name: vars(arguments)[name] for name in FLAGS[arguments.operation] | COMMON_FLAGS}
    options = {**arguments.options, **{name: v for name, v in flags.items() if v is not None}}
    return {"model": "formula", **options} if flags.get("formula") else options


def _file(*suffixes: str) -> Any:
    def parse(text: str) -> Path:
        path = Path(text)
        if path.suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"must end in {' or '.join(suffixes)}")
        if not path.parent.is_dir():
            raise argparse.ArgumentTypeError(f"there is no folder {path.parent}")
        return path

    return parse


def _object(text: str) -> dict[str, Any]:
    try:
        options = json.loads(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"must be valid JSON ({error})") from None
    if not isinstance(options, dict):
        raise argparse.ArgumentTypeError("""must be a JSON object, such as '{"seed": 1}'""")
    return options
