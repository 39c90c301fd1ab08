package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
)

// generatorUse matches a generator's command, package or folder. The bare word "ruler" has other meanings.
const generatorUse = `\b(rulesync|ruler)(@\S+)?[ :](generate|apply|gitignore|install|revert)\b|\.(rulesync|ruler)/|` +
	`"(rulesync|@intellectronica/ruler)":`

// generatorRun matches a command that compiles with a generator, if it is a whole line or all of some inline code.
const generatorRun = "(?m)(`|^[ \t>]*)" + `(?:(?:npx(?: -y| --yes)?|bunx|(?:pnpm|yarn|npm|bun)(?: dlx| exec)?) )?` +
	`(?:(?:@intellectronica/)?ruler(?:@\S+)? apply|rulesync(?:@\S+)? generate)` + "((?: -[^`\n&|;#]*)?)(`|$)"

// mostLinesNamed is how many lines of one file a note lists.
const mostLinesNamed = 8

// replaceRuns has the generator's texts ask for a compile where they told agents to run the generator,
// which would now fail, or overwrite the sources.
func (t *takeover) replaceRuns() {
	run := regexp.MustCompile(generatorRun)
	agents := regexp.MustCompile(` (?:--agents|--targets|-t)[ =](\S+)`)
	replace := func(text *string) {
		if !strings.Contains(*text, t.Name) {
			return
		}
		*text = run.ReplaceAllStringFunc(*text, func(match string) string {
			parts := run.FindStringSubmatch(match)
			before, flags, after := parts[1], parts[2], parts[3]
			command := []string{"agentrig compile"}
			if named := agents.FindStringSubmatch(flags); named != nil && !strings.Contains(named[1], "*") {
				command = append(command, "--targets", named[1])
			}
			for _, flag := range []string{"--dry-run", "--check"} {
				if slices.Contains(strings.Fields(flags), flag) {
					command = append(command, flag)
				}
			}
			return before + strings.Join(command, " ") + after
		})
	}
	for i := range t.Instructions {
		replace(&t.Instructions[i].Body)
	}
	for i := range t.Rules {
		replace(&t.Rules[i].Body)
	}
	for i := range t.Skills {
		replace(&t.Skills[i].Text)
	}
	for i := range t.Roles {
		replace(&t.Roles[i].Body)
	}
	for i := range t.Commands {
		replace(&t.Commands[i].Text)
	}
}

// noteGeneratorUses names the lines that still run a generator whose sources have moved, or send people to those.
// They are not rewritten, since only the team knows whether everyone who runs a script has agentrig.
func noteGeneratorUses(p *plan.Plan, imported []Item) {
	if len(imported) == 0 {
		return
	}
	files, _ := p.List(".") // a root that cannot be listed has failed long before
	files = slices.DeleteFunc(slices.Clone(files), func(name string) bool {
		return p.Kind(name) != plan.Regular || p.IsLink(name) || strings.Contains(name, "lock") ||
			strings.HasSuffix(name, "ignore") || strings.HasPrefix(name, "CHANGELOG") || strings.HasPrefix(name, "rulesync.")
	})
	files = append(files, (&importer{p: p}).filesIn([]string{
		".github/workflows", ".husky", ".githooks", ".devcontainer", "scripts",
		source.RulesDir, source.SkillsDir, source.CommandsDir,
	})...)
	use := regexp.MustCompile(generatorUse)
	for _, name := range files {
		text, _ := p.Text(name) // what is not text runs nothing
		if !strings.Contains(text, "rule") {
			continue
		}
		var numbers []string
		for i, line := range strings.Split(text, "\n") {
			if use.MatchString(line) {
				numbers = append(numbers, strconv.Itoa(i+1))
			}
		}
		if more := len(numbers) - mostLinesNamed; more > 1 {
			numbers = append(numbers[:mostLinesNamed], fmt.Sprintf("and %d more", more))
		}
		if len(numbers) > 0 {
			p.Note(plan.Note{Path: name, Message: fmt.Sprintf(`still names the old generator on line %s; `+
				`"agentrig compile" takes its place`, strings.Join(numbers, ", "))})
		}
	}
}
