# Every key is optional, and AKBENCH__SECTION__FIELD overrides it.
# "akbench config show --all" prints what is in effect.
schema_version: 1

paths:
  data_dir: data # the history, artifacts, workspaces and caches
  reports_dir: reports
  descriptors_dir: descriptors
  datasets_dir: datasets

database:
  url: null # SQLite in data_dir; a team shares postgres://USER@HOST/DATABASE

logging:
  level: INFO
  to_file: false
