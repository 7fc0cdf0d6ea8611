"""From a function's LLVM to machine code, which is made once and called by name.

numba copies every callee into its caller, and there optimises and compiles it again. Here only a
function that is declared `inline` is copied, and it is compiled nowhere else.
"""

from collections.abc import Iterable
from typing import Any

from llvmlite import binding
from numba import _dynfunc  # type: ignore[attr-defined]
from numba.core import codegen, config
from numba.core.runtime import rtsys

_loaded: set[bytes] = set()


class Library(codegen.JITCodeLibrary):
    """One function, with its wrapper if Python calls it."""

    _codegen: Any

    def __init__(self, context: Any, name: str, inline: bool = False, unrolled: bool = False):
        super().__init__(context.codegen(), name)
        rtsys.initialize(context)
        self.inline, self._unrolled = inline, unrolled
        self.objects: dict[bytes, None] = {}
        """The machine code of all that it calls, and then its own."""

    def add_linking_library(self, library: Any) -> None:
        ours = isinstance(library, Library)
        if ours:
            self.objects |= library.objects
        if not ours or library.inline:
            super().add_linking_library(library)

    def _optimize_functions(self, module: Any) -> None:
        """Left to the one round of `finalize`."""

    def finalize(self) -> None:
        module, machine = self._final_module, self._codegen._tm
        for library in dict.fromkeys(self._linking_libraries):
            module.link_in(library._get_module_for_linking(), preserve=True)
        if not self.inline:
            _optimise(module, machine, self._unrolled)
            self._finalize_dynamic_globals()
        self.load([] if self.inline else [machine.emit_object(module)])

    def load(self, objects: Iterable[bytes]) -> None:
        """Fresh code goes the same way as that from the cache, so the two cannot differ."""
        self.objects |= dict.fromkeys(objects)
        engine = self._codegen._engine._ee
        for code in self.objects:
            if code not in _loaded:
                _loaded.add(code)
                engine.add_object_file(binding.ObjectFileRef.from_data(code))
        engine.finalize_object()
        self._finalized = True

    def entry_point(self, description: Any, environment: Any) -> Any:
        """What Python calls. With no wrapper, numba needs it only as the function's key."""
        self._ensure_finalized()
        engine = self._codegen._engine._ee
        address = engine.get_function_address(description.llvm_cpython_wrapper_name)
        if address:
            self._codegen.set_env(description.env_name, environment)
        module, name = description.lookup_module(), description.qualname
        return _dynfunc.make_function(module, name, "", address, environment, (self,))


def _optimise(module: Any, machine: Any, unrolled: bool) -> None:
    options = binding.create_pipeline_tuning_options(speed_level=int(config.OPT))  # type: ignore
    options.loop_vectorization = options.loop_interleaving = True
    options.loop_unrolling, options.slp_vectorization = unrolled, False
    builder = binding.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
