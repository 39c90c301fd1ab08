id: plain
version: "1"
experiment:
  agent: {id: noop}
  factors: {dimensions: [{id: agent, values: [noop, script]}], baseline: {agent: noop}}
