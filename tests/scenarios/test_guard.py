"""The guard plans what the command will do, whatever decides that. It runs alone, with no marker and no config."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest

from support import units
from support.azure import TRANSIT
from support.cloud import writes
from support.engines import USUAL_ENGINES, only_in_full, shared
from support.estate import REPOSITORY, scratch_estate
from support.guarded import allowance, goes_through, offered_yaml, plans_left, refused, verdict

VNET = "azurerm_virtual_network.hub"
SECRET = "hunter2"
HUB = f"""
    variable "location" {{ default = "uksouth" }}
    resource "azurerm_virtual_network" "hub" {{
      name                = "{TRANSIT.name}"
      resource_group_name = "{TRANSIT.group}"
      location            = var.location
      address_space       = {json.dumps(TRANSIT.space)}
    }}
    resource "terraform_data" "password" {{ input = "{SECRET}" }}
"""
ELSEWHERE = "location=ukwest"

on_both = pytest.mark.parametrize("applied", shared("guard"), indirect=True)


@pytest.fixture(scope="module", params=shared("guard", USUAL_ENGINES))
def applied(request, tmp_path_factory):
    with scratch_estate(tmp_path_factory.mktemp("guard"), request.param) as estate:
        estate.copy("hooks.hcl.example", "hooks.hcl")
        estate.edit("hooks.hcl", 'before_hook "genpeer" {', 'before_hook "genpeer" {\n    if = false')
        estate.run("git", "init", "--quiet")
        estate.cloud.add(TRANSIT)
        units.add_unit(estate, "hub", HUB, subscription=TRANSIT.subscription)
        estate.write("hub/ukw.tfvars", 'location = "ukwest"\n')
        estate.write("hub/uks.tfvars", 'location = "uksouth"\n')
        estate.write("hub/imports.tf", units.import_block(VNET, TRANSIT.id))
        estate.apply("hub")
        estate.write("hub/imports.tf", "")
        yield estate


@pytest.fixture
def hub(applied):
    with applied.borrowed() as estate:
        yield estate


def add_block(estate, kind, body):
    estate.append("hub/terragrunt.hcl", f'terraform {{\n{kind} "x" {{\ncommands = ["apply"]\n{body}\n}}\n}}\n')


def working_folder(estate):
    return next((estate.root / "hub").rglob("terraform.tfstate")).parent


def plain_copy(estate):
    """The unit and its state as the plain root `plain`, whose var files make two environments."""
    without = shutil.ignore_patterns("*terragrunt*")
    shutil.copytree(working_folder(estate), estate.root / "plain", symlinks=True, ignore=without)


def stops(estate, *arguments, **options):
    refusal = refused(estate, *arguments, unit="hub", **options)
    assert f"hub:{VNET}" in refusal and SECRET not in refusal
    return refusal


@on_both
def test_a_new_location_is_refused_until_the_printed_lines_are_pasted(hub):
    hub.edit("hub/main.tf", "uksouth", "ukwest")

    refusal = stops(hub)

    assert "a change to `location`" in refusal
    hub.write("hub/.peering_overrides.yml", offered_yaml(refusal, "if this is intended"))
    goes_through(hub, unit="hub")


def test_a_destroy_is_refused_until_the_unit_is_allowed(hub):
    allow = allowance(stops(hub, command="destroy"))

    assert allow == {"GENPEER_ALLOW": "hub:*"}
    goes_through(hub, unit="hub", command="destroy", env=allow)


@only_in_full
def test_a_vnet_whose_block_is_gone_is_left_in_azure_by_the_offered_command(hub):
    hub.write("hub/main.tf", "")

    assert f"`state rm {VNET}`" in stops(hub)

    with hub.cloud.recording() as requests:
        hub.terragrunt("hub", "state", "rm", VNET)
        hub.apply("hub")
    assert writes(requests) == []


def test_a_saved_plan_is_the_way_through_for_arguments_that_cannot_be_told(hub):
    common = 'arguments = ["-refresh=${run_cmd("--terragrunt-quiet", "printf", "true")}"]'
    add_block(hub, "extra_arguments", common)

    assert "apply a saved plan" in hub.apply("hub", status=1).output

    hub.terragrunt("hub", "plan", "-out=tfplan")
    hub.terragrunt("hub", "apply", "tfplan")


@only_in_full
def test_a_null_input_is_null_in_the_guards_plan_too(hub):
    hub.edit("hub/main.tf", "= var.location", '= coalesce(var.location, "ukwest")')
    hub.append("hub/terragrunt.hcl", "inputs = { location = null }\n")

    stops(hub)


def test_a_feature_flag_picks_the_var_file(hub):
    hub.append("hub/terragrunt.hcl", 'feature "west" { default = false }\n')
    add_block(hub, "extra_arguments", 'required_var_files = [feature.west.value ? "ukw.tfvars" : "uks.tfvars"]')

    stops(hub, "--feature", "west=true")
    assert verdict(hub, "--feature", "west=false", unit="hub")[0]


@pytest.mark.parametrize(
    ("arguments", "env"),
    [
        (["-var", ELSEWHERE, f"-target={VNET}"], {}),
        ([f"-replace=resource.{VNET}"], {}),
        ([], {"TF_CLI_ARGS_apply": f"-var {ELSEWHERE}", "TF_CLI_ARGS_plan": "-target=terraform_data.password"}),
    ],
    ids=["var and target", "replace", "environment"],
)
def test_the_commands_arguments_count(hub, arguments, env):
    if hub.engine == "tofu":
        # OpenTofu refuses this spelling of an address.
        arguments = [word.replace("=resource.", "=") for word in arguments]
    stops(hub, *arguments, env=env)


def test_a_var_file_at_the_end_drops_the_variables_of_extra_arguments(hub):
    hub.edit("hub/main.tf", "uksouth", "ukwest")
    add_block(hub, "extra_arguments", 'required_var_files = ["uks.tfvars"]')
    hub.write("hub/empty.tfvars", "")
    # Without colours, Terragrunt puts `-no-color` last.
    env = {"TG_NO_COLOR": "false"}

    stops(hub, "-var-file", "empty.tfvars", env=env)
    assert verdict(hub, "-var-file=empty.tfvars", unit="hub", env=env)[0]


def test_an_import_whose_id_is_computed_is_judged_though_the_state_is_empty(hub):
    (working_folder(hub) / "terraform.tfstate").unlink()
    hub.write("hub/imports.tf", f'locals {{ id = "{TRANSIT.id}" }}\nimport {{\n to = {VNET}\n id = local.id\n}}\n')

    stops(hub, "-var", ELSEWHERE)


def test_the_workspace_that_a_later_hook_selects_is_the_one_that_is_planned(hub):
    folder = working_folder(hub)
    (folder / "terraform.tfstate.d/prod").mkdir(parents=True)
    (folder / "terraform.tfstate").rename(folder / "terraform.tfstate.d/prod/terraform.tfstate")
    add_block(hub, "before_hook", f'execute = ["{hub.engine}", "workspace", "select", "prod"]')

    stops(hub, "-var", ELSEWHERE)


@on_both
def test_a_variable_that_reading_the_state_needs_refuses_no_valid_apply(hub):
    version = json.loads(hub.run(hub.engine, "version", "-json").stdout)["terraform_version"]
    if hub.engine == "terraform" and int(version.split(".")[1]) < 15:
        pytest.skip("a module's source can be a variable from Terraform 1.15")
    early = "const = true" if hub.engine == "terraform" else ""
    hub.write("hub/part/main.tf", "")
    module = 'module "part" { source = var.part }'
    hub.write("hub/early.tf", f'variable "part" {{\n type = string\n {early}\n}}\n{module}\n')
    hub.terragrunt("hub", "init", "-var=part=./part")
    words = ["--no-auto-init", "-var=part=./part"]

    assert verdict(hub, *words, unit="hub")[0]
    stops(hub, *words, "-var", ELSEWHERE)


@on_both
def test_a_saved_plan_is_judged_as_it_is(hub):
    hub.terragrunt("hub", "plan", "-destroy", "-out=tfplan")

    assert allowance(stops(hub, "tfplan")) == {"GENPEER_ALLOW": "hub:*"}


@on_both
def test_a_plan_is_read_unless_it_changes_nothing(hub):
    plain_copy(hub)
    hub.write("wrapper", f'#!/bin/sh\necho "$1" >>calls\nexec {hub.engine} "$@"\n')
    (hub.root / "wrapper").chmod(0o755)

    for arguments, status, calls in (([], 0, "plan"), (["-var", ELSEWHERE], 3, "plan show")):
        hub.write("plain/calls", "")
        env = {"TG_TF_PATH": str(hub.root / "wrapper")}
        hub.genpeer("guard", "--", "apply", *arguments, cwd="plain", env=env, status=status)
        assert hub.read("plain/calls").split() == calls.split()


def test_the_recipe_for_plain_terraform_keeps_the_plan_from_a_ci_wrapper(hub):
    plain_copy(hub)
    outputs = hub.root / "outputs"
    # As the wrappers of setup-terraform and setup-opentofu do.
    wrapper = f'#!/bin/bash\nset -o pipefail\n{hub.engine} "$@" | tee -a "$GITHUB_OUTPUT"\n'
    hub.write("wrapper", wrapper)
    (hub.root / "wrapper").chmod(0o755)
    outputs.touch()
    env = {"TG_TF_PATH": str(hub.root / "wrapper"), "GITHUB_OUTPUT": str(outputs)}
    recipe = ["sh", str(REPOSITORY / "docs/recipes/guarded-apply.sh"), "-var", ELSEWHERE]

    with hub.cloud.recording() as requests:
        direct = hub.genpeer("guard", "--", "-chdir=plain", "apply", "-var", ELSEWHERE, env=env, status=3)
        assert (outputs.read_text(), direct.stdout) == ("", "")
        assert f"plain:{VNET}" in direct.stderr
        assert f"plain:{VNET}" in hub.run(*recipe, cwd="plain", status=3).stderr
        assert "No changes" in hub.run(*recipe[:2], cwd="plain").stdout
    assert writes(requests) == []


def test_consent_for_one_environment_of_a_plain_root_holds_in_no_other(hub):
    def guard(*flags, name, status):
        words = ["apply", f"-var-file={name}.tfvars", f"-replace={VNET}"]
        return hub.genpeer("guard", *flags, "--", *words, cwd="plain", status=status).stderr

    plain_copy(hub)

    hub.write("plain/.peering_overrides.yml", offered_yaml(guard(name="uks", status=3), "if this is intended"))

    guard(name="uks", status=0)
    assert f"plain@ukw:{VNET}" in guard(name="ukw", status=3)
    guard("--env", "uks", name="ukw", status=1)
    assert "invalid-overrides" not in hub.genpeer("lint", "plain").output


def test_a_failed_plan_stops_the_apply_and_shows_no_value(hub):
    check = 'precondition {\n condition = var.location == ""\n error_message = "Not here."\n}'
    hub.append("hub/main.tf", f'output "x" {{\n value = 1\n {check}\n}}\n')
    hub.edit("hub/main.tf", SECRET, f"{SECRET}-new")

    output = hub.apply("hub", status=1).output

    assert "no plan to judge" in output and "Not here." in output and SECRET not in output
    assert plans_left(hub) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["INT", "TERM"])
@pytest.mark.parametrize("in_hook", [False, pytest.param(True, marks=only_in_full)], ids=["alone", "hook"])
def test_a_signal_leaves_neither_a_plan_nor_a_lock(hub, number, in_hook):
    folder, requests = working_folder(hub), hub.cloud.request_count()
    command = ["terragrunt", "apply", "-auto-approve"] if in_hook else ["genpeer", "guard", "--", "apply"]
    options = {"cwd": hub.root / "hub" if in_hook else folder, "env": hub.environment, "start_new_session": True}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*command, "-var", ELSEWHERE], **options, **pipes) as process:
        # The provider's first request shows that the plan is under way.
        while hub.cloud.request_count() == requests and process.poll() is None:
            time.sleep(0.02)
        assert plans_left(hub)
        # As a terminal or a CI runner does.
        os.killpg(process.pid, number)
        output = process.communicate(timeout=120)[0]
    # Terragrunt may end before its hook does.
    deadline = time.monotonic() + 120 * in_hook
    while plans_left(hub) and time.monotonic() < deadline:
        time.sleep(0.1)

    assert process.returncode not in (0, 3) and SECRET not in output
    assert plans_left(hub) == [] and not (folder / ".terraform.tfstate.lock.info").exists()
