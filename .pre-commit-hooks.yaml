- id: somna-check
  name: somna check
  description: Stop a commit that makes a memory stale.
  entry: somna check --strict --since HEAD
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
