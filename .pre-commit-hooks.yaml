- id: agentrig
  name: agentrig compile --check
  description: Fail if the commit would leave the agents' files out of date. It needs agentrig on the PATH.
  entry: agentrig compile --check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0
