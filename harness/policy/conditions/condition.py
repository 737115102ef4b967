"""One condition: checked when the policy is loaded, evaluated for each call."""

import re
import sys
import threading
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

from harness.policy.call import Call
from harness.policy.conditions.functions import FUNCTIONS, Unforeseen, pattern
from harness.policy.conditions.rewrite import MACROS, rewrite, tokens
from harness.policy.section import nearest
from harness.values import portable

__all__ = ["Condition", "Unforeseen", "compile_condition"]

VARIABLES = ("args", "tool", "tainted", "agent")
_TYPES = ("int", "uint", "double", "string", "bytes", "bool", "list", "map", "null_type", "type")
_CALLABLE = (
    *("has", "size", "matches", "contains", "startsWith", "endsWith"),
    *("int", "uint", "double", "string", "bytes", "type", "dyn", "timestamp", "duration"),
    *("getFullYear", "getMonth", "getDate", "getDayOfMonth", "getDayOfWeek", "getDayOfYear", "getHours", "getMinutes"),
    *(name for name in FUNCTIONS if not name.startswith("_")),
    *MACROS,
)
_SLIPS = {"and": "&&", "or": "||", "not": "!", "=": "==", "&": "&&", "|": "||", "≥": ">=", "≤": "<=", "≠": "!="}
_STRAYS = {
    "[\u2018\u2019\u201c\u201d]": "Use straight quotes, not curly ones.",
    "\xa0": "Use an ordinary space, not a no-break one.",
    r"^[^'\"]*['\"][^'\"]*$": "A quote isn't closed. If it has ' #' in it, put the whole condition in quotes.",
}
_OTHER_NAMES = {"True": "true", "False": "false", "None": "null", "len": "size", "lower": "lowerAscii", "any": "exists"}


@cache
def _cel() -> Any:
    """The library's extension module alone. Its package also imports a whole REPL, which takes 0.4 s."""
    if "cel.cel" not in sys.modules:
        package = find_spec("cel")
        spec = package and PathFinder.find_spec("cel.cel", package.submodule_search_locations)
        assert spec and spec.loader, "common-expression-language isn't installed"
        sys.modules["cel.cel"] = module = module_from_spec(spec)  # It can be initialised only once in a process.
        spec.loader.exec_module(module)
    return sys.modules["cel.cel"]


class _Scope(threading.local):
    """Building a context costs far more than an evaluation, so each thread keeps one."""

    def __init__(self) -> None:
        self.complaint: str | None = None
        self.context = _cel().Context(functions={name: self._quiet(each) for name, each in FUNCTIONS.items()})

    def _quiet(self, function: Callable[..., Any]) -> Callable[..., Any]:
        # The library logs each exception that crosses it. No operator accepts null, so null fails just as well.
        def call(*values: Any) -> Any:
            try:
                return function(*values)
            except (Unforeseen, TypeError) as error:
                self.complaint = self.complaint or str(error)
                return None

        return call


_scope = cache(_Scope)


class Condition:
    def __init__(self, source: str) -> None:
        """Raises ValueError, naming the fix, for anything that would fail whatever the call."""
        used = _parse(source).references()
        strict = rewrite(source)
        for name in used["variables"]:
            if name not in (*VARIABLES, *_TYPES, *strict.bound):
                raise ValueError(
                    f"there is no variable {name!r}.{_hint(name, VARIABLES)} Arguments are args.NAME or args['NAME']."
                )
        for name in filter(re.compile(r"[A-Za-z]\w*|_\w+[a-z]").fullmatch, used["functions"]):
            if name not in _CALLABLE:
                raise ValueError(f"there is no function {name!r}.{_hint(name, _CALLABLE)}")
        for literal in strict.patterns:
            try:
                pattern(_cel().evaluate(literal))
            except Unforeseen as error:
                raise ValueError(f"in {literal}, {error}.") from None
        self.arguments = strict.named
        """The arguments that it names."""
        self.constant = not set(used["variables"]) & set(VARIABLES)
        self._whole = strict.whole
        self._others = [name for name in VARIABLES[1:] if name in used["variables"]]
        self._program = _cel().compile(strict.source)
        if not strict.named and not strict.whole and "agent" not in self._others:
            try:
                self.holds(Call("", {}), False)
            except Unforeseen as error:
                raise ValueError(f"{error}.") from None

    def holds(self, call: Call, tainted: bool) -> bool:
        scope, given = _scope(), call.arguments
        context, scope.complaint = scope.context, None
        # Only what it names is converted: the rest may be megabytes.
        args = given if self._whole else {name: given[name] for name in self.arguments if name in given}
        try:
            try:
                context.add_variable("args", args)
            except ValueError:  # Text that isn't valid Unicode.
                context.add_variable("args", portable(args))
            for name in self._others:
                context.add_variable(name, {"tool": call.tool, "tainted": tainted, "agent": list(call.agent)}[name])
            result = self._program.execute(context)
        except KeyError as error:
            raise Unforeseen(scope.complaint or f"there is no {error.args[0]}") from None
        except (ArithmeticError, IndexError):
            raise Unforeseen(scope.complaint or "a number or an index is out of range") from None
        except (TypeError, ValueError, RuntimeError):
            raise Unforeseen(scope.complaint or "a value has a type or form that it doesn't foresee") from None
        if not isinstance(result, bool):
            raise Unforeseen(scope.complaint or "its result is neither true nor false")
        return result


compile_condition = lru_cache(maxsize=4096)(Condition)


def _parse(source: str) -> Any:
    try:
        return _cel().compile(source)
    except ValueError as error:
        where = re.search(r"<input>:\d+:(\d+): (.*)", str(error))
        problem = f"{where[2].partition(' expecting')[0]}, at character {where[1]}" if where else str(error)
        words = {word.lower() for word in tokens(source)}
        fixes = [f" Write {right} for {word}." for word, right in _SLIPS.items() if word in words]
        fixes += [f" {fix}" for stray, fix in _STRAYS.items() if re.search(stray, source)]
        raise ValueError(f"it isn't valid CEL: {problem}.{''.join(fixes)}") from None


def _hint(name: str, valid: tuple[str, ...]) -> str:
    return f" Did you mean {_OTHER_NAMES[name]!r}?" if name in _OTHER_NAMES else nearest(name, valid)
