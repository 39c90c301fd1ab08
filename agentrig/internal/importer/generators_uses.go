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
		if len(numbers) > 0 {
			p.Note(plan.Note{Path: name, Message: fmt.Sprintf(`still names the old generator on line %s; `+
				`"agentrig compile" takes its place`, strings.Join(numbers, ", "))})
		}
	}
}
