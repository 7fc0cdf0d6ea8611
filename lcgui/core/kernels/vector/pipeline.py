"""The steps from Python to LLVM: those of numba's that kernels need, each made cheaper.

So a kernel has no closures, generators or loops over mixed tuples. Nor can it allocate an array,
since it counts no references. Nothing here changes how numba compiles the user's own functions.
"""

import operator
from copy import copy
from functools import cache, partial
from importlib import import_module
from types import BuiltinFunctionType
from typing import Any

from numba import types
from numba.core import compiler, compiler_machinery, errors, typed_passes, untyped_passes
from numba.core.typing import templates
from numba.cpython import builtins
from numba.extending import models, register_model

from lcgui.core.kernels.vector.arguments import Unboxing, packer
from lcgui.core.kernels.vector.instructions import intrinsic
from lcgui.core.kernels.vector.linking import Library
from lcgui.core.kernels.vector.lowering import Lower


def _extreme(beats: Any) -> Any:
    """`min` or `max` of numbers, for which numba would compile a function of its own."""

    @intrinsic
    def extreme(typing: Any, *numbers: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            each = [builder.extract_value(values[0], i) for i in range(len(numbers))]
            return builtins.do_minmax(context, builder, list(signature.args[0]), each, beats)

        kinds = [types.unliteral(number) for number in numbers]
        return typing.unify_types(*kinds)(types.StarArgTuple.from_types(kinds)), emit

    return extreme


_EXTREMES = {min: _extreme(operator.lt), max: _extreme(operator.gt)}


class _Function(types.Function):
    """A function that remembers its signatures, and tries the plain ones first.

    numba asks again on every round of inference, starting with those for strings and dicts.
    """

    _impl_keys: dict[Any, Any]

    def __init__(self, whole: Any) -> None:
        super().__init__(whole.templates)
        # `issubclass` would search all of an abstract class's hundreds of subclasses.
        plain = [t for t in self.templates if templates._OverloadFunctionTemplate not in t.__mro__]
        self._choices: Any = (types.Function(plain), whole) if plain else (whole,)
        self._known: dict[Any, Any] = {}

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        key = tuple(args), tuple(dict(kws).items())
        if key not in self._known:
            try:
                signature = (chosen := self._choices[0]).get_call_type(context, args, kws)
            except errors.TypingError:
                signature = (chosen := self._choices[-1]).get_call_type(context, args, kws)
            self._known[key] = signature, chosen.get_impl_key(signature)
        signature, self._impl_keys[signature.args] = self._known[key]
        return signature


register_model(_Function)(models.OpaqueModel)
_remembering = cache(_Function)


def _quick_typing(typing: Any) -> Any:
    def look_up(value: Any) -> Any:
        if value is min or value is max:
            return typing._lookup_global(_EXTREMES[value])
        kind = typing._lookup_global(value)
        return _remembering(kind) if type(kind) is types.Function else kind

    def resolve(function: Any, args: Any, kws: Any) -> Any:
        """A callee is not compiled anew for each constant that it is given."""
        if isinstance(function, types.Dispatcher):
            args = tuple(map(types.unliteral, args))
        return type(typing).resolve_function_type(quick, function, args, kws)

    def type_of(value: Any) -> Any:
        """numba finds an operator only after it has raised and caught an error."""
        known = look_up(value) if isinstance(value, BuiltinFunctionType) else None
        return known or type(typing).resolve_value_type(quick, value)

    quick = copy(typing)
    quick.resolve_value_type = type_of
    quick._lookup_global, quick.resolve_function_type = look_up, resolve
    return quick


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "lcgui_lowering"
    lowering_class = Lower

    def run_pass(self, state: Any) -> bool:
        context, name = state.targetctx, state.func_id.func_qualname
        state.library = Library(context, name, state.flags.forceinline, state.unrolled)
        # The context is this compile's own copy.
        context.get_executable = Library.entry_point
        context.get_arg_packer = partial(packer, context)
        context.get_python_api = partial(Unboxing, context)
        vars(context).pop("call_conv", None)  # older numbas cache it, bound to the original
        return super().run_pass(state)


@cache
def _spare_scipy() -> None:
    """Before any compile numba imports SciPy's BLAS, only to learn that it is there. It is."""
    linalg = vars(import_module("numba.np.linalg"))
    check, linalg["ensure_blas"] = linalg["ensure_blas"], lambda: None
    try:
        import_module("numba.np.arraymath")
    finally:
        linalg["ensure_blas"] = check


class Pipeline(compiler.CompilerBase):
    def __init__(self, *arguments: Any, unrolled: bool) -> None:
        _spare_scipy()
        super().__init__(*arguments)
        self.state.unrolled = unrolled

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.typingctx = state.targetctx.typing_context = _quick_typing(state.typingctx)
        steps = (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.GenericRewrites,
            untyped_passes.DeadBranchPrune,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            _Lowering,
            typed_passes.NoPythonBackend,
        )
        manager = compiler_machinery.PassManager("kernel")
        for step in steps:
            manager.add_pass(step)
        manager.finalize()
        return [manager]
