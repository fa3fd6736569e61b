- id: skillrules
  name: skillrules check
  description: Finds what is wrong with skills, pattern catalogs, eval files, carve guards and rules.
  entry: skillrules check
  language: rust
  # One file's change can break another, and the whole check takes milliseconds.
  pass_filenames: false
  files: (?i)(^|/)(skill\.md|catalog\.md|pattern\.md)$|(^|/)(\.skillrules|skills)/
