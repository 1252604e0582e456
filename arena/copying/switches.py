"""Telling a branch that a setting decides, which may never run, from one that play decides."""

import ast

_OF_PLAY = frozenset({"rng", "random", "hasattr"})


class Switches:
    """The branches of one function, or of a module's top level, that hang on a setting."""

    def __init__(self, function: ast.FunctionDef | ast.AsyncFunctionDef | None = None) -> None:
        self._arguments: set[str] = set()
        self._of_play = set(_OF_PLAY)
        if function is None or function.name == "__init__":
            return
        given = function.args.args[: len(function.args.args) - len(function.args.defaults)]
        self._arguments = {each.arg for each in given} - {"self", "cls"}
        self._of_play |= self._arguments
        for node in ast.walk(function):
            match node:
                case ast.Assign(targets=[to, *_], value=value) | ast.For(target=to, iter=value):
                    if _words(value) & self._of_play:
                        self._of_play |= _words(to) - {"self"}

    def include(self, node: ast.AST) -> bool:
        match node:
            case ast.If(
                test=ast.Compare(ops=[ast.Is()], comparators=[ast.Constant(value=None)]),
                body=[ast.Assign(), *_],
            ):
                return False  # something is made on first use
            case ast.If(test=test) | ast.IfExp(test=test) | ast.While(test=test):
                return self._is_setting(test)
            case ast.BoolOp(values=[*tests, _]):
                return any(map(self._is_setting, tests))
        return False

    def _is_setting(self, test: ast.expr) -> bool:
        match test:
            case ast.BoolOp(values=values):
                return any(map(self._is_setting, values))
            case ast.UnaryOp(operand=operand):
                return self._is_setting(operand)
            case (
                ast.Name(id=name)
                | ast.Compare(left=ast.Name(id=name), comparators=[ast.Constant()])
            ) if name in self._arguments:
                return True  # a flag that is handed on, perhaps
        return not _words(test) & self._of_play


def is_never_true(test: ast.expr) -> bool:
    """In a league, as with `__name__ == "__main__"`."""
    match test:
        case ast.Constant(value=value):
            return not value
        case ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()]):
            return True
    return "TYPE_CHECKING" in _words(test)


def _words(node: ast.expr) -> set[str]:
    words = (getattr(each, "id", None) or getattr(each, "attr", None) for each in ast.walk(node))
    return {word for word in words if word}
