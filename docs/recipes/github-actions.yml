# Keep as .github/workflows/peerings.yml, and set the repository variables GENPEER_REPOSITORY and GENPEER_REVISION.
name: Peerings

on: pull_request

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Install genpeer
        run: cargo install --locked --git "$REPOSITORY" --rev "$REVISION" genpeer
        env:
          REPOSITORY: ${{ vars.GENPEER_REPOSITORY }}
          REVISION: ${{ vars.GENPEER_REVISION }}
      - name: Lint the estate
        run: genpeer lint --format github
