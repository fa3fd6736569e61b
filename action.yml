name: skillrules
description: Installs a release of skillrules, and runs one of its commands.
branding:
  icon: check-square
  color: green

inputs:
  args:
    description: The command's words, which white space separates. Empty only installs it, for later steps. By default, a pull request is checked against its base, which needs the history.
    default: check --format github
  version:
    description: The release to install. By default, the one that this action is from.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .
  token:
    description: A token that can read the release.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install skillrules
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action/install.sh"
      env:
        GH_TOKEN: ${{ inputs.token }}
        REPOSITORY: ${{ github.action_repository || github.repository }}
        VERSION: ${{ inputs.version }}
    - name: Run skillrules
      if: inputs.args != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      
      run: bash "$GITHUB_ACTION_PATH/packaging/action/run.sh"
      env:
        ARGS: ${{ inputs.args }}
        BASE: ${{ github.event.pull_request.base.sha }}
