"""Streams the values of a JSON array, of JSON Lines, or of objects that follow each other."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

from repweb.imports.reading import limits
from repweb.imports.reading.layouts import LISTS
from repweb.imports.reading.limits import OverLimit
from repweb.imports.reading.records import Outcome, SetAside

# The X archive assigns its array to a variable, and a chat wraps it in a code fence.
_PREAMBLE = re.compile(r"\ufeff?\s*(?://.*\s*|```\w*\s*)*(?:(?:var )?[\w.]+ *= *(?=\[))?")
_START = re.compile(r"""\{\s*["'}]|\{\s*/[/*]|\[\s*(?:[\[{\]]|"[^\n]*"\s*[,\]]|/[/*])""")
_BETWEEN = re.compile(r"(?:[\s,;\ufeff]+|//.*\n|```)*")
_LIST = re.compile(rf'"(?:{"|".join(LISTS)})"\s*:\s*(?=\[)')
_BLOCK = 1 << 18
_TOO_DEEP = f"The JSON is nested more than {limits.MAX_JSON_DEPTH} levels deep."
_decode = json.JSONDecoder(strict=False).raw_decode


def _end(pattern: re.Pattern[str], text: str, start: int = 0) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def is_json(head: str) -> bool:
    """A broken first line does not hide the JSON Lines after it."""
    return bool(_START.match(head, _end(_PREAMBLE, head))) or head.count('}\n{"') > 1


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.MAX_JSON_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True


class JsonValues:
    """Yields each value with its line. A broken one is rejected, and reading goes on."""

    def __init__(self, stream: io.TextIOBase) -> None:
        self._stream = stream
        self._text = stream.read(_BLOCK)
        self._at = 0
        self._line = 1
        self._indent = ""
        self._in_array = False
        self._in_wrapper = False
        self._advance(_end(_PREAMBLE, self._text))

    def __iter__(self) -> Iterator[tuple[int, Any] | SetAside]:
        while self._reach_value():
            mark = self._text[self._at]
            if mark == "]" and self._in_wrapper:
                return
            if mark == ("]" if self._in_array else "["):
                self._in_array = not self._in_array
                self._advance(self._at + 1)
            elif (item := self._take()) is not None:
                yield item

    def _advance(self, position: int) -> None:
        self._line += self._text.count("\n", self._at, position)
        self._at = position

    def _read_more(self) -> bool:
        more = self._stream.read(max(_BLOCK, len(self._text) - self._at))
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _reach_value(self) -> bool:
        while (end := _end(_BETWEEN, self._text, self._at)) == len(self._text):
            self._advance(end)
            if not self._read_more():
                return False
        _, line_break, indent = self._text[self._at : end].rpartition("\n")
        if line_break and self._in_array:
            self._indent = indent
        self._advance(end)
        return True

    def _take(self) -> tuple[int, Any] | SetAside | None:
        line = self._line
        while True:
            try:
                value, end = _decode(self._text, self._at)
                break
            except json.JSONDecodeError as error:
                cut_off = error.pos > len(self._text) - 16 or error.msg.startswith("Unterminated")
                if cut_off and len(self._text) - self._at > limits.MAX_RECORD_CHARACTERS:
                    self._enter_wrapper()
                    return None
                if not (cut_off and self._read_more()):
                    return self._reject(f"The JSON is broken or cut short ({error.msg}).")
            except RecursionError:
                return self._reject(_TOO_DEEP)
            except ValueError:
                return self._reject("The JSON holds a number that is too long.")
        brackets = self._text.count("{", self._at, end) + self._text.count("[", self._at, end)
        if brackets > limits.MAX_JSON_DEPTH and _too_deep(value):
            return self._reject(_TOO_DEEP)
        self._advance(end)
        return line, value

    def _enter_wrapper(self) -> None:
        """An object too large to hold is read through its list of posts."""
        posts = _LIST.search(self._text, self._at, self._at + _BLOCK)
        if posts is None or self._in_array:
            raise OverLimit(
                f"Line {self._line}: one JSON value is over the limit of "
                f"{limits.MAX_RECORD_CHARACTERS:,} characters."
            )
        self._in_wrapper = True
        self._advance(posts.end())

    def _reject(self, reason: str) -> SetAside:
        """Moves on to the next object that starts a line at the same indent."""
        line, content = self._line, self._text[self._at : self._at + 2000]
        start = f"\n{self._indent}{{"
        while (end := self._text.find(start, self._at)) < 0:
            self._advance(max(self._at, len(self._text) - len(start)))
            if not self._read_more():
                end = len(self._text)
                reason += " Nothing after it could be read." if self._in_array else ""
                break
        self._advance(min(end + 1, len(self._text)))
        return SetAside(line, Outcome.REJECTED, reason, content.partition(start)[0])
