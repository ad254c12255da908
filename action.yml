name: code-dreaming
description: Check agents' instruction files and checked-in memory against the code and its history.
branding:
  icon: moon
  color: purple

inputs:
  diff:
    description: Report only what changed since this branch, tag or commit. Empty reports everything.
    default: ${{ github.base_ref }}
  files:
    description: Markdown files to check, one a line. Empty checks every store and instruction file.
    default: ""
  repo-root:
    description: The project's folder.
    default: .
  sarif-file:
    description: Also write the findings to this file, for code scanning.
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      # An expression inside the script would be run as code; a variable stays data.
      env:
        INPUT_DIFF: ${{ inputs.diff }}
        INPUT_FILES: ${{ inputs.files }}
        INPUT_REPO_ROOT: ${{ inputs.repo-root }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        root=${INPUT_REPO_ROOT:-.}
        fail() { echo "::error::$1"; exit 2; }
        known() { git -C "$root" rev-parse --quiet --verify --end-of-options "$1^{commit}" >/dev/null; }
        fetch() {
          git -C "$root" fetch --quiet --no-recurse-submodules "$@" origin \
            '+refs/heads/*:refs/remotes/origin/*' '+refs/tags/*:refs/tags/*' ||
            fail "The history could not be fetched. Give actions/checkout 'fetch-depth: 0'."
        }

        # The history is the proof, and actions/checkout brings one commit.
        shallow=$(git -C "$root" rev-parse --is-shallow-repository) ||
          fail "repo-root is in no git checkout. Run actions/checkout first."
        if [ "$shallow" = true ]; then fetch --unshallow; fi

        words=(check "--repo-root=$root")
        if [ -n "$INPUT_DIFF" ]; then
          branch=refs/remotes/origin/$INPUT_DIFF
          known "$branch" || known "$INPUT_DIFF" || fetch
          if known "$branch" && [ "$INPUT_DIFF" != HEAD ]; then INPUT_DIFF=origin/$INPUT_DIFF; fi
          words+=("--diff=$INPUT_DIFF")
        fi
        files=(--)
        while read -r file; do
          if [ -n "$file" ]; then files+=("$file"); fi
        done <<<"${INPUT_FILES//$'\r'/}"

        mce() { sh "$GITHUB_ACTION_PATH/bin/mce" "${words[@]}" "$@" "${files[@]}"; }
        if [ -n "$INPUT_SARIF_FILE" ]; then
          mce --format=sarif >"$INPUT_SARIF_FILE" || [ $? = 1 ] || exit 2
        fi
        mce --format=github
