# Keep as .github/workflows/peerings.yml, and set the repository variables GENPEER_REPOSITORY and GENPEER_REVISION.
# The steps run in the folder of peering_config.json; if that is not the top, set defaults.run.working-directory.
name: Peerings

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  peerings:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # genpeer diff needs the merge base.
          fetch-depth: 0
      - name: Install genpeer
        run: cargo install --locked --git "$REPOSITORY" --rev "$REVISION" genpeer
        env:
          REPOSITORY: ${{ vars.GENPEER_REPOSITORY }}
          REVISION: ${{ vars.GENPEER_REVISION }}

      # Your own steps go here: install Terragrunt and Terraform or OpenTofu, give git access to private sources,
      # sign in to Azure, and run `terragrunt stack generate` if you have stacks.

      - name: Lint the estate
        run: genpeer lint --fetch --format github
      - name: Compare with the target branch
        run: |
          # Exit 3 is a cut. It fails the last step, so that the comment and the plans come first.
          genpeer diff --fetch --format markdown "origin/$GITHUB_BASE_REF" >"$RUNNER_TEMP/diff.md" || [ $? = 3 ]
          genpeer diff --quiet --format json "origin/$GITHUB_BASE_REF" >"$RUNNER_TEMP/diff.json" || [ $? = 3 ]
          cat "$RUNNER_TEMP/diff.md" >>"$GITHUB_STEP_SUMMARY"
      - name: Post the comment
        # A fork's token cannot write, so there the job's summary has to do.
        if: github.event.pull_request.head.repo.full_name == github.repository
        run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/diff.md" --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
      - name: Plan the units whose links change
        run: |
          failed=0
          while IFS= read -r -d '' unit; do
            if [ -f "./$unit/terragrunt.hcl" ] || [ -f "./$unit/terragrunt.hcl.json" ]; then
              (cd "./$unit" && terragrunt plan -input=false </dev/null) || failed=1
            else
              printf 'Not planned, since it holds no Terragrunt unit now: %q\n' "$unit"
            fi
          done < <(jq --join-output '.units[] + "\u0000"' "$RUNNER_TEMP/diff.json")
          exit $failed
      - name: Refuse a cut
        # To accept one, add `--allow UNIT:ADDRESS` here and to the comparison above.
        run: genpeer diff --quiet "origin/$GITHUB_BASE_REF"
