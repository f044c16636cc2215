# Builds everything for a release, and puts it in a draft. CONTRIBUTING.md has the steps around it.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  archive:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-26, target: aarch64-apple-darwin }
          # GitHub's Intel Macs end in 2027, so this is built on Apple silicon, and run through Rosetta.
          - { os: macos-26, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      CARGO_BUILD_TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.95 --profile minimal --target "$CARGO_BUILD_TARGET" && rustup default 1.95
      - if: matrix.target == 'x86_64-apple-darwin'
        run: arch -x86_64 /usr/bin/true || sudo softwareupdate --install-rosetta --agree-to-license
      - run: packaging/release
      - name: Check that the program runs, and has the tag's version
        run: |
          mkdir unpacked
          tar -xzf target/archives/*.tar.gz -C unpacked --strip-components=1
          test "$(unpacked/bin/pictl --version)" = "pictl ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v7
        with:
          name: archive-${{ matrix.target }}
          path: target/archives/*.tar.gz

  draft:
    needs: archive
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          path: release
          merge-multiple: true
      - run: packaging/npm/pack release release/*.tar.gz
      - run: packaging/homebrew/formula "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" release/*.tar.gz >release/pictl.rb
      - run: cd release && shasum -a 256 pictl* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes release/*
        env:
          GH_TOKEN: ${{ github.token }}
