name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  # The archives are reproducible with the same compiler only.
  RUSTUP_TOOLCHAIN: 1.94.0
  KUSTOCHART_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}

jobs:
  build:
    strategy:
      matrix:
        include:
          - runner: ubuntu-24.04
            targets: x86_64-unknown-linux-gnu,aarch64-unknown-linux-gnu
          - runner: macos-15
            targets: x86_64-apple-darwin,aarch64-apple-darwin
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag names this version
        run: |
          if ! grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml; then
            echo "::error::Cargo.toml does not have the version of the tag $GITHUB_REF_NAME"
            exit 1
          fi
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGETS"
        env:
          TARGETS: ${{ matrix.targets }}
      - name: Install the cross compiler, and what tries the binaries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq --no-install-recommends gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user-static dnsmasq-base
      - run: scripts/build-archives
      - name: Try the Linux binaries
        if: runner.os == 'Linux'
        run: sudo scripts/try-archives
      - name: Package the example with the runner's own binary
        run: |
          tar -xzf target/archives/kustochart_*_"$ARCH".tar.gz -C "$RUNNER_TEMP" kustochart
          "$RUNNER_TEMP/kustochart" package --out "$RUNNER_TEMP/example"
          cp "$RUNNER_TEMP"/example/*.tgz target/archives/example.tgz
        env:
          ARCH: ${{ runner.arch == 'ARM64' && 'arm64' || 'amd64' }}
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ runner.os }}
          path: target/archives

  # Only this job may write, and it runs none of the code that the build has fetched.
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
      - name: Check that macOS makes the same chart archive as Linux
        run: cmp Linux/example.tgz macOS/example.tgz
      - name: Gather the files
        run: |
          mkdir release
          cp Linux/install.sh {Linux,macOS}/kustochart_* release
          sort -u {Linux,macOS}/SHA256SUMS | sort -k 2 >release/SHA256SUMS
          cd release
          sha256sum --check SHA256SUMS
      - name: Publish
        run: gh release create "$GITHUB_REF_NAME" release/* --verify-tag --generate-notes --prerelease="$IS_PRERELEASE"
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
