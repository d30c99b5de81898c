"""Reads routines.txt for the templates."""

import itertools
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from kinds import MPI_HANDLES, Argument, Passing, Variant, passing_of

ARGUMENT = re.compile(r"(?:(out|inout) )?(\w+)(?: (\w+))?(?:\[(.+)\])?(\?)?")


@dataclass(frozen=True)
class Specific:
    c_name: str
    arguments: list[Argument]
    passings: list[Passing]

    def declarations(self) -> list[str]:
        dummies = [passing.dummy for passing in self.passings if passing.dummy]
        return dummies + [local for passing in self.passings for local in passing.locals]


@dataclass(frozen=True)
class Routine:
    name: str
    group: str
    arguments: list[Argument]

    def specific(self, variant: Variant) -> Specific:
        passings = [passing_of(argument, variant) for argument in self.arguments]
        return Specific(self.name + "_layout" * variant.takes_layout, self.arguments, passings)

    def specifics(self) -> list[Specific]:
        """One for each list of types that a program may pass."""
        widths, truths = ("int64", "c_int"), (False, True)
        distinct: dict[tuple[str, ...], Specific] = {}
        for count, offset, is_f08, takes_layout in itertools.product(widths, widths, truths, truths):
            specific = self.specific(Variant(count, offset, is_f08, takes_layout))
            distinct.setdefault(tuple(passing.dummy for passing in specific.passings), specific)
        return list(distinct.values())

    def c_functions(self) -> list[Specific]:
        return list({specific.c_name: specific for specific in self.specifics()}.values())

    def dummy_names(self) -> str:
        return ", ".join(
            [argument.name for argument in self.arguments if argument.kind != "order"] + ["ierror"]
        )

    def heading(self) -> str:
        heading = f"subroutine typeflat_{self.name}({self.dummy_names()})"
        return " &\n    ".join(textwrap.wrap(heading, 110))

    def readable_dummies(self) -> list[str]:
        """The declarations, with a word in capitals where there is a choice of types."""
        words = {
            "count": "COUNT",
            "bytes": "OFFSET",
            "offset": "OFFSET",
            "anytype": "HANDLE(MPI_Datatype) or LAYOUT",
        }
        words |= {kind: f"HANDLE({name})" for kind, name in MPI_HANDLES.items()}
        dummies = []
        for argument in self.arguments:
            dummy = passing_of(argument, Variant()).dummy
            if argument.kind in words or argument.length:
                dummy = argument.dummy(words.get(argument.kind, dummy.partition(",")[0]))
            dummies.append(dummy)
        return [dummy for dummy in dummies if dummy]


def parse_argument(entry: str) -> Argument:
    found = ARGUMENT.fullmatch(entry)
    if not found:
        raise ValueError(f"routines.txt: cannot read the argument '{entry}'")
    intent, kind, name, length, mark = found.groups("")
    return Argument(kind, name or kind, intent or "in", length, bool(mark))


def read() -> list[Routine]:
    text = Path(__file__).with_name("routines.txt").read_text()
    routines, group = [], ""
    for line in re.sub(r"\n +", " ", text).splitlines():
        if line.startswith("== "):
            group = line.removeprefix("== ")
        elif line and not line.startswith("#"):
            name, _, entries = line.removesuffix(")").partition("(")
            routines.append(Routine(name, group, [parse_argument(entry) for entry in entries.split(", ")]))
    return routines
