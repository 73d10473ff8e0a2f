vnets:
  tools:
    directory-uks: { exclude: true }
