package bundled_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/project/bundled"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/testkit/clitest"
)

func TestPublishedSchemasAreCurrent(t *testing.T) {
	files, err := bundled.Schemas()
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range files {
		clitest.Golden(t, filepath.Join("../../../docs/schemas", name), string(data))
		clitest.WantDescribed(t, name, data)
	}
}

// An editor must find the schema that a new project's file names, and no fault in the file.
func TestBundledFilesMatchTheirSchemas(t *testing.T) {
	p, err := project.Open(project.Options{Root: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	report, err := bundled.Install(p, bundled.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := bundled.WriteSchemas(p.Path(project.SchemasDir)); err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, path := range report.CreatedFiles {
		text := read(t, path)
		first, _, _ := strings.Cut(text, "\n")
		if _, target, ok := strings.Cut(first, "$schema="); ok {
			validate(t, path, text, read(t, filepath.Join(filepath.Dir(path), target)))
			checked++
		} else if yamlfile.HasExtension(path) && !strings.Contains(path, "_sources") {
			t.Errorf("%s names no schema", path)
		}
	}
	if checked <= report.Tasks {
		t.Errorf("only %d files name a schema", checked)
	}
}

func validate(t *testing.T, path, text, schemaText string) {
	t.Helper()
	docs, err := yamlfile.Parse(path, text)
	if err != nil {
		t.Fatal(err)
	}
	for _, doc := range docs {
		if err := clitest.Validate([]byte(schemaText), doc.Value()); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// A whole document in the docs is there to be pasted, so it must load and match its schema.
func TestTheDocsExamplesLoad(t *testing.T) {
	block := regexp.MustCompile("(?ms)^```yaml[^\n]*\n(.*?)^```")
	loaded := 0
	for _, page := range clitest.Pages("akbench") {
		for _, match := range block.FindAllStringSubmatch(read(t, page), -1) {
			docs, err := yamlfile.Parse(page, match[1])
			if err != nil {
				t.Error(err)
			}
			for _, doc := range docs {
				if doc.Kind == yamlfile.Sequence {
					loaded += load(t, doc.Items()...)
				} else {
					loaded += load(t, doc)
				}
			}
		}
	}
	if loaded == 0 {
		t.Error("the docs have no example")
	}
}

func load(t *testing.T, nodes ...*yamlfile.Node) (loaded int) {
	t.Helper()
	for _, node := range nodes {
		formats := map[string]descriptor.Document{"task": &task.Task{}, "experiment": &experiment.File{}}
		for _, kind := range descriptor.Kinds() {
			formats[string(kind)] = kind.New()
		}
		for key, format := range formats {
			if node.Get("id") != nil && node.Get(key) != nil {
				if err := descriptor.Decode(node, format); err != nil {
					t.Errorf("in an example: %v", err)
				}
				if err := clitest.Validate([]byte(read(t, "../../../docs/schemas/"+key+".json")),
					node.Value()); err != nil {
					t.Errorf("%s: %v", node.File, err)
				}
				loaded++
			}
		}
	}
	return loaded
}
