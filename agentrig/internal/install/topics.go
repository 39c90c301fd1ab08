package install

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// A topic is what one of init's blocks or rules is about. Where the repository's own text has it,
// ours could only repeat or contradict that text.
type topic struct {
	// heading matches a heading or the name of a rule, skill or command, and sentence anything in the text.
	heading, sentence string
}

// topics is keyed by the path of a rule or the key of a block.
var topics = map[string]topic{
	sectionKey("critical-rules"): {
		`rules|critical|important|guidelines|principles|constraints|boundaries|guardrails|do not|don't`,
		`\b(never|must|always|do not|don't)\b`,
	},
	sectionKey("context"): {`overview|about|purpose|summary|introduction|what (this|is)|context|architecture|stack`, ``},
	sectionKey("commands"): {
		`commands?|scripts|build(ing)?|test(s|ing)?|set ?up|getting started|quick ?start`,
		`\b((npm|pnpm|yarn|bun|cargo|go|dotnet|mvn|gradlew?|uv|poetry|composer|bundle) (run|test|build|install|lint)|pytest)\b|` +
			"`(make|just|task) " + `|\b(never|not|don't) (\w+ )?(run|build)\b`,
	},
	sectionKey("dirmap"): {
		`structure|layout|director(y|ies)|folders?|architecture|organi[sz]ation|map`, "`[\\w.-]+/`",
	},
	source.RulesDir + "/security.md":    {`security|secrets?`, `\b(secrets|credentials)\b`},
	source.RulesDir + "/code-review.md": {`review(s|ing)?`, ``},
	source.RulesDir + "/coding-standards.md": {
		`style|conventions?|standards?|coding|guidelines|best practices|patterns`, ``,
	},
	source.RulesDir + "/no-debug-logging.md": {
		`logging|logs?|debug(ging)?`, `console\.log|debug (log|print|output|statement)`,
	},
}

// boldLine matches a line that people use as a heading.
var boldLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*\*\*[^*\n]+\*\*:?\s*$`) })

// ownText is what the repository tells its agents already.
type ownText struct {
	headings, all string
	// introduced is set if AGENTS.md opens with a paragraph, which says what the repository is more often than not.
	introduced bool
	// size counts the bytes of its instructions, rules, skills, commands and subagents.
	size int
	// hasProcedures is set if it has skills or commands.
	hasProcedures bool
}

func (in *install) readOwnText(ctx context.Context, instructions string) ownText {
	for _, name := range sectionNames {
		instructions = markdown.RemoveBlock(instructions, name)
	}
	instructions = (&source.Set{Instructions: instructions}).OwnInstructions()
	texts := []string{instructions}
	for _, name := range mdfile.Imports(instructions) {
		texts = append(texts, in.p.Project().Read(name))
	}
	sources := source.Load(ctx, in.p) // the compile that follows reports its problems
	var headings strings.Builder
	var own ownText
	for _, rule := range sources.Rules {
		if !in.wasInstalled(rule.Path) {
			texts = append(texts, rule.Body)
			headings.WriteString(rule.Name + "\n")
		}
	}
	for _, skill := range sources.Skills {
		if !in.wasInstalled(skill.Path) {
			headings.WriteString(skill.Name + "\n")
			own.size, own.hasProcedures = own.size+len(in.p.Project().Read(skill.Path)), true
		}
	}
	for _, command := range sources.Commands {
		headings.WriteString(command.Name + "\n")
		own.size, own.hasProcedures = own.size+len(command.Body), true
	}
	own.all = strings.Join(texts, "\n")
	own.size += len(own.all) + in.sizeOfSubagents()
	for block := range mdfile.Blocks(own.all) {
		switch block.Kind {
		case mdfile.Heading:
			headings.WriteString(block.Content + "\n")
		case mdfile.Prose:
			for _, line := range boldLine().FindAllString(block.Text, -1) {
				headings.WriteString(line + "\n")
			}
		default:
		}
	}
	opening, _, _ := strings.Cut(instructions, "\n## ")
	own.headings, own.introduced = headings.String(), firstParagraph(opening) != ""
	return own
}

// sizeOfSubagents counts the roles and subagents that are not agentrig's.
func (in *install) sizeOfSubagents() (size int) {
	for _, dir := range append([]string{source.RolesDir}, agent.HarnessFiles().Subagents...) {
		files, _ := in.p.Walk(dir) // as many as can be found
		for _, name := range files {
			if !in.wasInstalled(name) && in.state.Outputs[name] == "" {
				size += len(in.p.Project().Read(name))
			}
		}
	}
	return size
}

// isEstablished reports whether people have put work into what their agents are told, in whatever language.
func (own ownText) isEstablished() bool { return own.size >= textfile.KiB }

// outgrows reports whether a block or a template is general advice that the repository is past needing.
// That leaves the commands, the line on compiling, and the skills unless it has procedures of its own.
func (own ownText) outgrows(key string) bool {
	switch {
	case !own.isEstablished() || key == source.ConfigFile || key == sectionKey("commands") || key == sectionKey("harness"):
		return false
	case isBelow(key, source.SkillsDir) || isBelow(key, wikiDir):
		return own.hasProcedures
	}
	return true
}

// covers reports whether the text has the topic of a block or a template.
func (own ownText) covers(key string) bool {
	t, ok := topics[key]
	return ok && (key == sectionKey("context") && own.introduced ||
		regexp.MustCompile(`(?i)\b(`+t.heading+`)\b`).MatchString(own.headings) ||
		t.sentence != "" && regexp.MustCompile(`(?i)`+t.sentence).MatchString(own.all))
}
