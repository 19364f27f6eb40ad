"""Change the values in a TOML file, and keep its comments, order and layout."""

from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.items import InlineTable, Item, Table, Whitespace


def edited(text: str, wanted: Mapping[str, Any]) -> str:
    """`text`, changed only as far as is needed for it to hold the `wanted` values."""
    document = tomlkit.parse(text)
    _remove_others(document, wanted)
    document = tomlkit.parse(document.as_string())  # The removal left its index of keys stale.
    _set_values(document, wanted, with_headers=not _has_dotted_keys(document))
    return document.as_string()


def _remove_others(container: Container, wanted: Mapping[str, Any]) -> None:
    """Put its comments in the place of each key that is not wanted.

    `del` would lose the comment above the next table too, which tomlkit counts to this one.
    """
    for place, (key, item) in enumerate(container.body):
        if key is None:
            continue
        if key.key not in wanted:
            container.body[place] = (None, tomlkit.ws("".join(_comment_lines(item))))
        elif isinstance(item, Table):
            _remove_others(item.value, wanted[key.key])


def _comment_lines(item: Item) -> Iterator[str]:
    if not isinstance(item, Whitespace) and item.trivia.comment:
        yield item.trivia.comment + "\n"
    if isinstance(item, Table):
        for _, inner in item.value.body:
            yield from _comment_lines(inner)


def _has_dotted_keys(container: Container) -> bool:
    """A header among such keys would capture those that follow it."""
    for key, item in container.body:
        if key is not None and key.is_dotted():
            return True
        if isinstance(item, Table) and _has_dotted_keys(item.value):
            return True
    return False


def _set_values(
    table: MutableMapping[str, Any], wanted: Mapping[str, Any], *, with_headers: bool
) -> None:
    for key, value in wanted.items():
        current = table.get(key)
        if current == value:
            continue
        if isinstance(current, str) and current.strip() == value:
            continue  # A multi-line string usually ends with a newline.
        if current is None:
            with _above_closing_comments(table):
                table[key] = value if with_headers else _on_one_line(value)
        elif isinstance(current, MutableMapping) and not isinstance(current, InlineTable):
            _set_values(current, value, with_headers=with_headers)
        else:  # A table with a header would have to move away from this line's comments.
            table[key] = _on_one_line(value)


def _on_one_line(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    table = tomlkit.inline_table()
    table.update(value)
    return table


@contextmanager
def _above_closing_comments(table: object) -> Iterator[None]:
    """Add keys above the comments that end a table, since those are about the next one."""
    body = table.value.body if isinstance(table, Table) else []
    closing = []
    while body and body[-1][0] is None:
        closing.append(body.pop())
    yield
    body.extend(reversed(closing))
