# yaml-language-server: $schema=../../../schemas/scenario.json
id: review-a-commit
type: review
scope: patch
description: Review a commit whose tests pass but which loses data.
principle_focus: [2, 6]
judge_axes: [finding_correctness, severity_calibration, false_positive_rate, actionability]
requires: [python3]
bundled: true
