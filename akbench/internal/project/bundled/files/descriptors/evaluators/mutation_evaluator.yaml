id: mutation_evaluator
version: "1.0.0"
title: Mutation testing
description: Grades the agent's tests. They must pass on the correct code and fail on each of the task's mutants.
evaluator:
  kind: mutation
  result_kind: partial
