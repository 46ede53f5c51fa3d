"""Kernels as other kernels call them.

numba would optimise each one, with all that it calls, and turn it into machine code that nobody
runs. Here only the outermost kernel pays for that, which takes a third off the first compile.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags, compile_extra
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate
from numba.extending import lower_builtin


class _Unfinished(JITCodeLibrary):
    """Code that is only ever linked into other code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def subroutine(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    """The type by which numba calls the function, compiled with the options of `njit`."""
    typing, target = cpu_target.typing_context, cpu_target.target_context

    @cache
    def compiled(*arguments: Any) -> Any:
        flags = cpu_target.options.parse_as_flags(Flags(), {"nopython": True, **options})
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        library = _Unfinished(target.codegen(), function.__qualname__)
        result = compile_extra(typing, target, function, arguments, None, flags, {}, library)
        if not options["forceinline"]:  # or its loops would be tuned for those of its caller
            library.get_function(result.fndesc.llvm_func_name).add_function_attribute("noinline")
        return result

    class Call(AbstractTemplate):
        key = compiled

        def generic(self, arguments: tuple[Any, ...], _keywords: object) -> Any:
            return compiled(*map(types.unliteral, arguments)).signature

        def get_impl_key(self, _signature: object) -> object:
            return compiled

    @lower_builtin(compiled, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = compiled(*signature.args)
        context.add_linking_libs([callee.library])
        result = context.call_internal(builder, callee.fndesc, signature, values)
        if context.enable_nrt and not options["_nrt"]:  # the caller will let go of any view in it
            context.nrt.incref(builder, signature.return_type, result)
        return result

    return types.Function(Call)
