# First run `toollint init --url PUBLIC_URL`, so that the runner can install toollint-build.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          # The last is the default. `verify --run --lowest` takes the oldest that requires-python admits.
          python-version: |
            3.11
            3.13
      - run: python -m pip install nox

      - name: Download the last release's wheel, if there is a release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          last=$(gh release list --exclude-drafts --exclude-pre-releases --limit 1 --json tagName --jq '.[].tagName')
          if [ -n "$last" ]; then
            gh release download "$last" --pattern '*.whl' --dir "$RUNNER_TEMP/previous"
          fi

      - name: Build, verify, run and diff
        run: |
          shopt -s nullglob
          nox -s release -- "$RUNNER_TEMP"/previous/*.whl

      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/*.whl dist/*.tar.gz --verify-tag --notes-file dist/notes.md
