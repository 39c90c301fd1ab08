id: agent
version: "1.0.0"
title: Which agent does the work
dimension:
  type: agent_reference
  source: experiment.agent.id
  controllable: true
