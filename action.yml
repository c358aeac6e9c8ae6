name: incguard
description: Check a C or C++ project's includes against its architecture rules.
inputs:
  args:
    description: More arguments for `incguard check`, split at spaces.
    default: ""
  since:
    description: Report only what is new since this commit, or this folder of docs. A commit is fetched if the clone lacks it.
    default: ""
  sarif-file:
    description: Also write SARIF to this file.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .
runs:
  using: composite
  steps:
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs go through the environment, so that their text is never run as code.
      env:
        ARGS: ${{ inputs.args }}
        SINCE: ${{ inputs.since }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        # -I keeps Python from importing a venv.py or a pip/ of the checked project.
        venv="$RUNNER_TEMP/incguard"
        "$(command -v python3 || command -v python)" -I -m venv "$venv"
        [ -d "$venv/bin" ] && bin="$venv/bin" || bin="$venv/Scripts"
        "$bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        read -r -d '' -a options <<< "$ARGS" || true
        if [ -n "$SINCE" ]; then
          git cat-file -e "$SINCE^{commit}" 2>/dev/null || [ -e "$SINCE" ] || git fetch --quiet --depth=1 -- origin "$SINCE"
          options+=("--since=$SINCE")
        fi
        if [ -n "$SARIF_FILE" ]; then options+=("--report=sarif=$SARIF_FILE"); fi
        "$bin/incguard" check --format github "--report=markdown=$GITHUB_STEP_SUMMARY" "${options[@]}"
