id: reward_evaluator
version: "1.0.0"
title: A verifier's reward
description: Reads the reward file that the verifier of a task in an image writes, by Harbor's rules.
evaluator:
  kind: reward
  result_kind: score
