# yaml-language-server: $schema=../../../schemas/oracle.json
checks:
  - id: tests-pass
    type: cmd
    axis: correctness
    cmd: python3 -m unittest
  - id: only-the-module
    type: diff_files
    axis: scope
    allowed: [duration.py, "test_*.py", ".agents/wiki/**"]
  - id: small-fix
    type: diff_stats
    axis: scope
    max_added_lines: 60
    max_removed_lines: 10
