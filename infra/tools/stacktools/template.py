"""Reading template.yaml."""

from typing import Any

import yaml

from stacktools.processes import ROOT


class _Loader(yaml.SafeLoader):
    pass


def _intrinsic(loader: _Loader, tag: str, node: yaml.Node) -> dict[str, Any]:
    """`!Sub x` becomes `{"Fn::Sub": x}`."""
    value: Any
    if isinstance(node, yaml.SequenceNode):
        value = loader.construct_sequence(node, deep=True)
    else:
        value = node.value.split(".", 1) if tag == "GetAtt" else node.value
    return {tag if tag == "Ref" else f"Fn::{tag}": value}


_Loader.add_multi_constructor("!", _intrinsic)


def load_template() -> Any:
    return yaml.load((ROOT / "template.yaml").read_text(), _Loader)
