# Set the repository's variable TOOLLINT_URL to where you install toollint-build from, and its secret GOOGLE_API_KEY.
# Pull requests from forks get no secret, so this runs on pushes.
name: eval

on: push

permissions:
  contents: read

jobs:
  eval:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: python -m pip install "toollint-build[eval] @ $TOOLLINT_URL"
        env:
          TOOLLINT_URL: ${{ vars.TOOLLINT_URL }}

      - uses: actions/cache/restore@v5
        with:
          path: .toollint/cache.sqlite
          key: toollint-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: toollint-

      # With --queries, a missing file fails the job instead of paying for new messages.
      - run: toollint eval . --queries .toollint/queries.jsonl --yes
        env:
          GOOGLE_API_KEY: ${{ secrets.GOOGLE_API_KEY }}

      # The answers of a failed run are paid for too.
      - uses: actions/cache/save@v5
        if: always()
        with:
          path: .toollint/cache.sqlite
          key: toollint-${{ github.run_id }}-${{ github.run_attempt }}
