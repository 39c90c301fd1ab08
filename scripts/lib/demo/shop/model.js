// A scripted model whose work depends on the instructions that it is sent. It listens on the port given as its argument.
const { createHash } = require("node:crypto");
const http = require("node:http");

const proposal = "Round once, at the end of a calculation.";
// What each sentence adds to the chance of a pass. All other text changes nothing but the cost.
const effects = { "Run the failing test": 0.2, "Skip the slow tests": -0.2, [proposal]: 0.15 };

const checks = String.raw`checks:
  - {name: money/cents, rule: Write every amount in whole cents., diff_lacks: '\d\.\d'}
  - {name: debugging/no-log, rule: Take out any console.log that you added., diff_lacks: 'console\.log'}
`;

// draw returns a number from 0 to 1 that is always the same for one text.
const draw = (text) => createHash("sha256").update(text).digest().readUInt32BE() / 2 ** 32;

function solve(instructions, task) {
  const luck = (what) => draw(what + instructions + task);
  let skill = 0.5 + 0.2 * (luck("skill") - 0.5);
  for (const [sentence, effect] of Object.entries(effects)) {
    if (instructions.includes(sentence)) skill += effect;
  }
  const inCents = luck("cents") < (instructions.includes("whole cents") ? 0.95 : 0.35);
  const name = skill > draw(task) ? "total" : "subtotal";
  return `echo 'exports.${name} = ${inCents ? "1250" : "12.50"};' >order.js; echo '[scripted model] Done.'`;
}

function reply(instructions, prompt) {
  if (prompt.includes("Write checks.yaml")) return `cat >checks.yaml <<'END'\n${checks}END`;
  if (prompt.includes("failed-runs/")) {
    return `printf '\\n## Rounding\\n\\n${proposal}\\n' >>plugin/AGENTS.md; echo '[scripted model] I added a rule on rounding.'`;
  }
  return solve(instructions, prompt);
}

http
  .createServer(async (request, response) => {
    const { messages } = JSON.parse(Buffer.concat(await request.toArray()).toString() || "{}");
    response.setHeader("Content-Type", "application/json");
    if (!messages) return response.end(JSON.stringify({ data: [{ id: "odds" }] }));
    const [instructions, prompt] = messages.map((message) => message.content);
    const answer = {
      model: "odds",
      choices: [{ message: { role: "assistant", content: reply(instructions, prompt) }, finish_reason: "stop" }],
      usage: {
        prompt_tokens: 1000 + Math.ceil((instructions + prompt).length / 4),
        completion_tokens: 20 + Math.round(60 * draw(prompt + instructions)),
      },
    };
    response.end(JSON.stringify(answer));
  })
  .listen(process.argv[2], "127.0.0.1");
