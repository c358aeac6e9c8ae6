name: incguard
description: Check a C or C++ project's includes against its architecture rules.
inputs:
  args:
    description: More arguments for `incguard check`, split at spaces.
    default: ""
  since:
    description: Report only what is new since this branch, tag or commit, or this folder of docs. It is fetched if the clone lacks it.
    default: ""
  diff:
    description: Set it to true to show in the job summary how the compile size and the includes differ from `since`, or else from a pull request's base.
    default: "false"
  max-growth:
    description: Show that too, and fail if the compile size grows by more than this many percent.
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
        SHOWS_DIFF: ${{ inputs.diff }}
        MAX_GROWTH: ${{ inputs.max-growth }}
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
          local name=${1%%[~^]*} start
          local steps=${1#"$name"} branch=${name#refs/remotes/}
          branch=${branch#origin/}
          start=$(commit_of "$name" || commit_of "origin/${branch#refs/heads/}")
          if [ -z "$start" ] && [ -e "$1" ]; then
            # It is an input, unless a branch has the name of this folder.
            fetch_commit "refs/heads/$1" 2>/dev/null
            return
          fi
          [ -n "$start" ] || start=$(fetch_commit "$branch")
          if [ -z "$start" ]; then
            # A short hash cannot be asked for.
            [[ $name =~ ^[0-9a-f]{7,39}$ ]] && is_shallow && git fetch --quiet --unshallow origin && commit_of "$1"
            return
          fi
          for more in --deepen=1 --unshallow; do
            commit_of "$start$steps" && return
            git fetch --quiet --no-tags "$more" origin "$start"
          done
          commit_of "$start$steps"
        }
        old_side() {
          local commit
          commit=$(find_commit "$1") || { printf '%s' "$1"; return; }
          # This makes a partial clone fetch the old files, which incguard never does.
          if git config remote.origin.promisor >/dev/null; then git diff --shortstat "$commit" -- >/dev/null; fi
          echo "$commit"
        }
        # It reads the project as `check` does, so it takes the arguments that say how.
        show_diff() {
          local new=. shared=(--format markdown "--output=$GITHUB_STEP_SUMMARY")
          if [ -n "$MAX_GROWTH" ]; then shared+=("--max-growth=$MAX_GROWTH"); fi
          while [ $# -gt 0 ]; do
            case $1 in
              --config | --source-root | --variant | --jobs | -[IDU]) shared+=("$1" "$2"); shift ;;
              --config=* | --source-root=* | --variant=* | --jobs=* | -[IDU]?* | --no-cache) shared+=("$1") ;;
              *compile_commands.json) new=$1 ;;
              *) if [[ -f $1/compile_commands.json || -f $1/CMakeCache.txt ]]; then new=$1; fi ;;
            esac
            shift
          done
          "$bin/incguard" diff "${shared[@]}" -- "$base" "$new"
        }

        base= status=0
        # The first push of a branch has zeros for the commit before it, and then all is checked.
        if [[ -n $SINCE && ! $SINCE =~ ^0{40,}$ ]]; then
          base=$(old_side "$SINCE")
          options+=("--since=$base")
        fi
        if [[ $SHOWS_DIFF = true || -n $MAX_GROWTH ]]; then
          if [[ -z $base && -n $GITHUB_BASE_REF ]]; then base=$(old_side "origin/$GITHUB_BASE_REF"); fi
          if [ -n "$base" ]; then
            show_diff "${options[@]}" || status=$?
            if [ $status = 1 ]; then echo "::error::The compile size grows by more than max-growth allows. The job summary says why."; fi
          else
            echo "::warning::incguard did not compare the compile size: this is no pull request, and 'since' names no commit."
          fi
        fi
        if [ -n "$SARIF_FILE" ]; then options+=("--report=sarif=$SARIF_FILE"); fi
        "$bin/incguard" check --format github "--report=markdown=$GITHUB_STEP_SUMMARY" "${options[@]}"
        exit $status
