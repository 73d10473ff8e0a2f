"""Compares what genpeer reads of Terragrunt units with `terragrunt render --json`.

To try it on any estate, after `source tests/tools.sh`, run this in tests/scenarios:

    python -m support.rendering FOLDER

Terragrunt runs what it renders, so give it a copy without hooks, commands, dependencies or remote state.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from support.probes import probe

CONFIG_NAMES = ("terragrunt.hcl", "terragrunt.hcl.json")
CALLS_OUT = re.compile(
    r"\b(run_cmd|sops_decrypt_file|get_aws_\w+)\s*\("
    r"|^(remote_state|iam_role|engine)\b"
    r"|\b(dependency|remote_state|\w+_hook)(\s+[\w\"-]+)?\s*\{"
    r"|\"(dependency|remote_state|iam_role|\w+_hook)\"\s*:",
    re.MULTILINE,
)


@dataclass
class Comparison:
    """Dotted paths, such as `app.inputs.tags.team`."""

    known: list[str] = field(default_factory=list)
    unknown: dict[str, str] = field(default_factory=dict)
    wrong: list[str] = field(default_factory=list)

    def add(self, path: str, ours: Any, theirs: Any) -> None:
        """Counts one value, which is known only if all of it is."""
        found = list(differences(path, ours, theirs))
        self.wrong += [at for at, reason in found if reason is None]
        self.unknown.update((at, reason) for at, reason in found if reason is not None)
        if not found:
            self.known.append(path)

    def add_each(self, path: str, ours: dict[str, Any], theirs: dict[str, Any]) -> None:
        """Counts each entry of an object."""
        rest = {"?": ours["?"]} if "?" in ours else ...
        for key in sorted({*ours, *theirs} - {"?"}):
            self.add(f"{path}.{key}", ours.get(key, rest), theirs.get(key, ...))


def differences(path: str, ours: Any, theirs: Any) -> Iterator[tuple[str, str | None]]:
    """Each part that is unknown, with the reason, and each that is wrong, with None. `...` is an absent value."""
    if isinstance(ours, dict) and "?" in ours:
        yield path, ours["?"]
        for key in ours.keys() - {"?"}:
            yield from differences(
                f"{path}.{key}", ours[key], theirs.get(key, ...) if isinstance(theirs, dict) else ...
            )
    elif isinstance(ours, dict) and isinstance(theirs, dict):
        for key in sorted({*ours, *theirs}):
            yield from differences(f"{path}.{key}", ours.get(key, ...), theirs.get(key, ...))
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from differences(f"{path}.{index}", *pair)
    elif type(ours) is not type(theirs) or ours != theirs:
        yield path, None


def decoded(text: str) -> Any:
    return json.loads(text, parse_float=Decimal, parse_int=Decimal)


def units_under(root: Path) -> list[str]:
    files = (path for name in CONFIG_NAMES for path in root.rglob(name) if ".terragrunt-cache" not in path.parts)
    return sorted({str(path.parent.relative_to(root)) for path in files})


def read(root: Path, units: list[str], environment: Mapping[str, str]) -> dict[str, Any]:
    """What genpeer makes of each unit, all through one reader."""
    lines = subprocess.check_output([probe("unit"), "config", *units], cwd=root, env=environment, text=True)
    return dict(zip(units, map(decoded, lines.splitlines()), strict=True))


def rendered(unit: Path, environment: Mapping[str, str]) -> dict[str, Any] | str:
    """What Terragrunt makes of a unit, or else its complaint. It exits 0 after some errors, and only logs them."""
    command = ["terragrunt", "render", "--json", "--no-color"]
    result = subprocess.run(command, cwd=unit, env=environment, capture_output=True, text=True, timeout=120)
    if result.returncode or re.search("ERROR|Failed to decode", result.stderr):
        return result.stderr
    config = decoded(result.stdout)
    return {
        "source": (config.get("terraform") or {}).get("source") or None,
        "inputs": config.get("inputs") or {},
        "generate": {label: block["contents"] for label, block in (config.get("generate") or {}).items()},
    }


def compare(root: Path, units: list[str], environment: Mapping[str, str]) -> tuple[Comparison, dict[str, str]]:
    """Also gives Terragrunt's complaint for each unit that it cannot render."""
    for path in root.rglob("*.hcl*"):
        if path.is_file() and CALLS_OUT.search(path.read_text(encoding="utf-8", errors="replace")):
            raise ValueError(f"{path} has a hook, a command, a dependency or remote state; remove those first")
    comparison, refused = Comparison(), {}
    for unit, ours in read(root, units, environment).items():
        theirs = rendered(root / unit, environment)
        if isinstance(theirs, str):
            refused[unit] = theirs
            continue
        comparison.add(f"{unit}.source", ours.get("source", ours), theirs["source"])
        for part in ("inputs", "generate"):
            comparison.add_each(f"{unit}.{part}", ours.get(part, ours), theirs[part])
    return comparison, refused


def main(root: Path) -> int:
    units = units_under(root)
    comparison, refused = compare(root, units, os.environ)
    for unit in refused:
        print(f"not rendered: {unit}")
    for path, reason in comparison.unknown.items():
        print(f"unknown: {path}: {reason}")
    for path in comparison.wrong:
        print(f"WRONG: {path}")
    counts = (len(units) - len(refused), len(comparison.known), len(comparison.unknown), len(comparison.wrong))
    print("{} units: {} values known, {} parts unknown, {} wrong".format(*counts))
    return bool(comparison.wrong)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
