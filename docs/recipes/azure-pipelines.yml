# Keep as azure-pipelines.yml, and set the pipeline variables GENPEER_REPOSITORY and GENPEER_REVISION.
trigger:
  - main

pool:
  vmImage: ubuntu-latest

steps:
  - bash: |
      set -e
      cargo install --locked --git "$GENPEER_REPOSITORY" --rev "$GENPEER_REVISION" genpeer
      echo "##vso[task.prependpath]${CARGO_HOME:-$HOME/.cargo}/bin"
    displayName: Install genpeer
  - bash: genpeer lint
    displayName: Lint the estate
