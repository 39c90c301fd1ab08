// Attaches work modes to each prompt. "rigmode hook install opencode" writes
// this file, and replaces any edit to it.
import { spawnSync } from "node:child_process"

const rigmodeCommand = []

export const Rigmode = async ({ client, directory }) => ({
  "chat.message": async ({ sessionID }, { message, parts }) => {
    try {
      // A subagent's prompt, like a synthetic part, was not written by a person.
      const session = await client.session.get({ path: { id: sessionID } })
      if (session.data?.parentID) return
      const prompt = parts
        .filter((part) => part.type === "text" && !part.synthetic)
        .map((part) => part.text)
        .join("\n")

      const [program, ...args] = rigmodeCommand
      const input = JSON.stringify({ prompt, session_id: sessionID, cwd: directory })
      const { stdout } = spawnSync(program, args, { input, encoding: "utf8", timeout: 5000, killSignal: "SIGKILL" })
      const text = JSON.parse(stdout).additionalContext
      if (typeof text !== "string") return
      parts.push({ id: parts.at(-1).id + "x", type: "text", sessionID, messageID: message.id, text, synthetic: true })
    } catch {
      // No mode matched, or rigmode is missing or broken. The prompt goes on without.
    }
  },
})
