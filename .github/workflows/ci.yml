name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # Instruction counts include malloc's, so they are compared on the glibc that gave the figures.
    container: rust:bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  full:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    container: rust:bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: .ci/full

  miri:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    container: rust:bookworm
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix:
        model: [stacked, tree]
    steps:
      - uses: actions/checkout@v4
      - run: .ci/miri ${{ matrix.model }}
