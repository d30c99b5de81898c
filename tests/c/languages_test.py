"""Fails when a function of C++ is missing from C, or one of C from Fortran.

usage: languages_test.py HEADER_FOLDER [GENERATED_FORTRAN_MODULE]
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Headers of C++ types and templates. C takes arrays in their place.
CPP_ONLY_HEADERS = set(
    "adios2 box chunks coordinates decomposition element error file_options hdf5 indices members segment "
    "selection".split()
)
CPP_ONLY = {
    *"Layout::of Layout::data Layout::name Layout::named Layout::element_types".split(),
    *"Datatype::get Datatype::release AnyType::datatype AnyType::layout".split(),
    *"Staged::size StagedRead::size predefined_type mpi_error_class simd_target".split(),
}
# The C function that does the job, where it has another name.
IN_C = {
    "structure": "layout_struct",
    "pack_from": "pack_piece",
    "unpack_from": "unpack_piece",
    "copy_box": "box_copy",
    "fill_box": "box_fill",
    "halo_exchange": "exchange_create_halo",
    "redistribution": "exchange_create_redistribution",
    "Request::report": "request_wait",
    "StagedRead::finish": "staged_finish",
    **{f"Layout::{name}": "layout_next_segments" for name in ("segments", "segment_list")},
    **{f"Layout::{name}": "layout_get_extent" for name in ("lower_bound", "upper_bound", "extent")},
    **{f"Layout::true_{name}": "layout_get_true_extent" for name in ("lower_bound", "upper_bound", "extent")},
    **{
        f"{of}::{name}": "staged_get" for of in ("Staged", "StagedRead") for name in ("data", "count", "type")
    },
}

CLASS = re.compile(r"(?:class|struct) (?:\[\[\w+\]\] )?(\w+).*\{$")
FUNCTION = re.compile(r"(?:  )?(?!return|friend|explicit|using)[\w\[][^=(]* \*?([a-z]\w*)\(")


def functions_in(header: Path) -> Iterator[str]:
    """The public functions, by name: overloads count as one. It relies on clang-format's indentation."""
    owner, is_public = "", True
    for line in header.read_text().splitlines():
        if found := CLASS.match(line):
            owner, is_public = found[1] + "::", line.startswith("struct")
        elif line == "};":
            owner, is_public = "", True
        elif line in (" public:", " private:"):
            is_public = line == " public:"
        elif is_public and line.startswith(" ") == bool(owner) and (found := FUNCTION.match(line)):
            yield owner + found[1]


def c_names_for(function: str) -> set[str]:
    if function in IN_C:
        return {IN_C[function]}
    snake_case = re.sub(r"(?<=[a-z])(?=[A-Z])|::", "_", function).lower()
    return {snake_case, f"layout_{snake_case}"}


def faults(headers: Path, module: Path | None) -> Iterator[str]:
    c = set(re.findall(r"^\w.* typeflat_(\w+)\(", (headers / "typeflat.h").read_text(), re.MULTILINE))
    shared = [header for header in headers.glob("*.hpp") if header.stem not in CPP_ONLY_HEADERS]
    cpp = {function for header in shared for function in functions_in(header)}
    for function in sorted(cpp - CPP_ONLY):
        if not c & c_names_for(function):
            yield f"C lacks {function}: add it to typeflat.h"
    for function in sorted((CPP_ONLY | set(IN_C)) - cpp):
        yield f"this test lists {function}, which C++ lacks"
    if module:
        fortran = set(re.findall(r'name="typeflat_(\w+)"', re.sub(r"&\n *&", "", module.read_text())))
        for function in sorted(c - fortran):
            yield f"Fortran lacks typeflat_{function}: add it to lib/fortran/routines.txt"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else None)) or 0)
