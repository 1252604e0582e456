"""Decoding and parsing a YAML file, as people type and save it, into a tree of nodes.

Size and depth are limited, so that even a hostile file is refused quickly.
"""

import re
from typing import Any

import yaml

from arena.config.nodes import ConfigError, ListNode, MapNode, Node, Scalar, is_blank, shown
from arena.files.decoding import UNREADABLE, decode

MOST_BYTES = 256 * 1024
MOST_VALUES = 20_000
MOST_DEPTH = 20
MOST_CHARACTERS = 1_000_000
"""The most characters in all of a document's values together, with aliases expanded."""

_ODD_SPACE = re.compile("[\t\u00a0\u2000-\u200a\u202f\u3000]")
_FENCE = re.compile(r"(?m)^```\w* *$")
"""Matches a Markdown code fence, which people copy along with an example."""
_TAB_WIDTHS = (2, 4, 8)
_TAG = "tag:yaml.org,2002:"
_PLAIN_TAGS = {_TAG + kind for kind in ("str", "int", "float", "bool", "null", "seq", "map")}
_UNTAGGED = "?"
_CURES = {
    "alias": "Put quotes round a value that begins with *.",
    "escape": "Write a path with / in place of \\, or put it in single quotes.",
    "quoted scalar": "Close the quote.",
    "flow": "Close each [ and {, put commas between their items, and quote text with : or ?.",
    "mapping values": "Line this key up with its neighbours, put a space after each key's colon, "
    "and put quotes round a value that holds ': '.",
    "expected ':'": "Write it as 'key: value', with a space after the colon.",
    "cannot start": "Put quotes round the value.",
}
"""The advice for a YAML syntax error, by a phrase in PyYAML's message."""


# From bytes to text


def text_of(data: bytes, most_bytes: int = MOST_BYTES) -> str:
    """Decode a YAML file's bytes. Raise ConfigError if it is too large or is not plain text."""
    if len(data) > most_bytes:
        raise ConfigError(
            1, f"the file is over {most_bytes // 1024} KB. Keep data in a file of its own."
        )
    return _decode_yaml(data)


"""Cleaning up a YAML file as an editor saved it, so that PyYAML accepts its text."""


def _decode_yaml(data: bytes) -> str:
    """Decode a YAML file, or raise ConfigError if the file is not plain text.

    In a file that is not Unicode, letters beyond ASCII become UNREADABLE. They do no harm in a
    comment, and the parser refuses them in a value, where a wrong guess could change a seed.
    """
    try:
        text, is_unicode = decode(data)
    except UnicodeError:
        raise ConfigError(1, "this file is damaged. Save it as plain text in UTF-8.") from None
    if not is_unicode:
        text = re.sub(r"[^\0-\x7f]", UNREADABLE, text)
    text = _FENCE.sub("", text) if text.lstrip().startswith("```") else text
    if text.startswith("{\\rtf"):
        raise ConfigError(1, "this file is rich text (RTF). Save it as plain text.")
    if found := yaml.reader.Reader.NON_PRINTABLE.search(text):
        raise ConfigError(
            _line_at(text, found.start()),
            f"the character {found[0]!a} cannot be in a YAML file. "
            "Delete it, and save the file as plain text in UTF-8.",
        )
    return text


def _line_at(text: str, index: int) -> int:
    """Return the number, from 1, of the line that holds `text[index]`."""
    return text.count("\n", 0, index) + 1


def _with_indents_expanded(text: str, tab_width: int) -> str:
    """Replace the tabs that indent each line with spaces."""
    return re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(tab_width), text)


def _with_plain_spaces(text: str) -> str:
    """Replace each tab and typographic space with one plain space, so that no position moves."""
    return _ODD_SPACE.sub(" ", text)


# From text to nodes


