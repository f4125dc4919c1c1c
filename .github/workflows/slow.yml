name: Slow tests

on:
  schedule:
    - cron: "17 3 * * 0"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  slow:
    strategy:
      fail-fast: false
      matrix:
        command:
          - ./dev test -m slow tests/games
          - ./dev test -m slow --ignore tests/games
          - ./dev soak --seeds 1
          - ./dev test tests/test_fuzz.py && .venv/bin/python -m tests.fuzz --seconds 600
    runs-on: ubuntu-latest
    timeout-minutes: 350
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # some tests run the last release
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: ${{ matrix.command }}
