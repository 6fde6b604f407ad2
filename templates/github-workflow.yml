name: Helm chart

on:
  pull_request:
  push:
    <@ trigger @>

permissions:
  contents: read

jobs:
  chart:
    runs-on: ubuntu-latest
    permissions:
      contents: write # for the GitHub release and the gh-pages branch; forks only ever get to read
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # a version may come from the tags
          persist-credentials: false
      - uses: azure/setup-helm@v4
      - name: Install kustochart
        run: cargo install --locked kustochart@<@ version @>
      - name: Check that the committed chart is true to the manifests
        if: github.event_name == 'pull_request'
        run: |
          kustochart check<@ flags @>
          kustochart verify<@ flags @>
      - name: Release
        if: github.event_name == 'push'
        run: kustochart release<@ flags @>
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
