package install_test

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/agentrig/internal/eval/scenario"
	"github.com/rigkit-dev/rigkit/agentrig/internal/guard"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/judge"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
	"github.com/rigkit-dev/rigkit/shared/testkit/must"
)

// The schemas are templates, derived from the Go types. UPDATE_GOLDEN=1 rewrites them.
func TestSchemasAreCurrent(t *testing.T) {
	publish := func(derive func(string, any) ([]byte, error), formats map[string]any) {
		for name, format := range formats {
			schema := must.Value(derive("agentrig "+name, format))
			clitest.Golden(t, "templates/.agentrig/schemas/"+name+".json", string(schema))
			clitest.WantDescribed(t, name, schema)
		}
	}
	publish(yamlfile.Schema,
		map[string]any{
			"config": &source.Config{}, "scenario": &scenario.Settings{}, "oracle": &scenario.ChecksFile{},
			"guards": &guard.Set{},
		})
	publish(yamlfile.SchemaOfKnown, map[string]any{
		"role": &source.Role{}, "calibration": &judge.CalibrationTrial{}, "state-machine": &source.StateMachineFormat{},
	})
}

// An editor must find the schema that each YAML file names, and no fault in the file.
func TestTemplatesMatchTheirSchemas(t *testing.T) {
	must.OK(t, fs.WalkDir(install.Templates(), ".", func(name string, _ fs.DirEntry, err error) error {
		if yamlfile.HasExtension(name) {
			text := string(must.Value(fs.ReadFile(install.Templates(), name)))
			first, _, _ := strings.Cut(text, "\n")
			_, target, _ := strings.Cut(first, "$schema=")
			schema := path.Join(path.Dir(name), target)
			if target == "" { // init installs no schema for these to name
				schema = map[string]string{".agentrig": "config", source.RolesDir: "role"}[path.Dir(name)]
				schema = ".agentrig/schemas/" + schema + ".json"
			}
			if err := validate(schema, text); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		return err
	}))
}

func TestTheDocsExamplesMatchTheirSchemas(t *testing.T) {
	byFirstKey := map[string]string{
		"targets": "config", "ignore": "config", "silence": "config", "id": "scenario", "checks": "oracle",
		"include_ignored": "config", "budget": "config", "role": "role", "states": "state-machine", "deny": "guards",
	}
	examples := 0
	for _, page := range clitest.Pages("agentrig") {
		for _, block := range strings.Split(string(must.Value(os.ReadFile(page))), "```yaml")[1:] {
			_, block, _ = strings.Cut(block, "\n") // past the title
			text, _, _ := strings.Cut(block, "```")
			key := must.Value(yamlfile.ParseOne(page, text)).Keys()[0].Text
			if key == "on" || key == "repos" { // the files of GitHub and of pre-commit
				continue
			}
			if err := validate(".agentrig/schemas/"+byFirstKey[key]+".json", text); err != nil {
				t.Errorf("%s: the example that starts with %q: %v", page, key, err)
			}
			examples++
		}
	}
	if examples == 0 {
		t.Error("the docs have no example")
	}
}

func validate(schemaPath, text string) error {
	schema, err := fs.ReadFile(install.Templates(), schemaPath)
	if err != nil {
		return err
	}
	return clitest.Validate(schema, must.Value(yamlfile.ParseOne("", text)).Value())
}
