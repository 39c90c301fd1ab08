id: rubric_evaluator
version: "1.0.0"
title: Rubric
description: Has a model score named criteria, without knowing which variant did the work.
evaluator:
  kind: rubric
  result_kind: score
  # Each graded run costs one run of the judge, so none is named until you do.
  # judge: {agent: claude-code, model: sonnet}
