# shellcheck shell=bash
# Source this from bash to get the programs that the tests, linters and benchmark run.
#
# A program on PATH is used as it is. The others are installed from conda-forge under
# target/tools, with micromamba, at the versions below. Sourcing fails if one cannot be had.
#
# It extends PATH and sets:
#   GENPEER_PYTHON             a Python with pytest, pytest-xdist, PyYAML and python-dotenv
#   GENPEER_OLD_TERRAFORM      the oldest Terraform that the modules support
#   GENPEER_OLD_TERRAGRUNT     the oldest Terragrunt that the hooks support
#   GENPEER_RECIPE_TERRAGRUNT  the oldest that all the recipes support too
#   TF_CLI_CONFIG_FILE         makes Terraform and OpenTofu take azurerm from a local mirror only
#   GENPEER_PACKAGED_PROVIDER  the same for the benchmark, in which each command verifies the provider

# tools_install PREFIX SPEC...: make PREFIX hold these packages. Free when it already does.
tools_install() {
  local prefix=$1
  shift
  [[ -f $prefix/.specs && $(<"$prefix/.specs") == "$*" ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "error: micromamba is needed to install: $*" >&2
    return 1
  fi
  echo "Installing $*" >&2
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 &&
    echo "$*" >"$prefix/.specs"
}

# tools_programs ROOT: append the programs that PATH lacks. A prefix each, so that what PATH
# happens to hold never causes a reinstall.
tools_programs() {
  local entry program
  for entry in \
    terragrunt:terragrunt=1.0.6 \
    terraform:terraform=1.15.5 \
    tofu:opentofu=1.11.5 \
    ruff:ruff=0.16.9 \
    shellcheck:shellcheck=0.11.0 \
    hyperfine:hyperfine=1.20.0 \
    actionlint:actionlint=1.7.12 \
    dot:graphviz=14.1.2 \
    pre-commit:pre-commit=4.7.0; do
    program=${entry%%:*}
    command -v "$program" >/dev/null && continue
    tools_install "$1/$program" "${entry#*:}" || return
    export PATH="$PATH:$1/$program/bin"
  done
}

# tools_python ROOT: put a Python with the tests' packages first on PATH, unless one is there.
tools_python() {
  if ! python3 -c 'import pytest, xdist, yaml, dotenv' 2>/dev/null; then
    tools_install "$1/python" \
      python=3.12 pytest=9.1.1 pytest-xdist=3.8.0 pyyaml=6.0.3 python-dotenv=1.2.4 || return
    export PATH="$1/python/bin:$PATH"
  fi
  # The interpreter itself: a version manager's shim would distort the benchmark.
  GENPEER_PYTHON=$(python3 -c 'import sys; print(sys.executable)') && export GENPEER_PYTHON
}

# tools_provider ROOT: mirror azurerm for both Terraform and OpenTofu.
tools_provider() {
  local plugins provider
  # conda-forge's provider package puts a mirror in plugins/, beside bin/.
  plugins=$(dirname "$(command -v terraform)")/../plugins
  if ! compgen -G "$plugins/*/hashicorp/azurerm/4.*" >/dev/null; then
    tools_install "$1/azurerm" terraform-provider-azurerm=4.74.0 || return
    plugins=$1/azurerm/plugins
  fi
  provider=$(compgen -G "$plugins/*/hashicorp/azurerm/4.*/*/terraform-provider-*" | tail -n 1)

  # The engine hashes a provider's 370 MB for every command. A script that starts it spares the tests that.
  local path=${provider#"$plugins"/} script=$1/started/${provider##*/}
  mkdir -p "$1/started" &&
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$provider" >"$1/script.$$" && chmod +x "$1/script.$$" &&
    mv "$1/script.$$" "$script" &&
    tools_mirror "$1/packaged" "$path" "$provider" && export GENPEER_PACKAGED_PROVIDER=$1/packaged.tfrc &&
    tools_mirror "$1/quick" "$path" "$script" && export TF_CLI_CONFIG_FILE=$1/quick.tfrc
}

# tools_mirror MIRROR PATH PROGRAM: offer PROGRAM as the provider at PATH, and write MIRROR.tfrc.
tools_mirror() {
  local path link
  # OpenTofu looks the same provider up under its own name.
  for path in "$2" "${2/terraform.io/opentofu.org}"; do
    link=$1/${path%/*}
    [[ $link -ef ${3%/*} ]] || { mkdir -p "${link%/*}" && ln -sfn "${3%/*}" "$link"; } || return
  done
  # Renamed into place, because a run that is under way may be reading it.
  cat >"$1.$$" <<TFRC && mv "$1.$$" "$1.tfrc"
disable_checkpoint = true
provider_installation {
  filesystem_mirror { path = "$1" }
}
TFRC
}

tools_provide() {
  local root
  root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/target/tools
  mkdir -p "$root" &&
    tools_programs "$root" &&
    tools_python "$root" &&
    tools_provider "$root" &&
    tools_install "$root/old-terraform" terraform=1.5.7 &&
    tools_install "$root/old-terragrunt" terragrunt=0.67.16 &&
    tools_install "$root/recipe-terragrunt" terragrunt=0.79.3 &&
    export GENPEER_OLD_TERRAFORM=$root/old-terraform/bin/terraform \
      GENPEER_OLD_TERRAGRUNT=$root/old-terragrunt/bin/terragrunt \
      GENPEER_RECIPE_TERRAGRUNT=$root/recipe-terragrunt/bin/terragrunt
}

tools_provide
