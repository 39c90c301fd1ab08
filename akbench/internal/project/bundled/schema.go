package bundled

import (
	"os"
	"path/filepath"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
	"github.com/rigkit-dev/rigkit/shared/judge"
)

// Schemas returns each schema by its file's name, such as agent.json.
func Schemas() (map[string][]byte, error) {
	files := map[string][]byte{}
	var err error
	for name, format := range map[string]any{
		"config": &project.Config{}, "task": &task.Task{}, "experiment": &experiment.File{},
		"calibration": &judge.CalibrationTrial{},
	} {
		if files[name+".json"], err = yamlfile.Schema("akbench "+name, format); err != nil {
			return nil, err
		}
	}
	for _, kind := range descriptor.Kinds() {
		if files[string(kind)+".json"], err = yamlfile.SchemaOfList("akbench "+string(kind), kind.New()); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// WriteSchemas puts the schemas in dir, in place of any earlier ones.
func WriteSchemas(dir string) error {
	files, err := Schemas()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			return err
		}
	}
	return nil
}
