package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/history/record"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/manifest"
)

// Copied is the outcome of Copy.
type Copied struct {
	Experiments int `json:"experiments"`
	Runs        int `json:"runs_copied"`
	Present     int `json:"runs_already_there"`
	Regrades    int `json:"regrades_copied"`
	// Skipped lists what is damaged at the source, or at odds with the target.
	Skipped []Mismatch `json:"skipped"`
}

// Copy adds to the target all that it lacks of this history, artifacts included.
// It changes nothing that is in either, so it can be interrupted and repeated.
func (s *Store) Copy(ctx context.Context, target *Store, onRun func(Copied)) (Copied, error) {
	c := &copier{from: s, to: target, verifier: verifier{s}, onRun: onRun}
	overviews, err := s.Experiments.List(ctx)
	for i := 0; i < len(overviews) && err == nil; i++ {
		err = c.experiment(ctx, overviews[i].UID)
	}
	return c.Copied, err
}

type copier struct {
	Copied
	from, to *Store
	verifier verifier
	onRun    func(Copied)
}

func (c *copier) skip(experimentUID, runUID, reason string) {
	c.Skipped = append(c.Skipped, Mismatch{ExperimentUID: experimentUID, RunUID: runUID, Reason: reason})
}

func (c *copier) experiment(ctx context.Context, uid string) error {
	// The target's checksums are made afresh, which would hide an edit.
	if edited, err := c.verifier.verifyDocuments(ctx, uid); err != nil || len(edited) > 0 {
		c.Skipped = append(c.Skipped, edited...)
		return err
	}
	e, err := c.from.Experiments.Get(ctx, uid)
	if err != nil {
		return err
	}
	if same, err := c.register(ctx, e); err != nil {
		return err
	} else if !same {
		c.skip(uid, "", "the target has another experiment under this uid")
		return nil
	}
	c.Experiments++
	plan, err := c.verifier.storedPlan(ctx, uid)
	if err != nil {
		return err
	}
	for row, err := range c.from.Runs.rows(ctx, Filter{Experiment: uid, All: true}) {
		if err == nil {
			err = c.run(ctx, row, plan)
		}
		if err != nil {
			return err
		}
		c.onRun(c.Copied)
	}
	return nil
}

// register gives the target an experiment's plan, and reports whether it now has that very one.
func (c *copier) register(ctx context.Context, e *Experiment) (bool, error) {
	cells, err := list(ctx, c.from.read(), cellFields, selectCells+` ORDER BY position`, e.UID)
	if err != nil {
		return false, err
	}
	if err := c.to.Experiments.Register(ctx, e, cells); err != nil {
		return false, err
	}
	there, err := c.to.Experiments.Get(ctx, e.UID)
	if err != nil {
		return false, err
	}
	if e.Type == Standalone && there.Type == Standalone {
		return true, c.to.write(ctx, func(tx session) error { return addMembers(ctx, tx, e) })
	}
	if Difference(there, e) != "" || len(there.Tasks) != len(e.Tasks) ||
		there.Finished > 0 && e.Finished > 0 && there.Unsandboxed != e.Unsandboxed {
		return false, nil
	}
	if there.Finished > 0 || there.Order != "" {
		return true, nil
	}
	return true, c.to.Experiments.Start(ctx, e.UID, Settings{Unsandboxed: e.Unsandboxed, Budget: e.Budget})
}

func (c *copier) run(ctx context.Context, row *storedRun, plan *storedPlan) error {
	present, err := c.to.Runs.has(ctx, row.UID)
	if err != nil {
		return err
	}
	if present && len(row.regrades) == 0 {
		c.Present++
		return nil
	}
	// The target's rows are derived afresh, which would hide any tampering.
	checked, err := c.verifier.verify(ctx, row, plan)
	if err != nil || len(checked.Mismatches) > 0 {
		c.Skipped = append(c.Skipped, checked.Mismatches...)
		return err
	}
	if present {
		c.Present++
	} else if err = c.insert(ctx, row); err == nil {
		c.Runs++
	}
	if err == nil {
		err = c.regrades(ctx, row)
	}
	if errors.Is(err, ErrTaken) {
		c.skip(row.ExperimentUID, row.UID, "the target has another run for this cell")
		return nil
	}
	return err
}

