- id: incguard
  name: incguard
  description: Check the whole project's includes against its rules.
  entry: incguard check
  language: python
  # Editing or deleting one header can break a file that did not change.
  pass_filenames: false
  always_run: true

- id: incguard-fix
  name: incguard (fix)
  description: Make the safe edits to includes and guards, and report what is left.
  entry: incguard check --fix
  language: python
  pass_filenames: false
  always_run: true

- id: incguard-docs
  name: incguard (Doxygen output)
  description: Check staged Doxygen graphs and pages, with the rest of their release.
  entry: incguard check --with-siblings
  language: python
  files: '(\.(map|cmapx|svg|dot|dot\.gz|x?html|xml|tag)|__incl\.[\w.]+)$'
  require_serial: true
