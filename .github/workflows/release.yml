# Builds everything for a release, and puts it in a draft. docs/releasing.md has the steps around it.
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
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: packaging/release
      - name: Check that the program runs, and has the tag's version
        run: |
          mkdir unpacked
          tar -xzf target/archives/*.tar.gz -C unpacked --strip-components=1
          test "$(unpacked/bin/pictl --version)" = "pictl ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.os }}
          path: target/archives/*.tar.gz

  draft:
    needs: archive
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          path: release
          merge-multiple: true
      - run: packaging/npm/pack release release/*.tar.gz
      - run: packaging/homebrew/formula "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" release/*.tar.gz >release/pictl.rb
      - run: cd release && shasum -a 256 pictl* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes release/*
        env:
          GH_TOKEN: ${{ github.token }}
