"""The Jinja environment of the essay's text."""

import math
import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from latex2mathml.converter import convert
from markupsafe import Markup

from app.figures.classes import CLASS_NAMES
from app.figures.numbers import less, number, percent
from app.runtime.compiling import template_cache
from app.state import FIELDS
from losses.catalog import Loss


def tex(latex: str, display: str = "inline") -> Markup:
    mathml = re.sub(r' xmlns="[^"]*"', "", convert(latex, display=display))
    # TeX parts a function's name from an argument that has no brackets, and MathML does not.
    return Markup(re.sub(r"(<mi>(?:cos|sin|log)</mi>)(?=<mi|<msub)", r'\1<mspace width="0.17em"/>', mathml))


def sentence_case(words: str) -> str:
    return words[:1].upper() + words[1:]


def loss_title(loss: Loss, k: int | str = "k") -> str:
    """A loss's name at the start of a sentence. A user's function keeps its spelling."""
    return loss.label(k) if loss.is_own else sentence_case(loss.label(k))


def class_name(name: str) -> Markup:
    return Markup('<span class="class {}">{}</span>').format(name.lower(), name)


TEMPLATES = Environment(
    loader=PackageLoader("assets", "."),
    bytecode_cache=template_cache(),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(percent=percent, number=number, sentence_case=sentence_case, class_name=class_name)
TEMPLATES.filters.update(log10=math.log10, less=less, loss_title=loss_title)
TEMPLATES.globals.update(tex=tex, fields=FIELDS, class_names=CLASS_NAMES, zip=zip)
# {{ blue }} and {{ Blue }} are the class's name in its colour.
TEMPLATES.globals.update({word: class_name(word) for name in CLASS_NAMES for word in (name, name.title())})
