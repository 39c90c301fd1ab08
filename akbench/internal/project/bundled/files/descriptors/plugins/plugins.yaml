# Plugins that need no files of their own. To test yours, copy one and add a path.
- id: repo-instructions
  version: "1.0.0"
  title: The repository's own AGENTS.md and the like
  plugin: {type: instructions}

- id: repo-skills
  version: "1.0.0"
  title: The repository's own skills
  plugin: {type: skills}

- id: agentrig
  version: "1.0.0"
  title: The repository's agentrig harness, or else the default one
  plugin: {type: agentrig}

- id: agent-memory
  version: "1.0.0"
  title: Claude Code's own memory folder
  plugin: {type: memory}