def parse(text: str) -> Node:
    """Parse YAML text into a tree of nodes, or raise ConfigError.

    Tabs may indent the text, provided that every common tab width which parses gives the same
    values.
    """
    tab = re.search(r"(?m)^ *\t[ \t]*+[^\s#]", text)
    if tab is None:
        return _parse(text)
    readings: list[Node] = []
    mistakes: list[ConfigError] = []
    for width in _TAB_WIDTHS:
        try:
            readings.append(_parse(_with_indents_expanded(text, width)))
        except _TooLarge:
            raise
        except ConfigError as mistake:
            mistakes.append(mistake)
    if len(set(readings)) == 1:
        return readings[0]
    if not readings:
        furthest = max(mistakes, key=lambda mistake: mistake.line)
        if "not valid YAML" not in str(furthest):
            raise furthest
        raise ConfigError(furthest.line, f"{furthest} Indent with spaces, not tabs.")
    raise ConfigError(
        _line_at(text, tab.start()),
        "tabs and spaces both indent this file, and its meaning depends on a tab's width. "
        "Indent with spaces only.",
    )


def _parse(text: str) -> Node:
    """Parse YAML text that is indented with spaces, and holds at most one document."""
    composer = _Composer(_with_plain_spaces(text))
    tree = _TreeBuilder(text)
    documents: list[Node] = []
    try:
        while composer.check_node():
            root = composer.get_node()
            if root is not None and not is_blank(document := tree.build(root)):
                documents.append(document)
    except yaml.MarkedYAMLError as error:
        raise _syntax_mistake(error, text) from None
    except (ValueError, OverflowError):  # an escape or a version number that is out of range
        raise ConfigError(
            composer.line + 1, f"this is not valid YAML. {_CURES['escape']}"
        ) from None
    if len(documents) > 1:
        raise ConfigError(
            documents[1].line, "a second YAML document starts here. Remove the '---'."
        )
    return documents[0] if documents else MapNode((), 1)


def _syntax_mistake(error: yaml.MarkedYAMLError, text: str) -> ConfigError:
    """Turn PyYAML's syntax error into a ConfigError with the likeliest line and advice."""
    said = f"{error.context or ''} {error.problem}"
    unclosed = "expected ':'" in said or "quoted" in said or "a flow" in said
    mark = (error.context_mark if unclosed else None) or error.problem_mark
    line = min(mark.line + 1 if mark else 1, text.rstrip().count("\n") + 1)
    cure = next(
        (cure for sign, cure in _CURES.items() if sign in said),
        "Line this up with its neighbours, and put a space after each '-' and ':'.",
    )
    problem = error.context if "duplicate anchor" in said else error.problem
    # A token such as <block end> means nothing to someone who has not read PyYAML.
    detail = "" if "<block" in said else f": {problem}"
    return ConfigError(line, f"this is not valid YAML{detail}. {cure}")


class _TooLarge(ConfigError):
    """The document exceeds a limit on size or depth."""


def _check_size(line: int, depth: int, values: int, characters: int = 0) -> None:
    if depth > MOST_DEPTH:
        raise _TooLarge(line, f"values are nested more than {MOST_DEPTH} deep. Flatten them.")
    if values > MOST_VALUES or characters > MOST_CHARACTERS:
        raise _TooLarge(
            line,
            f"with its aliases written out, the file has more than {MOST_VALUES:,} values or "
            f"{MOST_CHARACTERS:,} characters. Put a bot's data in a file in its own folder.",
        )


