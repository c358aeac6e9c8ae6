name: incguard
description: Check a C or C++ project's includes against its architecture rules.
inputs:
  args:
    description: More arguments for `incguard check`, split at spaces.
    default: ""
  since:
    description: Report only what is new since this branch, tag or commit, or this folder of docs. It is fetched if the clone lacks it.
    default: ""
  sarif-file:
    description: Also write SARIF to this file.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .
  cache:
    description: Keep incguard's cache from one run of the workflow to the next. Set it to false to do without.
    default: "true"
runs:
  using: composite
  steps:
    - if: inputs.cache == 'true'
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/incguard-cache
        key: incguard-${{ runner.os }}-${{ github.job }}-${{ inputs.working-directory }}-${{ github.sha }}
        restore-keys: incguard-${{ runner.os }}-${{ github.job }}-${{ inputs.working-directory }}-
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs go through the environment, so that their text is never run as code.
      env:
        ARGS: ${{ inputs.args }}
        SINCE: ${{ inputs.since }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        KEEPS_CACHE: ${{ inputs.cache }}
      run: |
        # -I keeps Python from importing a venv.py or a pip/ of the checked project.
        venv="$RUNNER_TEMP/incguard"
        "$(command -v python3 || command -v python)" -I -m venv "$venv"
        [ -d "$venv/bin" ] && bin="$venv/bin" || bin="$venv/Scripts"
        "$bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        read -r -d '' -a options <<< "$ARGS" || true
        if [ "$KEEPS_CACHE" = true ]; then
          export INCGUARD_CACHE_DIR="$RUNNER_TEMP/incguard-cache"
          mkdir -p "$INCGUARD_CACHE_DIR"
        fi

        commit_of() { git rev-parse --verify --quiet --end-of-options "$1^{commit}"; }
        is_shallow() { [ "$(git rev-parse --is-shallow-repository)" = true ]; }
        fetch_commit() {
          # A depth would cut the history of a full clone.
          local depth=; if is_shallow; then depth=--depth=1; fi
          git fetch --quiet --no-tags $depth -- origin "$1" && commit_of FETCH_HEAD
        }
        # A checkout has one commit and no other branch, or else all branches, but only as origin/NAME.
        find_commit() {
          local name=${SINCE%%[~^]*} start
          local steps=${SINCE#"$name"} branch=${name#refs/remotes/}
          branch=${branch#origin/}
          start=$(commit_of "$name" || commit_of "origin/${branch#refs/heads/}")
          if [ -z "$start" ] && [ -e "$SINCE" ]; then
            # It is an input, unless a branch has the name of this folder.
            fetch_commit "refs/heads/$SINCE" 2>/dev/null
            return
          fi
          [ -n "$start" ] || start=$(fetch_commit "$branch")
          if [ -z "$start" ]; then
            # A short hash cannot be asked for.
            [[ $name =~ ^[0-9a-f]{7,39}$ ]] && is_shallow && git fetch --quiet --unshallow origin && commit_of "$SINCE"
            return
          fi
          for more in --deepen=1 --unshallow; do
            commit_of "$start$steps" && return
            git fetch --quiet --no-tags "$more" origin "$start"
          done
          commit_of "$start$steps"
        }
        # The first push of a branch has zeros for the commit before it, and then all is checked.
        if [[ -n $SINCE && ! $SINCE =~ ^0{40,}$ ]]; then
          if commit=$(find_commit); then
            SINCE=$commit
            # This makes a partial clone fetch the old files, which incguard never does.
            if git config remote.origin.promisor >/dev/null; then git diff --shortstat "$commit" -- >/dev/null; fi
          fi
          options+=("--since=$SINCE")
        fi
        if [ -n "$SARIF_FILE" ]; then options+=("--report=sarif=$SARIF_FILE"); fi
        "$bin/incguard" check --format github "--report=markdown=$GITHUB_STEP_SUMMARY" "${options[@]}"
