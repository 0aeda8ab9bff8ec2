"""Makes a failing program smaller, one change at a time, for as long as it fails alike.

A change need not be sound: if the reference rejects the result, it is passed over.
"""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace

import tree as t


def substitutes(node: t.Node) -> Iterator[t.Node]:
    """Simpler nodes for the same place."""
    if isinstance(node, t.Expr) and isinstance(node.type, t.Vector):
        if isinstance(node, t.Number) or node.type != t.nameable(node.type.scalar, node.type.width):
            return
        yield t.cast(node.type, t.Number(t.Vector(node.type.scalar), 1))
        operands = (part for part in t.walk(node) if isinstance(part, t.Expr) and part is not node)
        for operand in list(operands)[:6]:
            if isinstance(operand.type, t.Vector):
                yield t.cast(node.type, operand)
    elif isinstance(node, t.Assign) and node.op:
        yield replace(node, op="")
    elif isinstance(node, t.Call) and node.part:
        yield replace(node, part=None)


def contents(node: object) -> Iterator[tuple[t.Node, ...]]:
    """What may stand in a list instead of an item of it."""
    if isinstance(node, t.Statement | t.Step | t.Case):
        yield ()
    if isinstance(node, t.If):
        yield from (block for block in (node.then, node.otherwise) if block)
    elif isinstance(node, t.Loop):
        yield node.body
    elif isinstance(node, t.Repeat):
        yield node.steps


def variants(item: object, in_expressions: bool) -> Iterator[object]:
    """The node or tuple with one change: to a list of statements or steps, or else within one."""
    if isinstance(item, tuple):
        for i, part in reversed(list(enumerate(item))):
            if not in_expressions:
                yield from (item[:i] + others + item[i + 1 :] for others in contents(part))
            yield from ((*item[:i], new, *item[i + 1 :]) for new in variants(part, in_expressions))
    elif isinstance(item, t.Node):
        if in_expressions:
            yield from substitutes(item)
        for key, part in vars(item).items():
            for new in variants(part, in_expressions) if key != "place" else ():
                changed = copy.copy(item)
                vars(changed)[key] = new
                yield changed


def without_dead_kernels(program: t.Program) -> t.Program:
    called = {node.kernel for node in t.walk(program.steps) if isinstance(node, t.Call)}
    for kernel in reversed(program.kernels):  # callers come after what they call
        if kernel.name in called:
            called |= {n.kernel for n in t.walk(kernel) if isinstance(n, t.SubCall | t.Perform)}
    return replace(program, kernels=tuple(k for k in program.kernels if k.name in called))


def size(program: t.Program) -> tuple[int, int]:
    return sum(1 for _ in t.walk(program)), len(repr(program))


def shrink(program: t.Program, still_fails: Callable[[t.Program], bool]) -> t.Program:
    for in_expressions in (False, True, False):
        tried = 0
        while True:
            candidates = [v for v in variants(program, in_expressions) if isinstance(v, t.Program)]
            if tried >= len(candidates):
                break
            candidate = without_dead_kernels(candidates[tried])
            if size(candidate) < size(program) and still_fails(candidate):
                program = candidate
            else:
                tried += 1
    return program
