"""How each kind of argument in routines.txt passes from Fortran to C."""

from dataclasses import dataclass, field

# Each is typeflat_NAME in both languages. C passes a handle by value, and a record by address.
HANDLES = ("layout", "file", "staged", "exchange", "request")
RECORDS = ("segment", "piece", "halo_step", "io_report")

MPI_HANDLES = {
    "comm": "MPI_Comm",
    "datatype": "MPI_Datatype",
    "info": "MPI_Info",
    "op": "MPI_Op",
    "fh": "MPI_File",
}
INTEGERS = {"count": "int64_t", "bytes": "int64_t", "offset": "MPI_Offset", "int": "int", "int64": "int64_t"}


@dataclass(frozen=True)
class Argument:
    kind: str
    name: str
    intent: str
    length: str
    is_optional: bool

    @property
    def is_by_value(self) -> bool:
        return self.intent == "in" and not self.length

    def dummy(self, declared: str) -> str:
        shape = f"({self.length})" * bool(self.length)
        return f"{declared}, intent({self.intent}){', optional' * self.is_optional} :: {self.name}{shape}"

    def bound(self, declared: str) -> str:
        return (
            f"{declared}{', value' if self.is_by_value else ', optional' * self.is_optional} :: {self.name}"
        )

    def in_c(self, declared: str) -> str:
        return declared if self.is_by_value else f"{'const ' * (self.intent == 'in')}{declared}*"


@dataclass(frozen=True)
class Variant:
    """One specific routine of a generic one."""

    count: str = "int64"
    offset: str = "int64"
    is_f08: bool = False
    takes_layout: bool = False


@dataclass
class Passing:
    c_type: str
    bound: str  # The declaration in the interface to C.
    dummy: str  # The one that programs see; empty if they pass nothing.
    actual: str  # What goes to C.
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)  # These see and may set the error class, `code`.
    locals: list[str] = field(default_factory=list)


def by_address(a: Argument, c_type: str, declared: str, address: str = "") -> Passing:
    """Of any rank, or a generic routine would refuse a matrix, and the element at which a list starts."""
    attributes = f"contiguous, target, intent({'in' if a.intent == 'in' else 'inout'})"
    passing = Passing(
        f"{'const ' * (a.intent == 'in')}{c_type}*",
        f"type(c_ptr), value :: {a.name}",
        f"{declared}, {attributes}{', optional' * a.is_optional} :: {a.name}(..)",
        address or f"c_loc({a.name})",
    )
    if a.is_optional:
        passing.locals = [f"type(c_ptr) :: c_{a.name}"]
        passing.before = [f"c_{a.name} = c_null_ptr", f"if (present({a.name})) c_{a.name} = {passing.actual}"]
        passing.actual = f"c_{a.name}"
    return passing


def widened_array(a: Argument) -> Passing:
    wide, length = f"wide_{a.name}", f"int({a.length}, int64)"
    address = (
        f"room_in({wide}, {length})" if a.intent == "out" else f"widen(c_loc({a.name}), {wide}, {length})"
    )
    passing = by_address(a, INTEGERS[a.kind], "integer", address)
    passing.locals.append(f"type(wide_array), target :: {wide}")
    if a.intent != "in":
        passing.after = [f"call narrow_all({wide}, c_loc({a.name}), {length}, '{a.name}', code)"]
    return passing


def integer(a: Argument, variant: Variant) -> Passing:
    in_c = "c_int" if a.kind == "int" else "int64"
    given = {"count": variant.count, "bytes": variant.offset, "offset": variant.offset}.get(a.kind, in_c)
    declared = "integer" if given == "c_int" else "integer(int64)"
    if a.length:
        return by_address(a, INTEGERS[a.kind], declared) if given == in_c else widened_array(a)
    passing = Passing(a.in_c(INTEGERS[a.kind]), a.bound(f"integer({in_c})"), a.dummy(declared), a.name)
    if given != in_c and a.intent == "in":
        passing.actual = f"int({a.name}, int64)"
    elif given != in_c:
        passing.actual = f"wide_{a.name}"
        passing.locals = [f"integer(int64) :: wide_{a.name}"]
        passing.before = [f"wide_{a.name} = {a.name}"] * (a.intent == "inout")
        passing.after = [f"call narrow(wide_{a.name}, {a.name}, '{a.name}', code)"]
    return passing


def logical(a: Argument) -> Passing:
    passing = Passing(a.in_c("int"), a.bound("integer(c_int)"), a.dummy("logical"), f"merge(1, 0, {a.name})")
    if a.intent == "out":
        passing.actual = f"c_{a.name}"
        passing.locals = [f"integer(c_int) :: c_{a.name}"]
        passing.after = [f"if (code == 0) {a.name} = c_{a.name} /= 0"]
    return passing


