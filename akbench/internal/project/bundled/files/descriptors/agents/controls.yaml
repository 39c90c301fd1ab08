- id: reference
  version: "1.0.0"
  title: Applies the task's solution
  agent:
    adapter: reference
    notes: It shows that a task can be passed.

- id: noop
  version: "1.0.0"
  title: Changes nothing
  agent:
    adapter: noop
    notes: It shows that a task is not passed for free.

- id: fake
  version: "1.0.0"
  title: Acts out a way for a run to end
  agent:
    adapter: fake
    configuration_schema:
      behaviour: {controllable: true, default: complete, allowed: [complete, noop, hang, fail, infrastructure_error]}
      report_usage: {type: boolean, controllable: true, default: true}
      report_version: {type: boolean, controllable: true, default: true}
    notes: It solves nothing, and its 11 input and 7 output tokens are made up.
