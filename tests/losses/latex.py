"""Evaluates the catalogue's LaTeX: it is translated to Python, and each maximum over z goes to SciPy."""

import math
import re
from itertools import combinations

import numpy as np
from scipy.optimize import LinearConstraint, minimize

_TOKEN = re.compile(r"\\[a-z]+|\d+|\S")
_PRODUCT_ENDS = {"+", "-", ")", "}", "]", ",", r"\leq", r"\geq", r"\in", None}
_RELATIONS = {r"\leq": "<=", r"\geq": ">="}


class _Translator:
    def __init__(self, formula):
        self.tokens = [*_TOKEN.findall(formula), None]

    def take(self, *expected):
        for token in expected:
            assert self.tokens.pop(0) == token, f"expected {token}"

    def accept(self, token):
        found = self.tokens[0] == token
        if found:
            self.take(token)
        return found

    def expression(self):
        code = self.product()
        while self.tokens[0] in ("+", "-"):
            code += self.tokens.pop(0) + self.product()
        return f"({code})"

    def product(self):
        code = self.factor()
        while self.tokens[0] not in _PRODUCT_ENDS:
            code += "*" + self.factor()
        return code

    def factor(self):
        match token := self.tokens.pop(0):
            case "(" | "{":
                code = self.expression()
                self.take({"(": ")", "{": "}"}[token])
                return code
            case r"\log":
                return f"math.log({self.factor()})"
            case r"\frac":
                return f"({self.factor()} / {self.factor()})"
            case "e":
                return f"math.exp({self.factor()})" if self.accept("^") else "math.e"
            case r"\sigma":
                self.take("_")
                return f"sigma({self.factor()})"
            case "a" | "z":
                return self.entry(token)
            case "f":
                self.take("_")
                if self.accept("y"):
                    return "0"
                self.take("{", "[")
                rank = self.expression()
                self.take("]", "}")
                return f"sorted([0, *a])[-{rank}]"
            case "s":
                return "sum(z)"
            case r"\sum":
                return self.sum()
            case r"\max":
                return self.maximum()
        assert token in ("j", "k") or token.isdigit(), f"cannot read {token}"
        return token

    def entry(self, vector):
        self.take("_")
        if self.tokens[:2] != ["{", "["]:
            return f"{vector}[{self.factor()} - 1]"
        self.take("{", "[")
        rank = self.expression()
        self.take("]", "}")
        return f"sorted({vector})[-{rank}]"

    def sum(self):
        self.take("_")
        condition = "True"
        if not self.accept("j"):
            self.take("{", "j")
            condition = f"j {_RELATIONS[self.tokens.pop(0)]} {self.expression()}"
            self.take("}")
        return f"sum({self.product()} for j in range(1, len(a) + 1) if {condition})"

    def maximum(self):
        if self.accept("("):
            first = self.expression()
            self.take(",")
            second = self.expression()
            self.take(")")
            return f"max({first}, {second})"
        self.take("_", "{", "z")
        if self.accept(r"\in"):
            self.take("Z", "_")
            domain = self.tokens.pop(0).lstrip("\\")
        else:
            self.take(*_TOKEN.findall(r"\geq 0, \sum_j z_j \leq 1"))
            domain = "simplex"
        self.take("}")
        return f"maximise(lambda z: {self.expression()}, {domain!r})"


def evaluate(formula, gaps, k):
    size = len(gaps)

    def sigma(order):
        return sum(math.prod(subset) for subset in combinations(np.exp(gaps / k), order))

    def maximise(objective, domain):
        caps = {
            "simplex": LinearConstraint(np.eye(size), ub=1),
            "alpha": LinearConstraint(np.eye(size) - 1 / k, ub=0),
            "beta": LinearConstraint(np.eye(size), ub=1 / k),
        }
        return -minimize(
            # The solver may step just outside the set, where a logarithm is undefined.
            lambda z: -objective(z / max(1, z.sum() + 1e-12)),
            np.full(size, 0.5 / size),
            method="SLSQP",
            bounds=[(1e-12, 1)] * size,
            constraints=[LinearConstraint(np.ones(size), ub=1), caps[domain]],
            options={"ftol": 1e-12, "maxiter": 300},
        ).fun

    translator = _Translator(formula)
    code = translator.expression()
    translator.take(None)
    return eval(code, {"math": math, "a": gaps, "k": k, "sigma": sigma, "maximise": maximise})
