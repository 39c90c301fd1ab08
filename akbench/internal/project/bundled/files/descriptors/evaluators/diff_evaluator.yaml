id: diff_evaluator
version: "1.0.0"
title: Overlap with the reference
description: Scores the share of the reference's lines that the diff also touches. It never gives a pass.
evaluator:
  kind: diff
  result_kind: score
