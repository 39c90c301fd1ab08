id: python_evaluator
version: "1.0.0"
title: Python script
description: Runs the task's script, which writes its verdict to evaluator-result.json.
evaluator:
  kind: python
  result_kind: score
