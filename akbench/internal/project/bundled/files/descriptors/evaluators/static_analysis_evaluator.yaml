id: static_analysis_evaluator
version: "1.0.0"
title: Static analysis
description: Runs a linter, Ruff unless the task names another. Findings lower a pass to partial.
evaluator:
  kind: static_analysis
  result_kind: score
