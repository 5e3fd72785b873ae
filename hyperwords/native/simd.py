"""Vectors of float32 that live in registers, for kernels. LLVM turns them into the processor's own instructions.

Vectors take `+ - * /`, with each other or with a number. Each function here also takes tuples, and then works on
every member: `fma(x, rows, sums)` is one instruction for each of `rows`. That is how a kernel is unrolled.
Arrays are flat and contiguous, and offsets count their items.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Vector = Any  # For annotations: vectors exist only in compiled code.

_FEATURES = config.CPU_FEATURES if config.CPU_FEATURES is not None else codegen.get_host_cpu_features()
LANES = 16 if "+avx512f" in _FEATURES else 8  # Narrower registers, such as NEON's, are used in pairs.
SHORT = 8  # The lanes of a short vector, which holds one number for each of a tuple of full ones.
LINE = 16  # The floats of a cache line. Rows are padded to this.

_I32, _F32 = ir.IntType(32), ir.FloatType()
# NaN and infinity keep their meaning, so that a run that diverges can be seen to.
_FAST = ("nsz", "arcp", "contract", "reassoc", "afn")


class _VectorType(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(name=f"float32x{lanes}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, ir.VectorType(_F32, kind.lanes))


def padded(dim: int) -> int:
    """The floats that a row takes up."""
    return -(-dim // LINE) * LINE


def _each(result: Any, kinds: tuple[Any, ...], emit: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    """The signature and code of `emit(context, builder, *arguments)`, repeated over any tuples among the arguments."""
    count = max((len(kind) for kind in kinds if isinstance(kind, types.UniTuple)), default=0)

    def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        def argument(kind: Any, value: Any, index: int) -> Any:
            if isinstance(kind, types.UniTuple):
                kind, value = kind.dtype, builder.extract_value(value, index)
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value)
            wide = types.float32 if isinstance(kind, types.Float) else types.intp
            return context.cast(builder, value, kind, wide) if isinstance(kind, types.Number) else value

        results = [
            emit(context, builder, *(argument(kind, value, index) for kind, value in zip(kinds, values, strict=True)))
            for index in range(count or 1)
        ]
        if result == types.void:
            return context.get_dummy_value()
        return context.make_tuple(builder, signature.return_type, results) if count else results[0]

    return (types.UniTuple(result, count) if count and result != types.void else result)(*kinds), generate


def _lanewise(kinds: tuple[Any, ...], emit: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    """The same for `emit(builder, *vectors)`. Numbers among the arguments fill all lanes."""
    members = [kind.dtype if isinstance(kind, types.UniTuple) else kind for kind in kinds]
    result = next((kind for kind in members if isinstance(kind, _VectorType)), _VectorType(LANES))

    def spread(builder: Any, value: Any) -> Any:
        if isinstance(value.type, ir.VectorType):
            return value
        number = value if value.type == _F32 else builder.sitofp(value, _F32)
        first = builder.insert_element(ir.Constant(ir.VectorType(_F32, 1), None), number, _I32(0))
        return _shuffle(builder, first, first, [0] * result.lanes)

    return _each(result, kinds, lambda _, builder, *values: emit(builder, *(spread(builder, v) for v in values)))


def _shuffle(builder: Any, low: Any, high: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(low, high, ir.Constant(ir.VectorType(_I32, len(lanes)), lanes))


def _llvm(builder: Any, name: str, result: Any, *values: Any, fast: tuple[str, ...] = _FAST) -> Any:
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [v.type for v in values]), name)
    return builder.call(function, values, fastmath=fast)


def _math(name: str, fast: tuple[str, ...] = _FAST) -> Callable[..., Any]:
    return lambda builder, *vs: _llvm(builder, f"llvm.{name}.v{vs[0].type.count}f32", vs[0].type, *vs, fast=fast)


def _address(context: Any, builder: Any, array: Any, offset: Any, lanes: int) -> Any:
    if config.BOUNDSCHECK:
        for end in (offset, builder.add(offset, offset.type(lanes - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.bitcast(builder.gep(array.data, [offset], inbounds=True), ir.VectorType(_F32, lanes).as_pointer())


def _load(array: Any, offset: Any, lanes: int) -> Any:
    def emit(context: Any, builder: Any, array: Any, offset: Any) -> Any:
        return builder.load(_address(context, builder, array, offset, lanes), align=4)

    return _each(_VectorType(lanes), (array, offset), emit) if array.dtype == types.float32 else None


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    return _load(array, offset, LANES)


@intrinsic
def load_short(_: Any, array: Any, offset: Any) -> Any:
    return _load(array, offset, SHORT)


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, array: Any, offset: Any, vector: Any) -> None:
        builder.store(vector, _address(context, builder, array, offset, vector.type.count), align=4)

    return _each(types.void, (array, offset, vector), emit) if array.dtype == types.float32 else None


@intrinsic
def add_into(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Add to what is stored. Members of a tuple go in turn, so two for the same place both count."""

    def emit(context: Any, builder: Any, array: Any, offset: Any, vector: Any) -> None:
        address = _address(context, builder, array, offset, vector.type.count)
        builder.store(builder.fadd(builder.load(address, align=4), vector), address, align=4)

    return _each(types.void, (array, offset, vector), emit) if array.dtype == types.float32 else None


