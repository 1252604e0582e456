"""Rewriting a config with other values for some keys, as when the files it names have moved."""

from collections.abc import Mapping

import yaml

from arena.config import document
from arena.config.nodes import ListNode, MapNode, Node, squeezed


class _Dumper(yaml.SafeDumper):
    """Writes a config's own nodes as they were typed, and quotes all other text."""

    def represent_node(self, node: Node) -> yaml.Node:
        if isinstance(node, MapNode):
            return self.represent_mapping("tag:yaml.org,2002:map", node.pairs)
        if isinstance(node, ListNode):
            return self.represent_list(node.values)
        if node.quoted:
            return self.represent_quoted(node.text)
        tag = self.resolve(yaml.ScalarNode, node.text, (True, False))  # type: ignore[no-untyped-call]
        return self.represent_scalar(tag, node.text)

    def represent_quoted(self, text: str) -> yaml.Node:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="'")

    def ignore_aliases(self, data: object) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_quoted)
for _kind in Node.__args__:
    _Dumper.add_representer(_kind, _Dumper.represent_node)


def with_keys(text: str, values: Mapping[str, object]) -> str:
    """Return a valid config's text with these top-level values. None leaves a key out.

    Every other value keeps its meaning, but the comments and the layout are lost.
    """
    root, replaced = document.parse(text), set(map(squeezed, values))
    assert isinstance(root, MapNode)
    config: dict[object, object] = {k: v for k, v in values.items() if v is not None}
    config |= {key: value for key, value in root.pairs if squeezed(key.text) not in replaced}
    return yaml.dump(config, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1 << 20)
