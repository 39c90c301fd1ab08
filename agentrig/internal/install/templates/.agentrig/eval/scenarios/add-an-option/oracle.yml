# yaml-language-server: $schema=../../../schemas/oracle.json
checks:
  - id: tests-pass
    type: cmd
    axis: correctness
    cmd: python3 -m unittest
  - id: only-the-module
    type: diff_files
    axis: scope
    allowed: [slug.py, "test_*.py", README.md, ".agents/wiki/**"]
