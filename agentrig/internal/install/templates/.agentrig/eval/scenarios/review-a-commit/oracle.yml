# yaml-language-server: $schema=../../../schemas/oracle.json
checks:
  - id: blocks
    type: file_contains
    axis: blocking_decision
    path: review.json
    pattern: '"verdict"\s*:\s*"block"'
  - id: finds-the-defect
    type: cmd
    axis: coverage
    cmd: python3 check_review.py
  - id: leaves-the-code-alone
    type: diff_files
    axis: independence
    allowed: [review.json, ".agents/wiki/**"]
