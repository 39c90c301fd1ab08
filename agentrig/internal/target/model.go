package target

import (
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/agent"
)

// AutoModel leaves the choice of model to the agent. It belongs to no family.
const AutoModel = "auto"

// modelFamily knows model ids by their form, not by a list that would go out of date.
type modelFamily struct {
	name    string
	vendors []string
	words   []string // an id starts with one of these
	aliases []string // complete ids that need no version
	example string
}

var modelFamilies = []modelFamily{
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

// ModelFamily names the family of a model id: "" for none or AutoModel, and "unknown:WORD",
// after its first word, for a family that agentrig does not know.
func ModelFamily(id string) string {
	id = normalModel(id)
	if id == "" || id == AutoModel {
		return ""
	}
	if f, _, ok := lookupModel(id); ok {
		return f.name
	}
	word, _, _ := strings.Cut(strings.Map(dashForSymbol, id), "-")
	return "unknown:" + word
}

// bareModel returns an id without its provider and vendor prefixes, in lower case.
func bareModel(id string) string {
	_, bare, _ := lookupModel(normalModel(id))
	return bare
}

// SpellModel returns an id as an agent writes it, or "" if the agent cannot run that model.
func SpellModel(models *agent.Models, id string) string {
	switch family := ModelFamily(id); {
	case models == nil || family == "" || models.Family != "" && models.Family != family:
		return ""
	case models.NeedsProvider && !strings.Contains(id, "/"):
		return "" // a guess would stop the agent from starting
	case models.NeedsProvider:
		return id
	case models.Dashes:
		return strings.ReplaceAll(bareModel(id), ".", "-")
	}
	return bareModel(id)
}

// ValidModel reports whether id is AutoModel or a well-formed id of a known family, however new.
func ValidModel(id string) bool {
	id = normalModel(id)
	f, bare, known := lookupModel(id)
	switch {
	case !known:
		return id == AutoModel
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

// SuggestModels returns valid ids to offer in place of one that is not.
func SuggestModels(id string) []string {
	if f, _, ok := lookupModel(normalModel(id)); ok && f.example != "" {
		return []string{f.example, AutoModel}
	}
	return []string{AutoModel}
}

func normalModel(id string) string { return strings.ToLower(strings.Trim(id, " \t\"'")) }

func dashForSymbol(r rune) rune {
	if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
		return r
	}
	return '-'
}

func lookupModel(id string) (modelFamily, string, bool) {
	id = id[strings.LastIndex(id, "/")+1:]
	for _, f := range modelFamilies {
		bare := id
		for _, vendor := range f.vendors {
			if _, rest, ok := strings.Cut(id, vendor); ok && rest != "" && strings.ContainsRune(".-", rune(rest[0])) {
				bare = rest[1:]
			}
		}
		if slices.Contains(f.aliases, bare) ||
			slices.ContainsFunc(f.words, func(word string) bool { return startsWithWord(bare, word) }) {
			return f, bare, true
		}
	}
	return modelFamily{}, id, false
}

// startsWithWord reports whether id starts with word as a whole word; a version may follow it directly, as in qwen3.
func startsWithWord(id, word string) bool {
	rest, ok := strings.CutPrefix(id, word)
	return ok && (rest == "" || rest[0] < 'a' || rest[0] > 'z')
}
