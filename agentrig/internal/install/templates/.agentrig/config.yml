# yaml-language-server: $schema=schemas/config.json
version: 1

# The agents to write for. Without this key: Claude Code, Copilot, Cursor and
# those that the repository already uses. "agentrig explain --agent all" lists all twelve.
# targets: [claude-code, codex, copilot]

# Folders in which no AGENTS.md or other agent file is looked for.
# ignore: ["examples/**"]

# Whether to write the setup workflow of Copilot's cloud agent.
# setup_workflow: false

# Findings of "agentrig eval --static" that are not reported.
# silence: [{rule: missing-path, path: "docs/**", reason: it describes another project}]
