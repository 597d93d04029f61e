"""Vectors of floats, four registers long, that kernels can hold across a loop.

They are LLVM's portable vector types. This module imports numba, so import it on first use.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from compopt_gui.engines.compiling.compiler import target
from compopt_gui.engines.jit import inline

_FEATURES = target()[2].split(",")
LANES = 64 if "+avx512f" in _FEATURES else 32 if "+avx" in _FEATURES else 16
_WHOLE = ir.VectorType(ir.IntType(32), LANES)
MOST_TAGS = 2**14


@inline
def vectors(count: int) -> int:
    return (count + LANES - 1) // LANES


class Floats(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.llvm = ir.VectorType(ir.FloatType() if bits == 32 else ir.DoubleType(), LANES)
        super().__init__(f"Floats{bits}")


@register_model(Floats)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, floats: Floats) -> None:
        super().__init__(manager, floats, floats.llvm)


_operation: Callable[[Callable[..., Any]], Any] = intrinsic


def _pointer(context: Any, builder: Any, array: Any, values: Any) -> Any:
    data = context.make_array(array)(context, builder, values[0]).data
    kind = Floats(array.dtype.bitwidth).llvm
    return builder.gep(builder.bitcast(data, kind.as_pointer()), [values[1]])


def _spread(builder: Any, kind: Any, number: Any) -> Any:
    first = builder.insert_element(kind(None), number, _WHOLE.element(0))
    return builder.shuffle_vector(first, first, _WHOLE(None))


@_operation
def load(_: Any, array: Any, index: Any) -> Any:
    """Vector number `index` of a contiguous array of any shape."""
    signature = Floats(array.dtype.bitwidth)(array, types.int64)
    return signature, lambda c, b, _, values: b.load(_pointer(c, b, array, values), align=4)


@_operation
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, array, values), align=4)

    return types.void(array, types.int64, Floats(array.dtype.bitwidth)), build


@_operation
def spread(_: Any, number: Any) -> Any:
    """A float in every lane, at its own precision."""
    floats = Floats(number.bitwidth)
    return floats(number), lambda _, b, __, values: _spread(b, floats.llvm, values[0])


@_operation
def widen(_: Any, vector: Any) -> Any:
    return Floats(64)(vector), lambda _, b, __, values: b.fpext(values[0], Floats(64).llvm)


@_operation
def plus(_: Any, one: Any, other: Any) -> Any:
    return one(one, one), lambda _, b, __, values: b.fadd(*values)


@_operation
def minus(_: Any, one: Any, other: Any) -> Any:
    return one(one, one), lambda _, b, __, values: b.fsub(*values)


@_operation
def times(_: Any, one: Any, other: Any) -> Any:
    return one(one, one), lambda _, b, __, values: b.fmul(*values)


@_operation
def over(_: Any, one: Any, other: Any) -> Any:
    return one(one, one), lambda _, b, __, values: b.fdiv(*values)


@_operation
def at_least(_: Any, one: Any, other: Any) -> Any:
    return one(one, one), lambda _, b, __, values: b.select(b.fcmp_ordered(">", *values), *values)


@_operation
def times_plus(_: Any, one: Any, other: Any, addend: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        signature, name = ir.FunctionType(one.llvm, [one.llvm] * 3), f"v{LANES}f{one.bits}"
        fused = cgutils.get_or_insert_function(builder.module, signature, f"llvm.fmuladd.{name}")
        return builder.call(fused, values)

    return one(one, one, one), build


@_operation
def times_two_to(_: Any, vector: Any, power: Any) -> Any:
    """Adds the whole number in the low bits of each `power` to the exponent of `vector`."""

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        bits, low = (builder.bitcast(value, _WHOLE) for value in values)
        raised = builder.add(bits, builder.shl(low, _WHOLE([23] * LANES)))
        return builder.bitcast(raised, vector.llvm)

    return vector(vector, vector), build


@_operation
def tagged(_: Any, vector: Any, index: Any) -> Any:
    """Vector number `index`, rounded to three digits, with each lane's place in the bits after."""

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        first = builder.mul(builder.trunc(values[1], _WHOLE.element), _WHOLE.element(LANES))
        places = builder.or_(_spread(builder, _WHOLE, first), _WHOLE(list(range(LANES))))
        rounded = builder.and_(builder.bitcast(values[0], _WHOLE), _WHOLE([-MOST_TAGS] * LANES))
        return builder.bitcast(builder.or_(rounded, places), vector.llvm)

    return vector(vector, types.int64), build


@_operation
def largest(_: Any, vector: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        signature = ir.FunctionType(ir.FloatType(), [vector.llvm])
        name = f"llvm.vector.reduce.fmax.v{LANES}f32"
        reduce = cgutils.get_or_insert_function(builder.module, signature, name)
        return builder.call(reduce, values, fastmath=("nnan", "nsz"))

    return types.float32(vector), build


@inline
def best_tag(vector: Any) -> int:
    return int(np.float32(largest(vector)).view(np.int32)) & (MOST_TAGS - 1)


@_operation
def flat(_: Any, array: Any, index: Any) -> Any:
    """A pointer to the numbers from vector `index` on."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.get_value_type(signature.return_type)
        return builder.bitcast(_pointer(context, builder, array, values), kind)

    return types.CPointer(array.dtype)(array, types.int64), build
