name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: rust:1.95-bookworm
      # Tests of agent CLIs, Slurm and a full disk make namespaces of their own.
      options: --privileged
    steps:
      - uses: actions/checkout@v5
        with:
          # `gvg verify` holds each stored run against the commit of its seal.
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - name: Install what the image lacks
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          rustup component add clippy rustfmt
          apt-get update -qq
          apt-get install -y -qq python3-venv
      - run: .ci/run --without-published
