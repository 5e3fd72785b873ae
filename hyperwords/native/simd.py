"""Vectors of float32 that live in registers, for kernels. LLVM turns them into the processor's own instructions.

Vectors take `+ - * /`, with each other or with a number. Each function here also takes tuples, and then works on
every member: `fma(x, rows, sums)` is one instruction for each of `rows`. That is how a kernel is unrolled.
Arrays are flat and contiguous, and offsets count their items.
"""

from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.extending import intrinsic

from hyperwords.native.vector_type import F32, I32, LANES, VectorType, call_llvm, each, lanewise, llvm_math, shuffle

Vector = Any  # For annotations: vectors exist only in compiled code.

SHORT = 8  # The lanes of a short vector, which holds one number for each of a tuple of full ones.
CACHE_LINE_FLOATS = 16  # Rows are padded to this.


def padded(dim: int) -> int:
    """The floats that a row takes up."""
    return -(-dim // CACHE_LINE_FLOATS) * CACHE_LINE_FLOATS


def _address(context: Any, builder: Any, array: Any, offset: Any, lanes: int) -> Any:
    if config.BOUNDSCHECK:
        for end in (offset, builder.add(offset, offset.type(lanes - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.bitcast(builder.gep(array.data, [offset], inbounds=True), ir.VectorType(F32, lanes).as_pointer())


def _load(array: Any, offset: Any, lanes: int) -> Any:
    def emit(context: Any, builder: Any, array: Any, offset: Any) -> Any:
        return builder.load(_address(context, builder, array, offset, lanes), align=4)

    return each(VectorType(lanes), (array, offset), emit) if array.dtype == types.float32 else None


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    return _load(array, offset, LANES)


@intrinsic
def load_short(_: Any, array: Any, offset: Any) -> Any:
    return _load(array, offset, SHORT)


@intrinsic
def load_double(_: Any, array: Any, offset: Any) -> Any:
    """Two short vectors as one."""
    return _load(array, offset, 2 * SHORT)


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, array: Any, offset: Any, vector: Any) -> None:
        builder.store(vector, _address(context, builder, array, offset, vector.type.count), align=4)

    return each(types.void, (array, offset, vector), emit) if array.dtype == types.float32 else None


@intrinsic
def add_into(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Add to what is stored. Members of a tuple go in turn, so two for the same place both count."""

    def emit(context: Any, builder: Any, array: Any, offset: Any, vector: Any) -> None:
        address = _address(context, builder, array, offset, vector.type.count)
        builder.store(builder.fadd(builder.load(address, align=4), vector), address, align=4)

    return each(types.void, (array, offset, vector), emit) if array.dtype == types.float32 else None


def _prefetch(array: Any, offset: Any, writing: int) -> Any:
    def emit(context: Any, builder: Any, array: Any, offset: Any) -> None:
        item = builder.bitcast(builder.gep(array.data, [offset]), ir.IntType(8).as_pointer())
        call_llvm(builder, "llvm.prefetch.p0", ir.VoidType(), item, I32(writing), I32(3), I32(1), fast=())

    return each(types.void, (array, offset), emit)


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Ask for the cache line of this item. An offset outside the array is harmless."""
    return _prefetch(array, offset, writing=0)


@intrinsic
def prefetch_to_write(_: Any, array: Any, offset: Any) -> Any:
    """Prefetch a cache line that will be written, and so take it from the other cores now."""
    return _prefetch(array, offset, writing=1)


@intrinsic
def keep_rolled(_: Any) -> Any:
    """Keep LLVM from unrolling the loop that this is in. Where a loop fills the registers, that would spill them."""

    def emit(context: Any, builder: Any) -> None:
        nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
        builder.call(nothing, [], attrs=("convergent", "nounwind"))

    return each(types.void, (), emit)


@intrinsic
def pick(_: Any, array: Any, offset: Any) -> Any:
    """`array[offset]`, for a tuple of offsets."""

    def emit(context: Any, builder: Any, array: Any, offset: Any) -> Any:
        if config.BOUNDSCHECK:
            cgutils.do_boundscheck(context, builder, offset, array.nitems)
        return builder.load(builder.gep(array.data, [offset], inbounds=True))

    return each(array.dtype, (array, offset), emit)


@intrinsic
def offsets(_: Any, index: Any, step: Any, start: Any) -> Any:
    """`index * step + start`, for a tuple of whole numbers."""
    return each(types.intp, (index, step, start), lambda _, b, index, step, start: b.add(b.mul(index, step), start))


@intrinsic
def counting_from(_: Any, start: Any, members: Any) -> Any:
    """The tuple `start, start + 1, ...`, as long as `members`."""

    def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        numbers = [builder.add(values[0], values[0].type(step)) for step in range(len(members))]
        return context.make_tuple(builder, signature.return_type, numbers)

    return types.UniTuple(types.intp, len(members))(types.intp, members), generate


@intrinsic
def splat(_: Any, number: Any) -> Any:
    return lanewise((number,), lambda builder, vector: vector)


@intrinsic
def zeros_for(_: Any, members: Any) -> Any:
    """A tuple of zero vectors, as long as this one. They are -0.0, the zero whose addition LLVM may leave out."""
    return lanewise((members,), lambda builder, vector: ir.Constant(vector.type, [-0.0] * vector.type.count))


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`"""
    return lanewise((a, b, c), llvm_math("fmuladd", ()))


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    return lanewise((a, b), lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), b, a))


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return lanewise((a, b), lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a))


@intrinsic
def where_negative(_: Any, test: Any, a: Any, b: Any) -> Any:
    """`a` in the lanes where `test` is below zero, and `b` in the others."""

    def emit(builder: Any, test: Any, a: Any, b: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", test, ir.Constant(test.type, None)), a, b)

    return lanewise((test, a, b), emit)


@intrinsic
def absolute(_: Any, a: Any) -> Any:
    return lanewise((a,), llvm_math("fabs"))


@intrinsic
def rounded(_: Any, a: Any) -> Any:
    return lanewise((a,), llvm_math("rint"))


@intrinsic
def power_of_two(_: Any, whole: Any) -> Any:
    """2 to the power of whole numbers from -126 to 127, by writing the exponent's bits."""

    def emit(builder: Any, whole: Any) -> Any:
        bits = ir.VectorType(I32, whole.type.count)
        exponent = builder.add(builder.fptosi(whole, bits), ir.Constant(bits, [127] * bits.count))
        return builder.bitcast(builder.shl(exponent, ir.Constant(bits, [23] * bits.count)), whole.type)

    return lanewise((whole,), emit)


@intrinsic
def over_root(_: Any, a: Any, b: Any) -> Any:
    """`a / sqrt(b)` for finite, positive `b`, by the processor's estimate and a refinement where that is faster."""
    return lanewise(
        (a, b), lambda builder, a, b: builder.fdiv(a, llvm_math("sqrt", ("fast",))(builder, b), flags=("fast",))
    )


@intrinsic
def total(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, vector: Any) -> Any:
        return call_llvm(builder, f"llvm.vector.reduce.fadd.v{vector.type.count}f32", F32, F32(0), vector)

    return each(types.float32, (vector,), emit)


@intrinsic
def largest(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, vector: Any) -> Any:
        return call_llvm(builder, f"llvm.vector.reduce.fmax.v{vector.type.count}f32", F32, vector, fast=("nnan",))

    return each(types.float32, (vector,), emit)


@intrinsic
def totals(_: Any, firsts: Any, seconds: Any) -> Any:
    """The totals of two tuples of up to SHORT vectors, as a double vector. They are added as they are transposed."""

    def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        def add_halves(parts: list[Any], run: int) -> list[Any]:
            """Add neighbouring runs of lanes, and put the sums of two vectors in one."""
            block = 4 if run == 1 else LANES
            places = product(range(0, LANES, block), (0, LANES), range(block))
            evens = [start + side + lane for start, side, lane in places if lane // run % 2 == 0]
            odds, pairs = [lane + run for lane in evens], zip(parts[::2], parts[1::2], strict=True)
            return [builder.fadd(shuffle(builder, *pair, evens), shuffle(builder, *pair, odds)) for pair in pairs]

        parts = []
        for value in values:
            parts += cgutils.unpack_tuple(builder, value)
            parts += [ir.Constant(parts[0].type, None)] * (-len(parts) % SHORT)
        # Shuffles within a block of four lanes are the cheap ones, so two rounds of those come first.
        for run in (1, 1, 4, 4)[: LANES.bit_length() - 1]:
            parts = add_halves(parts, run)
        return shuffle(builder, parts[0], parts[-1], list(range(2 * SHORT)))

    return VectorType(2 * SHORT)(firsts, seconds), generate


@intrinsic
def outer_fma(_: Any, vectors: Any, array: Any, starts: Any, sums: Any) -> Any:
    """`sums[i][j] + vectors[i] * load(array, starts[j])`, for every i and j.

    Each load is used up before the next, which spares AVX2's registers. On Arm, LLVM would not unroll a loop for this.
    """

    def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        loading, emit_load = _load(array, starts.dtype, LANES)
        totals = [cgutils.unpack_tuple(builder, row) for row in cgutils.unpack_tuple(builder, values[3])]
        for at, start in enumerate(cgutils.unpack_tuple(builder, values[2])):
            loaded = emit_load(context, builder, loading, [values[1], start])
            for vector, row in zip(cgutils.unpack_tuple(builder, values[0]), totals, strict=True):
                row[at] = llvm_math("fmuladd", ())(builder, vector, loaded, row[at])
        return context.make_tuple(builder, sums, [context.make_tuple(builder, sums.dtype, row) for row in totals])

    return sums(vectors, array, starts, sums), generate


@intrinsic
def weighted_sum(_: Any, numbers: Any, vectors: Any, start: Any) -> Any:
    """`start + numbers[0] * vectors[0] + numbers[1] * vectors[1] + ...`, where the numbers fill whole vectors."""

    def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        result = values[2]
        for pair in zip(*(cgutils.unpack_tuple(builder, value) for value in values[:2]), strict=True):
            result = llvm_math("fmuladd", ())(builder, *pair, result)
        return result

    return start(numbers, vectors, start), generate
