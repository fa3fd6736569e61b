- id: skillrules
  name: skillrules check
  description: Finds what is wrong with instruction files, skills, pattern catalogs, eval files, carve guards and rules.
  entry: skillrules check
  language: rust
  # One file's change can break another, and the whole check takes milliseconds.
  pass_filenames: false
  files: (?i)(^|/)(skill\.md|catalog\.md|pattern\.md|(agents|claude|gemini)(\.\w+)?\.md|.*instructions\.md|\.\w+rules)$|(^|/)(\.skillrules|skills|\.?\w*rules|steering)/
