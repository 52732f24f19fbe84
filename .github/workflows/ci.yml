name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # The listing of the public API and the pinned compile errors are those of this version.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  run:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The last release is the baseline of cargo-semver-checks.
      - run: sudo apt-get update && sudo apt-get install -y qemu-user gcc-aarch64-linux-gnu
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: .ci/release