func (c *copier) insert(ctx context.Context, row *storedRun) error {
	run, err := record.Parse(row.text)
	if err != nil {
		return err
	}
	e := entry{run: run, text: row.text, cell: row.cell, attempt: row.attempt}
	e.open = func(name string) (io.ReadCloser, error) { return c.from.Files.Open(ctx, run, name) }
	return c.to.write(ctx, func(tx session) error {
		if e.cell != nil {
			attempts, err := list(ctx, tx, scalar[int], `
				UPDATE cells SET done = $3, attempts = attempts + 1
				WHERE experiment_uid = $1 AND position = $2 AND NOT done AND worker_id IS NULL RETURNING attempts`,
				run.ExperimentUID, *e.cell, run.State.Scored())
			if err != nil {
				return err
			}
			if len(attempts) == 0 {
				return ErrTaken
			}
			e.attempt = attempts[0]
		}
		if disk, ok := c.to.Files.backend.(diskFiles); ok {
			if err := disk.fill(e); err != nil {
				return err
			}
		}
		_, err := c.to.Runs.insert(ctx, tx, e)
		return err
	})
}

// regrades adds those of a run's regrades that the target lacks.
func (c *copier) regrades(ctx context.Context, row *storedRun) error {
	for _, stored := range row.regrades {
		regrade, err := stored.decode()
		if err != nil {
			return err
		}
		there, err := c.to.Runs.Get(ctx, row.UID)
		if err != nil {
			return err
		}
		// The latest counts, so none may follow one that is as new.
		if slices.ContainsFunc(there.Regrades, func(r Regrade) bool { return !r.At.Before(regrade.At) }) {
			continue
		}
		if err := c.to.Runs.AddRegrade(ctx, there, regrade); err != nil {
			return err
		}
		c.Regrades++
	}
	return nil
}

// fill makes a run's folder from another history's files. It may already be
// there, since the two can share one artifacts directory.
func (d diskFiles) fill(e entry) error {
	dir, err := d.dir(e.run.UID)
	if err != nil {
		return err
	}
	for _, artifact := range append(e.run.Artifacts,
		record.Artifact{Path: record.File, Checksum: manifest.Bytes(e.text)}) {
		if !filepath.IsLocal(artifact.Path) {
			return fmt.Errorf("%s lists the file %q, outside its folder", e.run.UID, artifact.Path)
		}
		path := filepath.Join(dir, artifact.Path)
		if digest, _, _ := manifest.File(path); digest == artifact.Checksum {
			continue
		}
		if err := copyFile(e.open, artifact.Path, path); err != nil {
			return err
		}
	}
	return d.settle(e.run)
}

func copyFile(open opener, name, path string) error {
	content, err := open(name)
	if err != nil {
		return err
	}
	defer content.Close()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// Err is nil if nothing was skipped.
func (c Copied) Err() error {
	if len(c.Skipped) == 0 {
		return nil
	}
	return exitcode.New("copy_incomplete", "not everything was copied").
		WithHint(`restore what is damaged, or remove the clashing experiment from one side with "akbench history delete", and copy again`)
}

// ForCopy returns the options that open the target of a copy of this history. Relative paths start at the
// working directory. The project's own SQLite file, projectFile, keeps the project's artifacts.
func (o Options) ForCopy(url, artifactsDir, projectFile string) (_ Options, err error) {
	if !strings.Contains(url, "://") {
		return o, exitcode.Usage("--to takes a URL").WithHint("use postgres://USER@HOST/DATABASE, or sqlite:///FILE")
	}
	o.URL, o.Create = url, true
	if o.Root, err = os.Getwd(); err != nil {
		return o, err
	}
	location, err := ParseURL(url, o.Root)
	if artifactsDir != "" {
		o.ArtifactsDir = descriptor.ResolvePath(o.Root, artifactsDir)
	} else if location.Backend == SQLite && location.Address != projectFile {
		// A backup that shared the project's artifacts would lose them to "history delete".
		o.ArtifactsDir = location.Address + ".artifacts"
	}
	return o, err
}
