"""The type of a vector of float32 in registers, its operators, and how an operation on it becomes LLVM's code."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import lower_builtin, models, register_model, type_callable

_FEATURES = config.CPU_FEATURES if config.CPU_FEATURES is not None else codegen.get_host_cpu_features()
LANES = 16 if "+avx512f" in _FEATURES else 8  # Narrower registers, such as NEON's, are used in pairs.

I32, F32 = ir.IntType(32), ir.FloatType()
# NaN and infinity keep their meaning, so that a run that diverges can be seen to.
_FAST = ("nsz", "arcp", "contract", "reassoc", "afn")


class VectorType(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(name=f"float32x{lanes}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, ir.VectorType(F32, kind.lanes))


def each(result: Any, kinds: tuple[Any, ...], emit: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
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


def lanewise(kinds: tuple[Any, ...], emit: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    """The same for `emit(builder, *vectors)`. Numbers among the arguments fill all lanes."""
    members = [kind.dtype if isinstance(kind, types.UniTuple) else kind for kind in kinds]
    result = next((kind for kind in members if isinstance(kind, VectorType)), VectorType(LANES))

    def spread(builder: Any, value: Any) -> Any:
        if isinstance(value.type, ir.VectorType):
            return value
        number = value if value.type == F32 else builder.sitofp(value, F32)
        first = builder.insert_element(ir.Constant(ir.VectorType(F32, 1), None), number, I32(0))
        return shuffle(builder, first, first, [0] * result.lanes)

    return each(result, kinds, lambda _, builder, *values: emit(builder, *(spread(builder, v) for v in values)))


def shuffle(builder: Any, low: Any, high: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(low, high, ir.Constant(ir.VectorType(I32, len(lanes)), lanes))


def call_llvm(builder: Any, name: str, result: Any, *values: Any, fast: tuple[str, ...] = _FAST) -> Any:
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [v.type for v in values]), name)
    return builder.call(function, values, fastmath=fast)


def llvm_math(name: str, fast: tuple[str, ...] = _FAST) -> Callable[..., Any]:
    return lambda builder, *vs: call_llvm(builder, f"llvm.{name}.v{vs[0].type.count}f32", vs[0].type, *vs, fast=fast)


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    @type_callable(symbol)
    def result_type(context: Any) -> Callable[..., Any]:
        return lambda a, b: next((kind for kind in (a, b) if isinstance(kind, VectorType)), None)

    def emit(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=("contract",))

    def generate(context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        return lanewise(signature.args, emit)[1](context, builder, signature, values)

    for kinds in ((VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType)):
        lower_builtin(symbol, *kinds)(generate)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)
