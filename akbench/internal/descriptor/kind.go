package descriptor

import (
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// Kind is a kind of descriptor, and the key under which its body sits.
type Kind string

// The kinds of descriptor.
const (
	KindAgent       Kind = "agent"
	KindRuntime     Kind = "runtime"
	KindPlugin      Kind = "plugin"
	KindModel       Kind = "model"
	KindCategory    Kind = "category"
	KindEvaluator   Kind = "evaluator"
	KindDimension   Kind = "dimension"
	KindMetric      Kind = "metric"
	KindEnvironment Kind = "environment"
)

// Kinds lists every kind.
func Kinds() []Kind {
	return []Kind{
		KindAgent, KindRuntime, KindPlugin, KindModel, KindCategory,
		KindEvaluator, KindDimension, KindMetric, KindEnvironment,
	}
}

// ParseKind accepts a kind's name or its folder's.
func ParseKind(name string) (Kind, error) {
	var valid []string
	for _, kind := range Kinds() {
		if strings.EqualFold(name, string(kind)) || strings.EqualFold(name, kind.Folder()) {
			return kind, nil
		}
		valid = append(valid, string(kind))
	}
	return "", exitcode.Unknown("kind", name, valid).WithStatus(exitcode.WrongUsage)
}

// Folder returns the folder, under the descriptors folder, that holds the kind.
func (k Kind) Folder() string {
	if k == KindCategory {
		return "categories"
	}
	return string(k) + "s"
}

// New returns an empty descriptor of the kind.
func (k Kind) New() Document {
	return map[Kind]Document{
		KindAgent: &Agent{}, KindRuntime: &Runtime{}, KindPlugin: &Plugin{},
		KindModel: &Model{}, KindCategory: &Category{}, KindEvaluator: &Evaluator{},
		KindDimension: &Dimension{}, KindMetric: &Metric{}, KindEnvironment: &Environment{},
	}[k]
}

// Decode returns the descriptors in a file's YAML documents, each of which is
// one descriptor or a list of them.
func (k Kind) Decode(nodes []*yamlfile.Node) ([]Document, error) {
	var documents []Document
	for _, node := range nodes {
		items := []*yamlfile.Node{node}
		if node.Kind == yamlfile.Sequence {
			items = node.Items()
		}
		for _, item := range items {
			d := k.New()
			if err := Decode(item, d); err != nil {
				return nil, k.explain(item, err)
			}
			documents = append(documents, d)
		}
	}
	return documents, nil
}

// explain recognises a descriptor that was saved in another kind's folder.
func (k Kind) explain(node *yamlfile.Node, err error) error {
	for _, other := range Kinds() {
		if node.Get(string(k)) == nil && node.Get(string(other)) != nil {
			return node.Errorf("this declares %q, but the folder is for %s", other, k.Folder()).
				WithHint("move it to the %s folder", other.Folder())
		}
	}
	return err
}
