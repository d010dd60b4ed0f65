# The commands of .ci/run, but for the outside test vectors, which are not in the repository.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.command }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # The xtasks need Debian 12's packages and root. SYS_ADMIN lets tests have namespaces of their own, and
    # SYS_PTRACE lets them read the servers that they started.
    container:
      image: rust:1.95-bookworm
      options: --init ${{ matrix.options }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - command: cargo fmt --all --check
          - command: shellcheck .ci/run packaging/deb/prerm
          - command: cargo clippy --workspace --all-targets --locked -- -D warnings
          - command: cargo test --workspace
          - command: cargo xtask deps
          - command: cargo xtask interop
            conda: true
            options: --cap-add SYS_ADMIN --cap-add NET_ADMIN --cap-add SYS_PTRACE
          - command: cargo xtask python
            conda: true
          - command: cargo xtask tor
            options: --cap-add SYS_ADMIN --cap-add NET_ADMIN
          - command: cargo xtask timing
            options: --cap-add SYS_PTRACE
          - command: cargo xtask bounds
          - command: cargo xtask cross
            conda: true
    env:
      CARGO_INCREMENTAL: 0
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install what the xtasks do not
        run: |
          rustup component add rustfmt clippy
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends shellcheck
      - if: matrix.conda
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: ${{ matrix.command }}
