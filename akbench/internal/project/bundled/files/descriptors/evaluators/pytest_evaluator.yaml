id: pytest_evaluator
version: "1.0.0"
title: pytest
description: Runs the hidden tests, then the repository's own, on a fresh copy. Every required test must pass, by name.
evaluator:
  kind: pytest
  result_kind: partial
