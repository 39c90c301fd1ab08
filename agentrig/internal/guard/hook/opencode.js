// Compiled by agentrig from its guards file. Edit that file.
import { execFile } from "node:child_process"

const events = []
const flags = []

export const AgentrigGuards = async ({ client, directory }) => {
  // Resolves to the text of agentrig's reply. Where agentrig is missing there is none, and work goes on.
  const ask = (event, payload) =>
    new Promise((resolve) => {
      if (!events.includes(event)) return resolve()
      const args = ["guard", "hook", "opencode", event, ...flags]
      const child = execFile("agentrig", args, { cwd: directory, timeout: 600_000 }, (_, stdout) => {
        try {
          resolve(JSON.parse(stdout).text)
        } catch {
          resolve()
        }
      })
      child.stdin?.on("error", () => {}).end(JSON.stringify({ cwd: directory, ...payload }))
    }).catch(() => {})

  const started = new Map() // each main session's text from session_start
  const continued = new Set()
  const subagents = new Set()

  return {
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const text = await ask("before_tool", { session_id: sessionID, tool_name: tool, tool_input: args })
      if (text) throw new Error(text)
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const text = await ask("after_edit", { session_id: sessionID, tool_name: tool, tool_input: args })
      if (text) result.output += "\n\n" + text
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID || subagents.has(sessionID)) return
      if (!started.has(sessionID)) started.set(sessionID, ask("session_start", { session_id: sessionID }))
      const text = await started.get(sessionID)
      if (text) system.push(text)
    },
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info?.parentID) subagents.add(properties.info.id)
      const id = properties?.sessionID
      // A turn that the user interrupted is not taken up again.
      if (type === "session.error" && id) continued.add(id)
      if (type !== "session.idle" || subagents.has(id) || continued.delete(id)) return
      const text = await ask("stop", { session_id: id })
      if (!text) return
      continued.add(id)
      await client.session.prompt({ path: { id }, body: { parts: [{ type: "text", text, synthetic: true }] } })
    },
  }
}
