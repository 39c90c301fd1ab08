package install

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// Validation lists what makes an installed harness unusable.
type Validation struct {
	YAML        []BrokenYAML   `json:"yaml"`
	Models      []UnknownModel `json:"models"`
	HasBlockers bool           `json:"hasBlockers"`
}

// BrokenYAML is a file that does not parse. Error starts with its path and line.
type BrokenYAML struct {
	Path  string `json:"path"`
	Error string `json:"error"`
}

// UnknownModel is a role's model id that is malformed or of no known family.
type UnknownModel struct {
	Path        string   `json:"path"`
	Line        int      `json:"line"`
	Value       string   `json:"value"`
	Suggestions []string `json:"suggestions"`
}

// Validate checks the YAML under .agentrig, and the roles' model ids.
func Validate(p *plan.Plan) Validation {
	var report Validation
	for _, file := range yamlFiles(p, ".agentrig") {
		text, err := p.Text(file)
		var documents []*yamlfile.Node
		if err == nil {
			documents, err = yamlfile.Parse(file, text)
		}
		if err != nil {
			report.YAML = append(report.YAML, BrokenYAML{file, err.Error()})
			continue
		}
		if path.Dir(file) != source.RolesDir || len(documents) == 0 {
			continue
		}
		if id := documents[0].Get("model"); id != nil && id.Kind == yamlfile.Scalar && !target.ValidModel(id.Text) {
			report.Models = append(report.Models, UnknownModel{file, id.Line, id.Text, target.SuggestModels(id.Text)})
		}
	}
	report.HasBlockers = len(report.YAML)+len(report.Models) > 0
	return report
}

// notOurs names the folders whose YAML may be broken on purpose, or is not the harness's.
var notOurs = []string{"fixture", "results", "backup", "node_modules"}

func yamlFiles(p *plan.Plan, dir string) (files []string) {
	names, _ := p.List(dir) // a folder that cannot be read has nothing that an agent could load
	for _, name := range names {
		switch file := dir + "/" + name; {
		case name[0] == '.':
		case p.Kind(file) == plan.Regular && yamlfile.HasExtension(name):
			files = append(files, file)
		case !p.IsLink(file) && !slices.Contains(notOurs, name):
			files = append(files, yamlFiles(p, file)...)
		}
	}
	return files
}

// Err returns the blockers as one error, or nil.
func (v Validation) Err() error {
	if !v.HasBlockers {
		return nil
	}
	var lines []string
	for _, broken := range v.YAML {
		lines = append(lines, broken.Error)
	}
	for _, unknown := range v.Models {
		lines = append(lines, fmt.Sprintf("%s:%d: unknown model id %q", unknown.Path, unknown.Line, unknown.Value))
	}
	return exitcode.New("invalid_harness", "%s", strings.Join(lines, "\n")).
		WithHint(`nothing was changed; correct this by hand, or run "agentrig fix" or "agentrig update --auto-fix"`)
}
