"""The atomic operations that become compare-exchange loops, at every width, among four threads."""
from pathlib import Path

from harness import tool

DRIVER = Path(__file__).parent / "guests" / "contention.c"
# How each computes %new from %old and %x, all of type T.
INTEGER_MODELS = {
    "nand": "%both = and T %old, %x  %new = xor T %both, -1",
    "max": "%new = call T @llvm.smax.T(T %old, T %x)",
    "min": "%new = call T @llvm.smin.T(T %old, T %x)",
    "umax": "%new = call T @llvm.umax.T(T %old, T %x)",
    "umin": "%new = call T @llvm.umin.T(T %old, T %x)",
    "uinc_wrap": "%up = add T %old, 1  %wraps = icmp uge T %old, %x  "
                 "%new = select i1 %wraps, T 0, T %up",
    "udec_wrap": "%down = sub T %old, 1  %zero = icmp eq T %old, 0  %above = icmp ugt T %old, %x  "
                 "%wraps = or i1 %zero, %above  %new = select i1 %wraps, T %x, T %down",
}
FLOAT_MODELS = {
    "fadd": "%new = fadd T %old, %x",
    "fsub": "%new = fsub T %old, %x",
    "fmax": "%keep = fcmp ogt T %old, %x  %new = select i1 %keep, T %old, T %x",
    "fmin": "%keep = fcmp olt T %old, %x  %new = select i1 %keep, T %old, T %x",
}
OPERATIONS = [(name, f"i{bits}", bits) for name in INTEGER_MODELS for bits in (8, 16, 32, 64)] + [
    (name, *kind) for name in FLOAT_MODELS
    for kind in (("half", 16), ("float", 32), ("double", 64))]


def functions(name, type_, bits):
    def read(value):
        return (f"%{value}.wide = zext i64 %{value}.in to i65  "
                f"%{value}.bits = trunc i65 %{value}.wide to i{bits}  "
                f"%{value} = bitcast i{bits} %{value}.bits to T")

    def give(value):
        return (f"%bits = bitcast T %{value} to i{bits}  %wide = zext i{bits} %bits to i65  "
                "%result = trunc i65 %wide to i64  ret i64 %result")

    label = f"{name}.{type_}"
    convert = "sitofp" if name in FLOAT_MODELS else "trunc"
    return f"""
        @name.{label} = constant [{len(label) + 1} x i8] c"{label}\\00"
        define i64 @update.{label}(ptr %p, i64 %x.in) {{
            {read("x")}  %old = atomicrmw {name} ptr %p, T %x monotonic  {give("old")} }}
        define i64 @exchange.{label}(ptr %p, i64 %x.in) {{
            {read("x")}  %old = atomicrmw xchg ptr %p, T %x monotonic  {give("old")} }}
        define i64 @model.{label}(i64 %old.in, i64 %x.in) {{
            {read("old")}  {read("x")}  {(INTEGER_MODELS | FLOAT_MODELS)[name]}  {give("new")} }}
        define i64 @number.{label}(i32 %n) {{
            %long = sext i32 %n to i65  %x = {convert} i65 %long to T  {give("x")} }}
    """.replace("T", type_)


def test_no_update_is_lost(run):
    labels = [f"{name}.{type_}" for name, type_, _ in OPERATIONS]
    fields = [f"ptr @{field}.{label}" for label in labels
              for field in ("name", "update", "exchange", "model", "number")] + ["ptr null"] * 5
    text = ('target datalayout = "e-p:32:32-i64:64-n32"\n'
            f"@operations = constant [{len(fields)} x ptr] [{', '.join(fields)}]\n"
            + "".join(functions(*operation) for operation in OPERATIONS))
    tool("pnacl-opt", "-o", "operations.bc", stdin=text.encode()).expect_success()
    tool("pnacl-cc", "-O0", DRIVER, "operations.bc", "-o", "guest.pexe").expect_success()
    output = run("guest.pexe", level=0).expect_success().text
    assert output.splitlines() == [f"{label}: right" for label in labels]
