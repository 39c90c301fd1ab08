package descriptor

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// Registry holds a project's descriptors.
type Registry struct {
	Agents       Set[*Agent]
	Runtimes     Set[*Runtime]
	Plugins      Set[*Plugin]
	Models       Set[*Model]
	Categories   Set[*Category]
	Evaluators   Set[*Evaluator]
	Dimensions   Set[*Dimension]
	Metrics      Set[*Metric]
	Environments Set[*Environment]
}

// newRegistry returns an empty registry.
func newRegistry() *Registry {
	return &Registry{
		Agents:       Set[*Agent]{kind: KindAgent},
		Runtimes:     Set[*Runtime]{kind: KindRuntime},
		Plugins:      Set[*Plugin]{kind: KindPlugin},
		Models:       Set[*Model]{kind: KindModel},
		Categories:   Set[*Category]{kind: KindCategory},
		Evaluators:   Set[*Evaluator]{kind: KindEvaluator},
		Dimensions:   Set[*Dimension]{kind: KindDimension},
		Metrics:      Set[*Metric]{kind: KindMetric},
		Environments: Set[*Environment]{kind: KindEnvironment},
	}
}

func (r *Registry) set(kind Kind) untypedSet {
	return map[Kind]untypedSet{
		KindAgent: &r.Agents, KindRuntime: &r.Runtimes, KindPlugin: &r.Plugins,
		KindModel: &r.Models, KindCategory: &r.Categories, KindEvaluator: &r.Evaluators,
		KindDimension: &r.Dimensions, KindMetric: &r.Metrics, KindEnvironment: &r.Environments,
	}[kind]
}

// All returns the descriptors of one kind, in order of id and version.
func (r *Registry) All(kind Kind) []Document { return r.set(kind).documents() }

// Add registers a descriptor of the given kind.
func (r *Registry) Add(kind Kind, d Document) error { return r.set(kind).addDocument(d) }

// Find returns the one descriptor that ref names among the given kinds.
func (r *Registry) Find(kinds []Kind, ref string) (Kind, Document, error) {
	var candidates []Document
	var matching []Kind
	for _, kind := range kinds {
		candidates = append(candidates, r.All(kind)...)
		if _, err := Find(string(kind), r.All(kind), ref); err == nil {
			matching = append(matching, kind)
		}
	}
	if len(matching) > 1 {
		return "", nil, exitcode.Usage("%q names descriptors of the kinds %v", ref, matching).
			WithHint("choose one with --kind")
	}
	d, err := Find("descriptor", candidates, ref)
	if err != nil {
		return "", nil, err
	}
	return matching[0], d, nil
}

// Model returns the newest descriptor of the model with this id or alias, or nil.
func (r *Registry) Model(name string) *Model {
	for _, model := range slices.Backward(r.Models.All()) {
		if model.ID == name || slices.Contains(model.Aliases, name) {
			return model
		}
	}
	return nil
}

// File is the outcome of reading one file of descriptors.
type File struct {
	Path      string
	Kind      Kind
	Documents []Document
	Err       error
}

// Load reads every descriptor under dir, and fails on the first bad file.
func Load(dir string) (*Registry, error) {
	registry, files := Scan(dir)
	for _, file := range files {
		if file.Err != nil {
			return nil, file.Err
		}
	}
	return registry, nil
}

// Scan reads every file under dir and judges each one. The registry holds
// what could be read.
func Scan(dir string) (*Registry, []File) {
	registry := newRegistry()
	var files []File
	for _, kind := range Kinds() {
		folder := filepath.Join(dir, kind.Folder())
		entries, err := os.ReadDir(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			files = append(files, File{Path: folder, Kind: kind, Err: err})
		}
		for _, entry := range entries {
			if !entry.IsDir() && IsYAML(entry.Name()) {
				file := File{Path: filepath.Join(folder, entry.Name()), Kind: kind}
				file.Documents, file.Err = registry.addFile(kind, file.Path)
				files = append(files, file)
			}
		}
	}
	return registry, files
}

func (r *Registry) addFile(kind Kind, path string) ([]Document, error) {
	nodes, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	documents, err := kind.Decode(nodes)
	for _, d := range documents {
		err = errors.Join(err, r.Add(kind, d))
	}
	return documents, err
}

// IsYAML reports whether a file's name marks it as YAML. Hidden files, such as
// an editor's lock or macOS's ._name, do not count.
func IsYAML(name string) bool {
	return yamlfile.HasExtension(name) && !strings.HasPrefix(name, ".")
}
