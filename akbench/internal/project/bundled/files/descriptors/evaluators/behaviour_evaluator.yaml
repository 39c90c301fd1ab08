id: behaviour_evaluator
version: "1.0.0"
title: Behaviour checks
description: Checks what the agent ran, touched, wrote and answered, without a model.
evaluator:
  kind: behaviour
  result_kind: pass_fail
