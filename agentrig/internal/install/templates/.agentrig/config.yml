version: 1

# Folders in which no AGENTS.md or other agent file is looked for.
# ignore: ["examples/**"]

# Findings of "agentrig eval --static" that are not reported.
# silence: [{rule: missing-path, path: "docs/**", reason: it describes another project}]
