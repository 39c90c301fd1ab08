// Logs which model answers each call. OpenCode itself keeps only the one that it asked for.
const modelIn = (text) => /"model(?:Version)?"\s*:\s*"([^"\\\s]+)"/.exec(text)?.[1]

async function logModel(asked, reply) {
  let start = ""
  for await (const piece of reply.body.pipeThrough(new TextDecoderStream())) {
    const served = modelIn((start += piece))
    if (served) process.stderr.write(`timestamp=0 message=served asked=${asked} by=${served}\n`)
    if (served || start.length > 1 << 20) return
  }
}

export const ServedModel = async () => {
  const original = globalThis.fetch
  globalThis.fetch = Object.assign(async (url, request) => {
    const reply = await original(url, request)
    const asked = typeof request?.body === "string" && (/\/models\/([^/:]+):/.exec(url)?.[1] ?? modelIn(request.body))
    if (asked && reply.ok) logModel(asked, reply.clone()).catch(() => {}) // OpenCode reports a broken reply itself.
    return reply
  }, original)
  return {}
}
