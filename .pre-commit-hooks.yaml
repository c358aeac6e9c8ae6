- id: incguard
  name: incguard
  description: Check the whole project's includes against its rules.
  entry: incguard check --quiet
  language: python
  # pre-commit hides what a hook that passes prints, and that may be a warning.
  verbose: true
  # Editing or deleting one header can break a file that did not change.
  pass_filenames: false
  always_run: true

- id: incguard-fix
  name: incguard (fix)
  description: Make the safe edits to includes and guards, and report what is left.
  entry: incguard check --quiet --fix
  language: python
  verbose: true
  pass_filenames: false
  always_run: true

- id: incguard-docs
  name: incguard (Doxygen output)
  description: Check staged Doxygen graphs and pages, with the rest of their release.
  entry: incguard check --quiet --with-siblings
  language: python
  verbose: true
  # Pasted maps are saved as text. Any other text is passed over.
  files: '(\.(map|cmapx|svg|dot|dot\.gz|x?html|xml|tag|txt)|__incl\.[\w.]+)$'
  require_serial: true
