"""Short LLVM for what kernels are mostly made of: variables, elements of arrays and `range` loops.

numba passes each of these through the stack, a field at a time. Writing that out in Python, and
having LLVM take it away again, would be half of a compile. Anything else is left to numba.
"""

import operator
from functools import reduce
from typing import Any

from numba import types
from numba.core import analysis, cgutils, ir, lowering
from numba.np import arrayobj

from lcgui.core.kernels.vector.instructions import INT64

_RANGE = types.range_state64_type


class _Fields:
    """An array's `data`, `shape` and so on, read straight from its value."""

    def __init__(self, lower: "Lower", array: Any) -> None:
        self._builder, self._value = lower.builder, lower.loadvar(array.name)
        self._model = lower.context.data_model_manager[lower.typeof(array.name)]

    def __getattr__(self, name: str) -> Any:
        field = self._builder.extract_value(self._value, self._model.get_field_position(name))
        setattr(self, name, field)
        return field


class Lower(lowering.Lower):
    def _find_singly_assigned_variable(self) -> None:
        """These get no place on the stack: set once, in a block that comes before every use."""
        homes: dict[str, int | None] = {}
        for label, block in self.blocks.items():
            for statement in block.find_insts(ir.Assign):
                name = statement.target.name
                homes[name] = None if name in homes else label
        above = analysis.compute_cfg_from_blocks(self.blocks).dominators()
        for label, names in analysis.compute_use_defs(self.blocks).usemap.items():
            for name in names:
                home = homes.get(name)
                if home is None or home >= label or home not in above[label]:
                    homes[name] = None
        self._singly_assigned_vars = {name for name, home in homes.items() if home is not None}
        self._blk_local_varmap: dict[str, Any] = {}

    def _axes(self, array: Any, index: Any) -> list[Any]:
        """The index's types, if it is whole numbers into an array; otherwise none."""
        kind = self.typeof(index.name)
        axes = list(getattr(kind, "types", [kind]))
        whole = all(isinstance(axis, types.Integer) for axis in axes)
        return axes if whole and isinstance(self.typeof(array.name), types.Array) else []

    def _locate(self, array: Any, index: Any, axes: list[Any]) -> tuple[Any, ...]:
        """The array's fields; and the address, shape and strides of what is indexed."""
        fields, at, context = _Fields(self, array), self.loadvar(index.name), self.context
        several = isinstance(self.typeof(index.name), types.BaseTuple)
        numbers = cgutils.unpack_tuple(self.builder, at, len(axes)) if several else [at]
        kind, checked = self.typeof(array.name), context.enable_boundscheck
        found = arrayobj.basic_indexing(context, self.builder, kind, fields, axes, numbers, checked)
        return fields, *found

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        axes, builder = self._axes(value, index), self.builder
        if not axes:
            return super().lower_getitem(resty, expr, value, index, signature)
        fields, address, shape, strides = self._locate(value, index, axes)
        if shape:
            count = reduce(builder.mul, shape)
            extents = (cgutils.pack_array(builder, each) for each in (shape, strides))
            parts = fields.meminfo, fields.parent, count, fields.itemsize, address, *extents
            item = cgutils.make_anonymous_struct(builder, parts)
        else:
            item = arrayobj.load_item(self.context, builder, self.typeof(value.name), address)
        return self.context.cast(builder, item, signature.return_type, resty)

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> None:
        axes, kind = self._axes(target, index), self.typeof(target.name)
        if axes and len(axes) == kind.ndim:
            item, address = self._cast_var(value, kind.dtype), self._locate(target, index, axes)[1]
            arrayobj.store_item(self.context, self.builder, kind, item, address)
        else:
            super().lower_setitem(target, index, value, signature)

    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        if op is not operator.pow:  # only it has a form for constants, which is slow to seek
            expr.static_lhs = expr.static_rhs = ir.UNDEFINED
        return super().lower_binop(resty, expr, op)

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        builder = self.builder
        if expr.op == "call" and not (expr.kws or expr.vararg):
            function = getattr(self.typeof(expr.func.name), "typing_key", None)
            if function is range and resty == _RANGE:
                return self._range([self._cast_var(each, types.int64) for each in expr.args])
            if function is len and isinstance(self.typeof(expr.args[0].name), types.Array):
                length = builder.extract_value(_Fields(self, expr.args[0]).shape, 0)
                return self.context.cast(builder, length, types.intp, resty)
        elif expr.op in ("getiter", "iternext", "pair_first", "pair_second"):
            kind = self.typeof(expr.value.name)
            if kind == _RANGE:
                return self._begin(self.loadvar(expr.value.name))
            if kind == _RANGE.iterator_type:
                return self._advance(self.loadvar(expr.value.name))
            if kind == types.Pair(types.int64, types.boolean):
                place = int(expr.op == "pair_second")
                return builder.extract_value(self.loadvar(expr.value.name), place)
        return super().lower_expr(resty, expr)

    def _range(self, numbers: list[Any]) -> Any:
        if len(numbers) == 3:
            with cgutils.if_zero(self.builder, numbers[2]):
                self.return_exception(ValueError, ("range() arg 3 must not be zero",))
        ends = [INT64(0), *numbers] if len(numbers) == 1 else numbers
        return cgutils.make_anonymous_struct(self.builder, [*ends, INT64(1)][:3])

    def _begin(self, bounds: Any) -> Any:
        """numba's form of iterator, whose last field, a count of what is left, is not used."""
        start, stop, step = cgutils.unpack_tuple(self.builder, bounds, 3)
        counter = cgutils.alloca_once_value(self.builder, start)
        return cgutils.make_anonymous_struct(self.builder, [counter, stop, step, counter])

    def _advance(self, iterator: Any) -> Any:
        """The next number, and whether it is within the range."""
        builder = self.builder
        counter, stop, step = cgutils.unpack_tuple(builder, iterator, 3)
        number = builder.load(counter)
        builder.store(builder.add(number, step, flags=["nsw"]), counter)
        below, over = (builder.icmp_signed(way, number, stop) for way in "<>")
        within = builder.select(builder.icmp_signed(">", step, INT64(0)), below, over)
        return cgutils.make_anonymous_struct(builder, [number, within])
