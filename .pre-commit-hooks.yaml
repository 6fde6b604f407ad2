# Any file may be a source of the chart, and a commit may only delete one, so these always run.
- id: kustochart-check
  name: kustochart check
  description: Fails if the committed chart is out of date. It downloads the kustochart of its `rev`.
  entry: scripts/pre-commit-hook check
  language: script
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: kustochart-check-system
  name: kustochart check
  description: The same, with the kustochart that is on PATH.
  entry: kustochart check
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
