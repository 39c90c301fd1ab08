# shellcheck shell=bash
# Fills the akbench project in the current folder with a scripted agent, its model and 100 made-up tasks,
# and makes the repository ../shop, whose AGENTS.md is to be measured.
here=$(dirname "${BASH_SOURCE[0]}")
git init --quiet --template= --initial-branch main ../shop
cp "$here/AGENTS.txt" ../shop/AGENTS.md
cp "$here/agent.js" "$here/model.js" .

mkdir -p descriptors/models
cat >descriptors/agents/scripted.yaml <<'YAML'
{id: scripted, version: "1", agent: {adapter: command, command: [node, agent.js]}}
YAML
cat >descriptors/models/odds.yaml <<'YAML'
{id: odds, version: "1", model: {prices: {input: 5, output: 25}}}
YAML
cat >descriptors/runtimes/odds.yaml <<'YAML'
{id: odds, version: "1", runtime: {adapter: openai, managed: {command: [node, model.js, "{port}"]}}}
YAML

mkdir -p datasets/_sources/orders
echo 'exports.total = undefined;' >datasets/_sources/orders/order.js
for n in {1..100}; do
  mkdir -p "datasets/new_feature/order-$n"
  cat >"datasets/new_feature/order-$n/task.yaml" <<YAML
id: order-$n
version: "1"
description: Work out the total of order $n.
task:
  category: new_feature
  difficulty: easy
  repository: {source: datasets/_sources/orders}
  evaluator: command_evaluator
  evaluator_inputs: {command_evaluator: {command: "grep -q 'exports.total = 12' order.js"}}
YAML
done
