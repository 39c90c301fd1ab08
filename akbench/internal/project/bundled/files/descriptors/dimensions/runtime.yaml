id: runtime
version: "1.0.0"
title: Which server answers for the model
dimension:
  type: runtime_reference
  source: experiment.execution.runtime.id
  controllable: true
  notes: The value direct stands for no runtime.
