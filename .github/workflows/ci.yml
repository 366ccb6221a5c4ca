name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: Tests on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable --no-self-update
      - run: cargo test --locked
      - run: cargo run --locked -- --summary

  # These are the stages of .ci/run. They need Debian 12, for its clinfo and its drivers.
  check:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Formatting and lints, script: .ci/lint }
          - { name: Lints for other systems, script: .ci/cross lint }
          - { name: The oldest Rust, script: .ci/oldest-rust }
          - { name: Real CPU drivers and programs, script: .ci/real-drivers }
          - { name: Real GPU drivers on emulated GPUs, script: .ci/lab }
          - { name: Installing with Cargo, script: .ci/install }
          - { name: The library, script: .ci/library }
          - { name: 64-bit Windows under Wine, script: .ci/cross windows }
          - { name: 32-bit Windows under Wine, script: .ci/cross windows32 }
          - { name: The Linux wheel and archive, script: .ci/release-checks }
          - { name: The Windows archive, script: .ci/cross windows-archive }
    runs-on: ubuntu-latest
    container:
      image: rust:1.95-bookworm
      # The lab mounts overlays, whose files cannot lie on the container's own overlay. Docker's
      # default profile also refuses the `setarch` that Wine runs under.
      options: --privileged --volume /var/tmp
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: rustup component add clippy rustfmt
      - run: ${{ matrix.script }}
