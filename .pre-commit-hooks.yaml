- id: skillrules
  name: skillrules check
  description: Finds what is wrong with instruction files, skills, plugins, subagents, commands, hooks, catalogs, eval files, carve guards and rules.
  entry: skillrules check
  language: rust
  # One file's change can break another, and the whole check takes milliseconds.
  pass_filenames: false
  files: |
    (?xi)
      \.mdc?$                                     # an instruction file, a skill, or any page that one links or imports
      | (^|/)\.\w*rules($|/)                      # .cursorrules, .clinerules, .skillrules
      | (^|/)(skills|plugins|evals|hooks|sections)/
      | (^|/)\.(agents|claude|codex|cursor|gemini|kiro|opencode|windsurf|devin|cline)(-plugin)?/
      | (^|/)\.github/(instructions|plugin|copilot)/
