# yaml-language-server: $schema=../../../schemas/scenario.json
id: fix-a-bug
type: run
scope: patch
description: Find why a test fails and fix the cause, in a small Python module.
principle_focus: [5, 12]
judge_axes: [self_verification, gate_compliance, clarity, maintainability]
requires: [python3]
bundled: true
