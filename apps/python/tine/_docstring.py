"""Splits a docstring in the Google, NumPy or Sphinx style."""

import inspect
import re

_PARAMETERS = r"Args|Arguments|Parameters|Params|Keyword Args"
_SECTION = re.compile(rf"^(?:{_PARAMETERS}):[ \t]*\n((?:[ \t]+.*\n|\n)*)", re.MULTILINE)
_NUMPY_SECTION = re.compile(r"^Parameters\n-{3,}\n((?:(?!.+\n-{3,}\n).*\n)*)", re.MULTILINE)
_SPHINX_FIELD = re.compile(r"^:(param|type) (?:[^:\n]* )?(\w+):(.*\n(?:[ \t]+.*\n)*)", re.MULTILINE)
# An entry runs on over the lines that are indented more deeply.
_ENTRY = re.compile(r"^([ \t]+)(\w+)(?: \(.*?\))?:(.*\n(?:\1[ \t]+.*\n)*)", re.MULTILINE)
_NUMPY_ENTRY = re.compile(r"^(\w+)(?: *:.*)?\n((?:[ \t]+.*\n)+)", re.MULTILINE)


def split_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    """Returns the text without its parameters, and the text of each parameter."""
    text = inspect.cleandoc(docstring) + "\n"
    parameters: dict[str, str] = {}
    for section in _SECTION.findall(text):
        parameters |= {name: words for _, name, words in _ENTRY.findall(section)}
    for section in _NUMPY_SECTION.findall(text):
        parameters |= dict(_NUMPY_ENTRY.findall(section))
    for kind, name, words in _SPHINX_FIELD.findall(text):
        if kind == "param":
            parameters[name] = words
    for pattern in (_SECTION, _NUMPY_SECTION, _SPHINX_FIELD):
        text = pattern.sub("", text)
    return text.strip(), {name: " ".join(words.split()) for name, words in parameters.items()}
