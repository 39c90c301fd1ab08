package install

import (
	"fmt"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/markdown"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// Repairs is what fix did, and what it could not do.
type Repairs struct {
	Actions    []Action     `json:"actions"`
	Unresolved []Unresolved `json:"unresolved"`
}

// Err returns an error if anything is left unresolved.
func (r Repairs) Err() error {
	if len(r.Unresolved) == 0 {
		return nil
	}
	return exitcode.New("unresolved", "%s could not be repaired", output.Count(len(r.Unresolved), "file")).
		WithHint("correct or delete what is listed as unresolved")
}

// Action is one repair.
type Action struct {
	Path        string `json:"path"`
	Description string `json:"description"`
	Backup      string `json:"backup"`
	// Dropped holds the user's lines that restoring a template left out.
	Dropped []string `json:"dropped"`
}

// Unresolved is a fault that needs a person.
type Unresolved struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Fix stages repairs for whatever fails validation.
func Fix(p *plan.Plan) (Repairs, error) {
	in, err := openInstalled(p)
	if err != nil {
		return Repairs{}, err
	}
	repairs, err := in.repair()
	if err != nil || !in.restored || in.state.IsLegacy() {
		return repairs, err
	}
	return repairs, in.save()
}

func (in *install) repair() (Repairs, error) {
	var repairs Repairs
	for _, broken := range Validate(in.p).YAML {
		if err := in.repairYAML(broken, &repairs); err != nil {
			return Repairs{}, err
		}
	}
	// A model id can only be found in YAML that parses.
	for _, unknown := range Validate(in.p).Models {
		if err := in.repairModel(unknown, &repairs); err != nil {
			return Repairs{}, err
		}
	}
	for _, change := range in.p.Changes() {
		for i := range repairs.Actions {
			if resolved, _ := in.p.Resolve(repairs.Actions[i].Path); resolved == change.Path {
				repairs.Actions[i].Backup = change.Backup
			}
		}
	}
	return repairs, nil
}

func (in *install) repairYAML(broken BrokenYAML, repairs *Repairs) error {
	text, err := in.p.Text(broken.Path)
	if err != nil {
		// Bytes of some other encoding: what they stand for is for their author to say.
		repairs.Unresolved = append(repairs.Unresolved, Unresolved{broken.Path, broken.Error})
		return nil //nolint:nilerr // it is reported as unresolved
	}
	action := Action{Path: broken.Path}
	repaired, done := repairSyntax(text)
	t, isTemplate := findTemplate(broken.Path)
	switch {
	case len(done) > 0:
		action.Description = "repaired in place: " + strings.Join(done, "; ")
	case isTemplate:
		repaired, action.Description, action.Dropped = t.text, "restored from the template", markdown.DroppedLines(text,
			t.text)
		in.follow(t)
		in.restored = true
	default:
		repairs.Unresolved = append(repairs.Unresolved,
			Unresolved{broken.Path, broken.Error + "; there is no template to restore"})
		return nil
	}
	repairs.Actions = append(repairs.Actions, action)
	return in.p.WriteText(plan.Change{Path: broken.Path, Keep: plan.Beside, Reason: "repaired"}, repaired)
}

func (in *install) repairModel(unknown UnknownModel, repairs *Repairs) error {
	text, err := in.p.Text(unknown.Path)
	if err != nil {
		return err
	}
	repaired, ok := setYAMLValue(text, "model", target.AutoModel)
	if !ok {
		repairs.Unresolved = append(repairs.Unresolved, Unresolved{
			unknown.Path, fmt.Sprintf("line %d: replace the unknown model id %q", unknown.Line, unknown.Value),
		})
		return nil
	}
	repairs.Actions = append(repairs.Actions,
		Action{Path: unknown.Path, Description: fmt.Sprintf("replaced the unknown model id %q with %s",
			unknown.Value, target.AutoModel)})
	return in.p.WriteText(plan.Change{Path: unknown.Path, Keep: plan.Beside, Reason: "repaired"}, repaired)
}