def mpi_handle(a: Argument, kind: str, variant: Variant) -> Passing:
    declared = f"type({MPI_HANDLES[kind]})" if variant.is_f08 else "integer"
    value = a.name + "%MPI_VAL" * variant.is_f08
    in_c = f"integer({kind}_kind)"
    passing = Passing(a.in_c(MPI_HANDLES[kind]), a.bound(in_c), a.dummy(declared), f"{kind}_f2c({value})")
    if a.intent == "out":
        passing.actual = f"c_{a.name}"
        passing.locals = [f"{in_c} :: c_{a.name}"]
        passing.after = [f"if (code == 0) {value} = {kind}_c2f(c_{a.name})"]
    elif a.length:
        index = f"i_{a.name}"
        each = f"{a.name}({index})" + "%MPI_VAL" * variant.is_f08
        passing.actual = f"[{in_c} :: ({kind}_f2c({each}), {index} = 1, size({a.name}))]"
        passing.bound = f"{in_c} :: {a.name}(*)"
        passing.locals = [f"integer :: {index}"]
    return passing


def handle(a: Argument, kind: str) -> Passing:
    declared = f"type(typeflat_{kind})"
    if a.length:
        return by_address(a, f"typeflat_{kind}", declared)
    if a.is_optional:
        return Passing(f"typeflat_{kind}*", a.bound(declared), a.dummy(declared), a.name)
    passing = Passing(
        a.in_c(f"typeflat_{kind}"), a.bound("type(c_ptr)"), a.dummy(declared), f"{a.name}%handle"
    )
    if kind == "staged" and a.intent == "out":
        passing.after = [f"if (code == 0) call describe({a.name}, code)"]
    return passing


def record(a: Argument) -> Passing:
    declared = f"type(typeflat_{a.kind})"
    if a.length:
        return by_address(a, f"typeflat_{a.kind}", declared)
    c_type = f"{'const ' * (a.intent == 'in')}typeflat_{a.kind}*"
    return Passing(c_type, f"{declared}{', optional' * a.is_optional} :: {a.name}", a.dummy(declared), a.name)


def buffer(a: Argument) -> Passing:
    return by_address(a, "void", "type(*)", f"buffer_f2c(c_loc({a.name}))")


def held(a: Argument) -> Passing:
    """Without `contiguous`, the compiler passes the program's own memory."""
    passing = by_address(a, "void", "type(*)", f"address_if_contiguous({a.name})")
    passing.dummy = f"type(*), target, asynchronous{', intent(inout)' * (a.intent != 'in')} :: {a.name}(..)"
    passing.after = [f"if (code /= 0) call explain_if_section({a.name}, '{a.name}')"]
    return passing


def text(a: Argument) -> Passing:
    if a.intent == "in":
        bound = f"character(kind=c_char) :: {a.name}(*)"
        return Passing("const char*", bound, a.dummy("character(*)"), f"trim({a.name})//c_null_char")
    return Passing(
        "const char**",
        f"type(c_ptr) :: {a.name}",
        a.dummy("character(:), allocatable"),
        f"c_{a.name}",
        before=[f"c_{a.name} = c_null_ptr"],
        after=[f"if (present({a.name})) " * a.is_optional + f"call copy_text(c_{a.name}, {a.name})"],
        locals=[f"type(c_ptr) :: c_{a.name}"],
    )


def status(a: Argument) -> Passing:
    passing = Passing("MPI_Status*", f"type(c_ptr), value :: {a.name}", "", "")
    passing.locals = ["integer(int64), target :: c_status(status_words)"]
    if a.intent == "in":
        passing.c_type = "const MPI_Status*"
        passing.dummy = f"type(*), contiguous, target, intent(in) :: {a.name}(..)"
        passing.actual = f"status_f2c(c_loc({a.name}), c_loc(c_status))"
    else:
        passing.dummy = a.dummy("integer(int64)")
        passing.actual = f"status_if(logical(present({a.name}), c_bool), c_loc(c_status))"
        passing.after = [f"if (present({a.name})) {a.name} = status_bytes(code, c_loc(c_status))"]
    return passing


def passing_of(a: Argument, variant: Variant) -> Passing:
    kind = a.kind
    if kind == "anytype":
        kind = "layout" if variant.takes_layout else "datatype"
    if kind in INTEGERS:
        return integer(a, variant)
    if kind in MPI_HANDLES:
        return mpi_handle(a, kind, variant)
    if kind in HANDLES:
        return handle(a, kind)
    if kind in RECORDS:
        return record(a)
    if kind == "order":
        return Passing("int", a.bound("integer(c_int)"), "", "order_fortran()")
    others = {"logical": logical, "buffer": buffer, "held": held, "text": text, "status": status}
    if kind not in others:
        raise ValueError(f"routines.txt: the argument {a.name} has the unknown kind {kind}")
    return others[kind](a)
