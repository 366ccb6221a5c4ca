name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  extras:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update
      - name: Generate the manual page and completions
        run: |
          cargo build --locked
          mkdir -p extras/completions
          cp README.md LICENSE extras
          generate() { target/debug/clprobe generate "$1" > "extras/$2"; }
          generate man clprobe.1
          generate bash completions/clprobe.bash
          generate zsh completions/_clprobe
          generate fish completions/clprobe.fish
          generate powershell completions/_clprobe.ps1
      - uses: actions/upload-artifact@v4
        with:
          name: extras
          path: extras

  build:
    needs: extras
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-latest, target: aarch64-unknown-linux-gnu }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
          - { os: windows-latest, target: aarch64-pc-windows-msvc }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      NAME: clprobe-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update && rustup target add "$TARGET"
      - uses: actions/download-artifact@v4
        with:
          name: extras
          path: ${{ env.NAME }}
      # A static musl binary could not load drivers, so this links to an old glibc.
      - if: runner.os == 'Linux'
        run: |
          python3 -m venv "$RUNNER_TEMP/zig"
          source "$RUNNER_TEMP/zig/bin/activate"
          pip install cargo-zigbuild ziglang
          cargo zigbuild --release --locked --target "$TARGET.2.17"
      - if: runner.os == 'macOS'
        run: cargo build --release --locked --target "$TARGET"
      - if: runner.os == 'Windows'
        env:
          RUSTFLAGS: -C target-feature=+crt-static
        run: |
          cargo build --release --locked --target "$TARGET"
          cp "target/$TARGET/release/clprobe.exe" "$NAME"
          7z a "$NAME.zip" "$NAME"
      - if: runner.os != 'Windows'
        run: |
          cp "target/$TARGET/release/clprobe" "$NAME"
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.target }}
          path: |
            ${{ env.NAME }}.zip
            ${{ env.NAME }}.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: archive-*
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum clprobe-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes clprobe-* SHA256SUMS
