# yaml-language-server: $schema=../../../schemas/scenario.json
id: add-an-option
type: run
scope: feature
description: Add an option to a Python function, with tests, keeping what it already does.
principle_focus: [5, 10]
judge_axes: [tests, self_verification, gate_compliance, clarity, regression_risk]
requires: [python3]
bundled: true
