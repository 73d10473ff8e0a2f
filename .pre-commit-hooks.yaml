- id: genpeer-lint
  name: genpeer lint
  description: Check every unit's VNet peerings, each alone and against each other.
  language: rust
  entry: genpeer lint
  # Units are checked against each other, and pre-commit would not report a deleted file.
  pass_filenames: false
  always_run: true
