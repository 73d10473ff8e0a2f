"""genpeer reads the folder that Terragrunt copies, for each spelling of a source and of a source map."""

import json

import pytest

REMOTE = "git::https://catalog.invalid/org/catalog.git"
NETWORK = """module "{0}" {{
  source    = "git::https://NETWORK_MODULE"
  vnet_name = "{0}"
}}
"""
FOLDERS = {"one/spoke": "one", "one/catalog": "named", "two/spoke": "two", "unit/near/spoke": "near"}


@pytest.mark.parametrize(
    ("source", "flags", "variables", "network"),
    [
        ("../one//spoke?ref=v1", [], {}, "one"),
        ("git::file://ROOT/repository//spoke?ref=v1", [], {}, "tagged"),
        ("git::ROOT/repository//spoke?depth=1", [], {}, "latest"),
        (f"{REMOTE}//spoke?ref=v9", [f"{REMOTE}=near"], {}, "near"),
        (f"{REMOTE}?ref=v9", [f"{REMOTE}=ROOT/one/"], {}, "named"),
        (f"{REMOTE}//spoke?ref=v9", [f"{REMOTE}=git::file://ROOT/repository?ref=v1"], {}, "tagged"),
        ("../one//spoke", ["../one=ROOT/one", "../one=ROOT/two"], {}, "two"),
        ("../one//spoke", ["a=b"], {"TG_SOURCE_MAP": "../one=ROOT/two"}, "one"),
        ("../one//spoke", [], {"TG_SOURCE_MAP": "a=b, ../one = ROOT/two,"}, "two"),
        ("../one//spoke", [], {"TG_SOURCE_MAP": "../one=ROOT/two", "TERRAGRUNT_SOURCE_MAP": "../one=near"}, "near"),
        ("../one//spoke", [], {"TG_SOURCE_MAP": "../one=ROOT/two", "TERRAGRUNT_SOURCE_MAP": "a=b"}, "two"),
    ],
)
def test_genpeer_reads_what_terragrunt_copies(empty, source, flags, variables, network):
    def placed(text):
        return text.replace("ROOT", str(empty.root))

    def git(*arguments):
        empty.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments, cwd="repository")

    empty.copy("peering_config.example.json", "peering_config.json")
    for folder, label in FOLDERS.items():
        empty.write(f"{folder}/main.tf", NETWORK.format(label))
    for label, tag in [("tagged", "v1"), ("latest", "v2")]:
        empty.write("repository/spoke/main.tf", NETWORK.format(label))
        for command in [("init",), ("add", "."), ("commit", "-m", label), ("tag", tag)]:
            git(*command)
    hook = 'before_hook "copied" {\n    commands = ["fmt"]\n    execute = ["cat", "main.tf"]\n  }'
    empty.write("unit/terragrunt.hcl", f'terraform {{\n  source = "{placed(source)}"\n  {hook}\n}}\n')
    flags = [f"--source-map={placed(flag)}" for flag in flags]
    variables = {name: placed(value) for name, value in variables.items()}

    copied = empty.terragrunt("unit", "run", "--no-auto-init", *flags, "--", "fmt", env=variables)
    assert f'module "{network}"' in copied.output
    shown = json.loads(empty.genpeer("show", "--fetch", "--format=json", *flags, "unit", env=variables).stdout)
    [read] = [unit["networks"] for unit in shown["units"] if unit["unit"] == "unit"]
    assert [each["label"] for each in read] == [network]
