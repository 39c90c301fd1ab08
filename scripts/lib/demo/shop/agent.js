// The smallest coding agent: it sends its prompt and AGENTS.md to the model, and runs the reply as a shell script.
const { execSync } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");

const instructions = fs.existsSync("AGENTS.md") ? fs.readFileSync("AGENTS.md", "utf8") : "";
const messages = [
  { role: "system", content: instructions },
  { role: "user", content: fs.readFileSync(0, "utf8") },
];
const options = { method: "POST", headers: { "Content-Type": "application/json" } };
http
  .request(`${process.env.OPENAI_BASE_URL}/chat/completions`, options, async (response) => {
    const reply = JSON.parse(Buffer.concat(await response.toArray()));
    execSync(reply.choices[0].message.content, { stdio: "inherit" });
  })
  .end(JSON.stringify({ model: "odds", messages }));
