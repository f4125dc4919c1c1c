name: Test and build

on:
  push:
    branches: [main]
    tags: ["*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: .ci/run

  # These machines may have no OpenGL 3.3, so they test the simulation and the mixing of sound.
  others:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install -c requirements.txt -e ".[dev]"
      - run: python -m pytest -q tests/math3d tests/runner tests/audio/test_stream.py tests/ecs/test_world.py tests/ecs/test_snapshot.py

  bounds:
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14"]
        versions: [lowest-direct, highest]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: sudo apt-get update && sudo apt-get install -y libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libglx-mesa0 libopenal1 xvfb xdotool
      - run: python -m pip install uv
      - run: .ci/bounds python ${{ matrix.versions }}

  # A wheel holds machine code, so there is one for each system and each version of Python.
  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
        python: ["3.11", "3.12", "3.13", "3.14"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip wheel -v --no-deps --wheel-dir dist .
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ runner.os }}-${{ matrix.python }}
          path: dist/*.whl
          if-no-files-found: error

  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest] # a Linux build runs on systems no older than its own
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri
      - run: python -m pip install -c requirements.txt -e ".[build]"
      - run: for game in krk squad spacecombat rally crawl; do python -m engine build "games.$game" --out dist; done
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ runner.os }}
          path: dist/*.zip
          compression-level: 0
          if-no-files-found: error
