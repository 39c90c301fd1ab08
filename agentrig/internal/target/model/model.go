// Package model knows model ids by their family, not by a list that would go out of date.
package model

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent"
)

// Auto leaves the choice of model to the agent. It belongs to no family.
const Auto = "auto"

type family struct {
	name    string
	vendors []string
	words   []string // an id starts with one of these
	aliases []string // complete ids that need no version
	example string
}

var families = []family{
	{
		agent.ClaudeModels, []string{"anthropic"}, []string{"claude"},
		[]string{"opus", "sonnet", "haiku"}, "claude-sonnet-4.6",
	},
	{
		agent.GPTModels, []string{"openai"},
		[]string{"gpt", "codex", "davinci", "chatgpt", "o1", "o2", "o3", "o4", "o5", "o6", "o7", "o8", "o9"},
		[]string{"codex-mini-latest"}, "gpt-5.5",
	},
	{
		agent.GeminiModels, []string{"google"}, []string{"gemini", "gemma", "palm", "bard", "flash"},
		nil, "gemini-3.5-flash",
	},
	{"mistral", []string{"mistralai"}, []string{"mistral", "mixtral", "codestral", "ministral", "devstral"}, nil, ""},
	{"meta-llama", []string{"meta"}, []string{"llama", "codellama", "code-llama"}, nil, ""},
	{"xai-grok", []string{"xai"}, []string{"grok"}, nil, ""},
	{"cohere", []string{"cohere"}, []string{"command", "aya"}, []string{"command-r", "command-r-plus", "command-a"}, ""},
	{"deepseek", nil, []string{"deepseek"}, []string{"deepseek-chat", "deepseek-reasoner", "deepseek-coder"}, ""},
	{"qwen", nil, []string{"qwen"}, []string{"qwen-max", "qwen-plus", "qwen-turbo"}, ""},
	{"microsoft-mai", []string{"microsoft"}, []string{"mai", "phi"}, nil, ""},
	{"moonshot-kimi", []string{"moonshotai"}, []string{"kimi"}, nil, ""},
	{"zhipu-glm", []string{"zai"}, []string{"glm"}, nil, ""},
}

// Family names the family of a model id: "" for none or Auto, and "unknown:WORD",
// after its first word, for a family that agentrig does not know.
func Family(id string) string {
	id = normal(id)
	if id == "" || id == Auto {
		return ""
	}
	if f, _, ok := lookup(id); ok {
		return f.name
	}
	word, _, _ := strings.Cut(strings.Map(dashForSymbol, id), "-")
	return "unknown:" + word
}

// Bare returns an id without its provider and vendor prefixes, in lower case.
func Bare(id string) string {
	_, bare, _ := lookup(normal(id))
	return bare
}

// Spell returns an id as an agent writes it, or "" if the agent cannot run that model.
func Spell(models *agent.Models, id string) string {
	switch family := Family(id); {
	case models == nil || family == "" || models.Family != "" && models.Family != family:
		return ""
	case models.NeedsProvider && !strings.Contains(id, "/"):
		return "" // a guess would stop the agent from starting
	case models.NeedsProvider:
		return id
	case models.Dashes:
		return strings.ReplaceAll(Bare(id), ".", "-")
	}
	return Bare(id)
}

// Valid reports whether id is Auto or a well-formed id of a known family, however new.
func Valid(id string) bool {
	id = normal(id)
	f, bare, known := lookup(id)
	switch {
	case !known:
		return id == Auto
	case strings.ContainsFunc(id, func(r rune) bool {
		return dashForSymbol(r) == '-' && !strings.ContainsRune("-._/:@[]", r)
	}):
		return false
	case strings.Contains(id, "--") || strings.Contains(id, "..") || strings.TrimRight(id, "-._/:@") != id:
		return false
	}
	return strings.ContainsAny(bare, "0123456789") || strings.HasSuffix(bare, "-latest") ||
		slices.Contains(f.aliases, bare)
}

// Suggestions returns valid ids to offer in place of one that is not.
func Suggestions(id string) []string {
	if f, _, ok := lookup(normal(id)); ok && f.example != "" {
		return []string{f.example, Auto}
	}
	return []string{Auto}
}

func normal(id string) string { return strings.ToLower(strings.Trim(id, " \t\"'")) }

func dashForSymbol(r rune) rune {
	if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
		return r
	}
	return '-'
}

func lookup(id string) (family, string, bool) {
	id = id[strings.LastIndex(id, "/")+1:]
	for _, f := range families {
		bare := id
		for _, vendor := range f.vendors {
			if _, rest, ok := strings.Cut(id, vendor); ok && rest != "" && strings.ContainsRune(".-", rune(rest[0])) {
				bare = rest[1:]
			}
		}
		if slices.Contains(f.aliases, bare) ||
			slices.ContainsFunc(f.words, func(word string) bool { return leads(bare, word) }) {
			return f, bare, true
		}
	}
	return family{}, id, false
}

// leads reports whether id starts with word as a whole word; a version may follow it directly, as in qwen3.
func leads(id, word string) bool {
	rest, ok := strings.CutPrefix(id, word)
	return ok && (rest == "" || rest[0] < 'a' || rest[0] > 'z')
}