class _Composer(yaml.BaseLoader):
    """A PyYAML loader that guesses no types, and stops as soon as a document is too large."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.depth = self.values = 0

    def resolve(self, *_: Any) -> str:
        return _UNTAGGED

    def compose_node(self, parent: Any, index: Any) -> yaml.Node:
        self.depth += 1
        self.values += 1
        _check_size(self.line + 1, self.depth, self.values)
        node: yaml.Node = super().compose_node(parent, index)
        self.depth -= 1
        return node


class _TreeBuilder:
    """Turns PyYAML's node graph into a tree of Nodes, limiting what its aliases expand to."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.values = self.characters = 0

    def build(self, node: yaml.Node, depth: int = 1) -> Node:
        line = node.start_mark.line + 1
        self.values += 1
        self.characters += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        _check_size(line, depth, self.values, self.characters)
        if node.tag != _UNTAGGED and node.tag not in _PLAIN_TAGS:
            raise ConfigError(
                line, "YAML tags are not read. Put quotes round text that begins with !."
            )
        if isinstance(node, yaml.ScalarNode):
            return self._scalar(node, line)
        if isinstance(node, yaml.MappingNode):
            return self._pairs(node, line, depth)
        for before, after in zip(node.value, node.value[1:], strict=False):
            if _is_one_number(before, after) and re.fullmatch(r"0\d\d", after.value):
                raise _split_number(before, after)
        return ListNode(tuple(self.build(item, depth + 1) for item in node.value), line)

    def _scalar(self, node: yaml.ScalarNode, line: int) -> Scalar:
        text: str = node.value
        source = self.text[node.start_mark.index : node.end_mark.index]
        if UNREADABLE in source:
            raise ConfigError(
                line, "this line is not in UTF-8. Save the file with the UTF-8 encoding."
            )
        if node.style in ("'", '"') and source != _with_plain_spaces(source):
            text = yaml.load(source, yaml.BaseLoader)  # keep tabs and odd spaces inside quotes
        if node.style is None and re.search(r"\n *- ", source):
            raise ConfigError(line + 1, "this list item is indented too far. Line the dashes up.")
        if re.search("[\ud800-\udfff]", text):  # JSON writes an emoji as two escapes
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if node.style is None and re.fullmatch("[“„\u2018].*[”“’]", text):
            return Scalar(text[1:-1], line, quoted=True)
        return Scalar(text, line, quoted=node.style is not None or node.tag == _TAG + "str")

    def _pairs(self, node: yaml.MappingNode, line: int, depth: int) -> MapNode:
        pairs: dict[str, tuple[Scalar, Node]] = {}
        inherited: list[Node] = []
        for key_node, value_node in _with_numbers_joined(node.value):
            key, value = self.build(key_node, depth + 1), self.build(value_node, depth + 1)
            if not isinstance(key, Scalar):
                raise ConfigError(key.line, f"a key cannot be {shown(key)}. Write 'key: value'.")
            if key.text in pairs:
                raise repeated(key, pairs[key.text][0])
            if key == Scalar("<<", line):
                inherited += value.values if isinstance(value, ListNode) else [value]
            else:
                pairs[key.text] = key, value
        for parent in inherited:
            if not isinstance(parent, MapNode):
                raise ConfigError(line, "'<<' merges keys. Give it an alias of a set of keys.")
            for key, value in parent.pairs:
                pairs.setdefault(key.text, (key, value))
        return MapNode(tuple(pairs.values()), line)


def repeated(key: Scalar, first: Scalar) -> ConfigError:
    """Return the error for a key that appears twice in one mapping."""
    return ConfigError(key.line, f"the key {shown(key)} is already on line {first.line}. Keep one.")


def _is_one_number(before: yaml.Node, after: yaml.Node) -> bool:
    """Return whether two YAML values look like one number split at a comma, as in {n: 10,000}."""
    return (
        all(isinstance(node, yaml.ScalarNode) and not node.style for node in (before, after))
        and before.end_mark.index + 1 == after.start_mark.index
        and before.value[-1:].isdigit()
        and after.value[:1].isdigit()
    )


def _split_number(before: yaml.Node, after: yaml.Node) -> ConfigError:
    return ConfigError(
        after.start_mark.line + 1,
        f"{before.value},{after.value} could be one number or two. "
        "Drop the comma, or put a space after it.",
    )


def _with_numbers_joined(
    pairs: list[tuple[yaml.Node, yaml.Node]],
) -> list[tuple[yaml.Node, yaml.Node]]:
    """Return a mapping's pairs, rejoining numbers that YAML split at a comma, as in {n: 10,000}."""
    joined: list[tuple[yaml.Node, yaml.Node]] = []
    for key, value in pairs:
        if joined and value.value == "" and _is_one_number(joined[-1][1], key):
            name, head = joined.pop()
            text = f"{head.value},{key.value}"
            joined.append((name, yaml.ScalarNode(_UNTAGGED, text, head.start_mark, key.end_mark)))
        else:
            joined.append((key, value))
    return joined
