"""The evaluator against the consoles of Terraform and OpenTofu. An unknown passes; any other difference fails.

GENPEER_TEST_ROUNDS is the number of expressions, and GENPEER_TEST_SEED the first seed.
"""

import base64
import json
import os
import re
import subprocess
from decimal import Decimal
from random import Random

from support import units
from support.azure import WORKLOADS
from support.engines import on_both
from support.expressions import HIDDEN, VARIABLES, generate, value_for
from support.probes import probe

FIRST_SEED = int(os.environ.get("GENPEER_TEST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("GENPEER_TEST_ROUNDS", 800)))
BATCH = 400
FAILS, UNDECIDED = object(), object()


def run(folder, command, stdin="", variables=None):
    environment = os.environ | {f"TF_VAR_{name}": text for name, text in (variables or {}).items()}
    return subprocess.run(command, cwd=folder, input=stdin.encode(), env=environment, capture_output=True)


def output(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stderr.decode()[:2000]
    return done.stdout.decode()


def read_json(text):
    return json.loads(text, parse_float=Decimal)


def ours(folder, expressions, variables=None):
    files = sorted([*folder.glob("*.tf"), *folder.glob("*.tf.json")])
    printed = output(folder, [probe("expression"), *files], json.dumps(expressions), variables)
    return [read_json(line) for line in printed.split("\n")[:-1]]


def theirs(engine, folder, expressions, variables=None):
    """For each expression its value and type, or FAILS, or UNDECIDED where the console has neither."""
    attempts = "".join(f"try([{expression}], []),\n" for expression in expressions)
    (folder / "attempts.tf").write_text(f"locals {{\n  attempts = [\n{attempts}]\n}}\n")

    def console(line):
        printed = output(folder, [engine, "console", "-no-color"], line, variables)
        # OpenTofu prints its warnings around the answer.
        return re.search(r"^(?:tuple\()?\[\n(.*?)^\]", printed, flags=re.M | re.S)[1]

    values = console('[for a in local.attempts : try(base64encode(jsonencode(a)), "")]').splitlines()
    # Each attempt's type starts a line that is indented once.
    types = re.split(r"^    (?=tuple\(|dynamic,)", console("type(local.attempts)"), flags=re.M)[1:]
    (folder / "attempts.tf").unlink()
    assert len(values) == len(expressions)
    for line, of_attempt in zip(values, types, strict=True):
        spelled = of_attempt.removeprefix("tuple([").split("\n    ]),")[0]
        if not (encoded := re.fullmatch(r'  "(.+)",', line)):
            yield UNDECIDED
        elif found := read_json(base64.b64decode(encoded[1])):
            yield {"value": found[0], "type": spelled}
        else:
            yield FAILS


def is_unknown(value):
    return isinstance(value, dict) and list(value) == ["?"]


def agree(mine, real):
    if is_unknown(mine):
        return True
    if isinstance(mine, dict) and isinstance(real, dict):
        keys = mine.keys() - {"?"}
        has_keys = keys <= real.keys() if "?" in mine else keys == real.keys()
        return has_keys and all(agree(mine[key], real[key]) for key in keys)
    if isinstance(mine, list) and isinstance(real, list):
        return len(mine) == len(real) and all(map(agree, mine, real))
    return type(mine) is type(real) and mine == real


def same_type(mine, real):
    def bare(spelled):
        return re.sub(r"[\s,]", "", spelled)

    return "?" in mine or bare(mine) == bare(real)


def check(verdicts, least_known):
    """Each verdict is a case, what is wrong with it if anything, and whether it was known."""
    wrong = sorted((f"{case}\n    {fault}" for case, fault, _ in verdicts if fault), key=len)
    assert not wrong, f"{len(wrong)} differ:\n" + "\n".join(wrong[:25])
    known = sum(is_known for *_, is_known in verdicts) / len(verdicts)
    print(f"{known:.1%} of {len(verdicts)} are known")
    assert known >= least_known


def judge(case, mine, real, may_fail_unseen=False):
    if is_unknown(mine["value"]) or real is UNDECIDED:
        fault = None
    elif real is FAILS:
        fault = None if may_fail_unseen else f"Terraform fails, but genpeer has {mine}"
    else:
        is_right = agree(mine["value"], real["value"]) and same_type(mine["type"], real["type"])
        fault = None if is_right else f"Terraform has {real}, but genpeer has {mine}"
    return case, fault, '"?"' not in json.dumps(mine["value"], default=str)


def batches(cases):
    return (cases[start : start + BATCH] for start in range(0, len(cases), BATCH))


@on_both
def test_expressions_have_terraforms_values(tmp_path, engine):
    (tmp_path / "main.tf").write_text(VARIABLES)
    (tmp_path / "terraform.tfvars.json").write_text(json.dumps(HIDDEN))
    verdicts = []
    for batch in batches([generate(Random(seed), "any", 1 + seed % 4) for seed in SEEDS]):
        values, successes = ours(tmp_path, batch), ours(tmp_path, [f"can({case})" for case in batch])
        for case, mine, succeeds, real in zip(batch, values, successes, theirs(engine, tmp_path, batch), strict=True):
            if succeeds["value"] is False:
                verdicts.append((case, isinstance(real, dict) and f"Terraform has {real}, but genpeer {mine}", True))
            else:
                # What is known of a value with a hidden part holds only if that part does not fail.
                may_fail_unseen = is_unknown(succeeds["value"])
                verdicts.append(judge(case, mine, real, may_fail_unseen))
    check(verdicts, least_known=0.7)


def declare(folder, cases, without_default):
    """Writes each variable on four lines."""
    with (folder / "main.tf").open("w") as file:
        for name, (constraint, value) in cases.items():
            default = "" if name in without_default else f"default = {value}"
            file.write(f'variable "{name}" {{\n  type = {constraint}\n  {default}\n}}\n')


@on_both
def test_variables_are_converted_as_in_terraform(tmp_path, engine):
    def make(seed):
        random = Random(seed)
        constraint = generate(random, "type", seed % 4)
        return f"v{seed}", (constraint, value_for(random, constraint))

    verdicts = []
    for batch in batches([make(seed) for seed in SEEDS[: len(SEEDS) // 4]]):
        cases = dict(batch)
        declare(tmp_path, cases, without_default=())
        problems = json.loads(run(tmp_path, [engine, "validate", "-json"]).stdout)["diagnostics"]
        errors = [problem for problem in problems if problem["severity"] == "error"]
        lines = [divmod(error["range"]["start"]["line"] - 1, 4) for error in errors]
        refused = {batch[block][0] for block, _ in lines}
        bad_types = {batch[block][0] for block, line in lines if line == 1}
        for name, mine in zip(refused, ours(tmp_path, [f"var.{name}" for name in refused]), strict=True):
            case = cases.pop(name)
            # genpeer converts a default inside a type only where it is used.
            _, fault, _ = judge(case, mine, FAILS, may_fail_unseen=name in bad_types)
            assert not fault, case

        # Every other one is given as text, which a primitive type takes as it is.
        texts = {
            name: value if "(" in constraint or constraint == "any" else value.strip('"')
            for name, (constraint, value) in list(cases.items())[::2]
            if value != "null"
        }
        declare(tmp_path, cases, without_default=texts)
        names = [f"var.{name}" for name in cases]
        verdicts += map(judge, cases.values(), ours(tmp_path, names, texts), theirs(engine, tmp_path, names, texts))
    check(verdicts, least_known=0.9)


RESOURCES = """
variable "suffix" {
  type    = number
  default = "01"
}
resource "azurerm_resource_group" "a" {
  for_each = { uks = "UK South" }
  name     = "replaced"
  location = each.value
}
resource "azurerm_virtual_network" "a" {
  count               = 2
  name                = "${local.name}-${count.index}"
  resource_group_name = azurerm_resource_group.a["uks"].name
  location            = "UK West"
  address_space       = ["10.2.0.0/16", "10.10.0.0/16", "10.2.0.0/16"]
}
"""
OVERRIDES = """
variable "suffix" {
  type = string
}
resource "azurerm_resource_group" "a" {
  name = "net-${each.key}-${var.suffix}"
}
"""
IN_JSON = {"variable": {"raw": {"type": "list(string)", "default": ["${a}", 1]}}, "locals": {"name": 'v${upper("n")}'}}


def test_resources_overrides_and_json_give_what_a_plan_gives(empty):
    cases = [
        "var.raw",
        *(f'azurerm_resource_group.a["uks"].{name}' for name in ("name", "location")),
        *(f"azurerm_virtual_network.a[1].{name}" for name in ("name", "location", "resource_group_name")),
        "tolist(azurerm_virtual_network.a[0].address_space)",
    ]
    empty.write("unit/main.tf", RESOURCES + f'output "cases" {{\n  value = [{", ".join(cases)}]\n}}\n')
    empty.write("unit/provider.tf", units.provider(WORKLOADS))
    empty.write("unit/a_override.tf", OVERRIDES)
    empty.write("unit/more.tf.json", json.dumps(IN_JSON))

    empty.terraform("unit", "init")
    plan = empty.plan("unit", via=empty.terraform).json

    assert [mine["value"] for mine in ours(empty.root / "unit", cases)] == plan["output_changes"]["cases"]["after"]