def _prefetch(array: Any, offset: Any, writing: int) -> Any:
    def emit(context: Any, builder: Any, array: Any, offset: Any) -> None:
        line = builder.bitcast(builder.gep(array.data, [offset]), ir.IntType(8).as_pointer())
        _llvm(builder, "llvm.prefetch.p0", ir.VoidType(), line, _I32(writing), _I32(3), _I32(1), fast=())

    return _each(types.void, (array, offset), emit)


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Ask for the cache line of this item. An offset outside the array is harmless."""
    return _prefetch(array, offset, writing=0)


@intrinsic
def claim(_: Any, array: Any, offset: Any) -> Any:
    """Prefetch a line that will be written, and so take it from the other cores now."""
    return _prefetch(array, offset, writing=1)


@intrinsic
def pick(_: Any, array: Any, offset: Any) -> Any:
    """`array[offset]`, for a tuple of offsets."""

    def emit(context: Any, builder: Any, array: Any, offset: Any) -> Any:
        if config.BOUNDSCHECK:
            cgutils.do_boundscheck(context, builder, offset, array.nitems)
        return builder.load(builder.gep(array.data, [offset], inbounds=True))

    return _each(array.dtype, (array, offset), emit)


@intrinsic
def offsets(_: Any, index: Any, step: Any, start: Any) -> Any:
    """`index * step + start`, for a tuple of whole numbers."""
    return _each(types.intp, (index, step, start), lambda _, b, index, step, start: b.add(b.mul(index, step), start))


@intrinsic
def counting_from(_: Any, start: Any, members: Any) -> Any:
    """The tuple `start, start + 1, ...`, as long as `members`."""

    def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        numbers = [builder.add(values[0], values[0].type(step)) for step in range(len(members))]
        return context.make_tuple(builder, signature.return_type, numbers)

    return types.UniTuple(types.intp, len(members))(types.intp, members), generate


@intrinsic
def splat(_: Any, number: Any) -> Any:
    return _lanewise((number,), lambda builder, vector: vector)


@intrinsic
def zeros_for(_: Any, members: Any) -> Any:
    """A tuple of zero vectors, as long as this one."""
    return _lanewise((members,), lambda builder, vector: ir.Constant(vector.type, None))


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`"""
    return _lanewise((a, b, c), _math("fmuladd", ()))


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    return _lanewise((a, b), lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), b, a))


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return _lanewise((a, b), lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a))


@intrinsic
def where_negative(_: Any, test: Any, a: Any, b: Any) -> Any:
    """`a` in the lanes where `test` is below zero, and `b` in the others."""

    def emit(builder: Any, test: Any, a: Any, b: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", test, ir.Constant(test.type, None)), a, b)

    return _lanewise((test, a, b), emit)


@intrinsic
def absolute(_: Any, a: Any) -> Any:
    return _lanewise((a,), _math("fabs"))


@intrinsic
def rounded(_: Any, a: Any) -> Any:
    return _lanewise((a,), _math("rint"))


@intrinsic
def power_of_two(_: Any, whole: Any) -> Any:
    """2 to the power of whole numbers from -126 to 127, by writing the exponent's bits."""

    def emit(builder: Any, whole: Any) -> Any:
        bits = ir.VectorType(_I32, whole.type.count)
        exponent = builder.add(builder.fptosi(whole, bits), ir.Constant(bits, [127] * bits.count))
        return builder.bitcast(builder.shl(exponent, ir.Constant(bits, [23] * bits.count)), whole.type)

    return _lanewise((whole,), emit)


@intrinsic
def over_root(_: Any, a: Any, b: Any) -> Any:
    """`a / sqrt(b)` for finite, positive `b`, by the processor's estimate and a refinement where that is faster."""
    return _lanewise(
        (a, b), lambda builder, a, b: builder.fdiv(a, _math("sqrt", ("fast",))(builder, b), flags=("fast",))
    )


@intrinsic
def total(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, vector: Any) -> Any:
        return _llvm(builder, f"llvm.vector.reduce.fadd.v{vector.type.count}f32", _F32, _F32(0), vector)

    return _each(types.float32, (vector,), emit)


@intrinsic
def totals(_: Any, vectors: Any) -> Any:
    """The totals of up to SHORT vectors, as one short vector. They are added while they are transposed."""

    def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        parts = cgutils.unpack_tuple(builder, values[0])
        parts += [ir.Constant(parts[0].type, None)] * (SHORT - len(parts))
        run = LANES  # Each total is still spread over this many adjacent lanes.
        while run > 1:
            run //= 2
            pairs = zip(parts[::2], parts[1::2], strict=True) if len(parts) > 1 else [(parts[0], parts[0])]
            firsts = [lane for lane in range(min(len(parts), 2) * LANES) if lane // run % 2 == 0]
            seconds = [lane + run for lane in firsts]
            parts = [
                builder.fadd(_shuffle(builder, *pair, firsts), _shuffle(builder, *pair, seconds)) for pair in pairs
            ]
        return parts[0]

    return _VectorType(SHORT)(vectors), generate


@intrinsic
def weighted_sum(_: Any, numbers: Any, vectors: Any, start: Any) -> Any:
    """`start + numbers[0] * vectors[0] + numbers[1] * vectors[1] + ...`, where the numbers fill whole vectors."""

    def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        result = values[2]
        for pair in zip(*(cgutils.unpack_tuple(builder, value) for value in values[:2]), strict=True):
            result = _math("fmuladd", ())(builder, *pair, result)
        return result

    return start(numbers, vectors, start), generate


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    @type_callable(symbol)
    def result_type(context: Any) -> Callable[..., Any]:
        return lambda a, b: next((kind for kind in (a, b) if isinstance(kind, _VectorType)), None)

    def emit(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=("contract",))

    def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        return _lanewise(signature.args, emit)[1](context, builder, signature, values)

    for kinds in ((_VectorType, _VectorType), (_VectorType, types.Number), (types.Number, _VectorType)):
        lower_builtin(symbol, *kinds)(generate)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)
