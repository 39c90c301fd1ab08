id: model
version: "1.0.0"
title: Which model the agent asks for
dimension:
  type: model_reference
  source: agent.configuration.model
  controllable: true
