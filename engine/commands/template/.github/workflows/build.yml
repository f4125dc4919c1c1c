# Tests the game and builds its download for each system. The zips are under the run's "Artifacts".
# Centari is not on PyPI: set the repository's variable CENTARI to where pip finds it, such as git+https://HOST/centari.git@COMMIT
name: Test and build

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest] # a Linux build runs on systems no older than its own
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri
      - env:
          CENTARI: ${{ vars.CENTARI }}
        run: python -m pip install "${CENTARI:?set this variable of the repository to where pip finds Centari}" pyinstaller pytest
      - run: python -m engine check .
      - run: python -m pytest
      - run: python -m engine build game.py --out dist
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ runner.os }}
          path: dist/*.zip
          compression-level: 0
          if-no-files-found: error
