package history

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// Experiments holds what was planned, and how far each experiment has come.
type Experiments struct {
	db      *database
	files   *Files
	workers *Workers
}

// Standalone is the Type of an experiment that only files single runs.
const Standalone = "adhoc"

// Overview is an experiment as lists show it.
type Overview struct {
	UID       string    `json:"experiment_uid"`
	Title     string    `json:"title"`
	Type      string    `json:"type"`
	CreatedAt time.Time `json:"created_at"`
	Progress
}

// Experiment is what was planned, as it stood when it was first stored.
type Experiment struct {
	Overview
	Design
	Variants []Variant `json:"variants"`
	Tasks    []Task    `json:"tasks"`
}

// Design holds an experiment's settings. It is empty for standalone runs.
type Design struct {
	Description string `json:"description"`
	// Digest identifies the experiment's parsed file, and Source is its text.
	Digest      string       `json:"digest"`
	Source      string       `json:"source"`
	Seed        uint64       `json:"seed"`
	Repetitions int          `json:"repetitions"`
	Metrics     []string     `json:"metrics,omitempty"` // those that the file asks for
	Descriptors []Descriptor `json:"pinned_descriptors"`
	Versions    []Version    `json:"versions,omitempty"`
	Strategy    string       `json:"strategy,omitempty"`
	Parts       []Part       `json:"parts,omitempty"`

	Decision experiment.Decision `json:"decision,omitzero"`
	Chosen   *experiment.Chosen  `json:"chosen_tasks,omitempty"`
}

// Version is one of the plugins that a factor chooses among.
type Version struct {
	Factor string `json:"factor"`
	Plugin string `json:"plugin"`
	Path   string `json:"path,omitempty"`
	Ref    string `json:"ref,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Absent says that the commit does not have the plugin, so that its arm runs without.
	Absent bool `json:"absent,omitempty"`
	// Diff leads here from the plugin Against, which is the baseline's.
	Against string `json:"against,omitempty"`
	Diff    string `json:"diff,omitempty"`
}

// Descriptor is a snapshot of a descriptor that an experiment uses.
type Descriptor struct {
	Kind    string          `json:"kind"`
	UID     string          `json:"uid"`
	Digest  string          `json:"digest"`
	Payload json.RawMessage `json:"payload"`
}

// Variant is one arm of an experiment.
type Variant struct {
	UID string `json:"variant_uid"`
	// Label names the arm by the factors that vary, such as "model=small".
	Label    string `json:"label"`
	Baseline bool   `json:"is_baseline"`
	// Values maps each factor to its value in this arm.
	Values      map[string]any `json:"values"`
	Agent       string         `json:"agent_id"`
	AgentConfig map[string]any `json:"agent_config"`
	Control     bool           `json:"control"`
	ConfigHash  string         `json:"config_hash"`
}

// MemoryFactor is the key of Values that gives a variant's arm in a memory experiment.
const MemoryFactor = "memory"

// Task is a snapshot of what reports say about a task.
type Task struct {
	UID         string   `json:"task_uid"`
	Digest      string   `json:"digest"`
	Title       string   `json:"title"`
	Category    string   `json:"category"`
	Difficulty  string   `json:"difficulty"`
	Prompt      string   `json:"prompt"`
	Constraints []string `json:"constraints,omitempty"`
	Turns       []string `json:"turns,omitempty"`
	Notes       string   `json:"notes,omitempty"`
	Credit      string   `json:"credit,omitempty"`
	// SourceDigest identifies the code that runs start from, which is the only
	// code that their diffs apply to.
	SourceDigest string `json:"source_digest,omitempty"`
}

// Register stores an experiment and its cells. Where its uid is already there,
// it changes nothing: the caller decides whether the two are the same.
func (s *Experiments) Register(ctx context.Context, e *Experiment, cells []experiment.Cell) error {
	return s.db.write(ctx, func(tx session) error {
		added, err := addExperiment(ctx, tx, e, len(cells))
		if err != nil || !added {
			return err
		}
		if err := addMembers(ctx, tx, e); err != nil {
			return err
		}
		return tx.insertRows(ctx, "cells", "experiment_uid, position, task_uid, variant_uid, repetition", len(cells),
			func(i int) []any {
				c := cells[i]
				return []any{e.UID, c.Position, c.TaskUID, c.VariantUID, c.Repetition}
			})
	})
}

// experimentDocument is what an experiment's checksum covers.
type experimentDocument struct {
	heading
	Design
}

// heading is the part of an experiment's document that its columns repeat.
type heading struct {
	Title     string `json:"title"`
	Type      string `json:"type"`
	CreatedAt int64  `json:"created_at"` // in Unix milliseconds
}

func (o *Overview) heading() heading { return heading{o.Title, o.Type, o.CreatedAt.UnixMilli()} }

func addExperiment(ctx context.Context, tx session, e *Experiment, planned int) (bool, error) {
	stored := experimentDocument{e.heading(), e.Design}
	return tx.changed(ctx, `
		INSERT INTO experiments (uid, title, type, document, checksum, created_at, planned)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
		e.UID, e.Title, e.Type, document{stored}, checksum{stored}, instant{&e.CreatedAt}, planned)
}

// addMembers adds those of e's variants and tasks that the history lacks.
func addMembers(ctx context.Context, tx session, e *Experiment) error {
	err := tx.insertRows(ctx, "variants", "experiment_uid, uid, position, document, checksum", len(e.Variants),
		func(i int) []any {
			return []any{e.UID, e.Variants[i].UID, i, document{e.Variants[i]}, checksum{e.Variants[i]}}
		})
	if err != nil {
		return err
	}
	return tx.insertRows(ctx, "tasks", "experiment_uid, uid, digest, position, document, checksum", len(e.Tasks),
		func(i int) []any {
			return []any{e.UID, e.Tasks[i].UID, e.Tasks[i].Digest, i, document{e.Tasks[i]}, checksum{e.Tasks[i]}}
		})
}

const overviewColumns = `uid, title, type, created_at, ` + progressColumns

func (o *Overview) fields() []any {
	return append([]any{&o.UID, &o.Title, &o.Type, instant{&o.CreatedAt}}, o.Progress.fields()...)
}

// List lists the experiments, newest first.
func (s *Experiments) List(ctx context.Context) ([]Overview, error) {
	return list(ctx, s.db.read(), (*Overview).fields,
		`SELECT `+overviewColumns+` FROM experiments ORDER BY created_at DESC, uid`)
}

// Has reports whether the experiment with exactly this uid is stored.
func (s *Experiments) Has(ctx context.Context, uid string) (bool, error) {
	var found bool
	err := s.db.read().row(ctx, `SELECT COUNT(*) > 0 FROM experiments WHERE uid = $1`, uid).Scan(&found)
	return found, err
}

// Resolve returns the uid that ref names: a uid, or an id for the version or round that was stored last.
func (s *Experiments) Resolve(ctx context.Context, ref string) (string, error) {
	uids, err := s.newestFirst(ctx)
	if err != nil {
		return "", err
	}
	return resolve("experiment", ref, uids)
}

func (s *Experiments) newestFirst(ctx context.Context) ([]string, error) {
	return list(ctx, s.db.read(), scalar[string], `SELECT uid FROM experiments ORDER BY created_at DESC, uid DESC`)
}

func resolve(kind, ref string, newestFirst []string) (string, error) {
	for _, uid := range []string{ref, strings.TrimSuffix(ref, "#1")} { // the first round's uid has no number
		if slices.Contains(newestFirst, uid) {
			return uid, nil
		}
	}
	for _, uid := range newestFirst {
		if strings.HasPrefix(uid, ref+"@") {
			return uid, nil
		}
	}
	if len(newestFirst) == 0 {
		return "", exitcode.New("unknown_"+kind, "the history has no %s %q", kind, ref).
			WithHint("the history is empty: record runs with --store")
	}
	return "", exitcode.Unknown(kind, ref, newestFirst)
}

// Get returns the experiment that ref names; see Resolve.
func (s *Experiments) Get(ctx context.Context, ref string) (*Experiment, error) {
	uid, err := s.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	var e Experiment
	q := s.db.read()
	err = q.row(ctx, `SELECT `+overviewColumns+`, document FROM experiments WHERE uid = $1`, uid).
		Scan(append(e.fields(), document{&e.Design})...)
	if err != nil {
		return nil, err
	}
	e.Variants, err = list(ctx, q, decoded[Variant],
		`SELECT document FROM variants WHERE experiment_uid = $1 ORDER BY position, uid`, uid)
	if err != nil {
		return nil, err
	}
	tellApart(e.Variants)
	e.Tasks, err = list(ctx, q, decoded[Task],
		`SELECT document FROM tasks WHERE experiment_uid = $1 ORDER BY position, uid, digest`, uid)
	return &e, err
}

// tellApart adds the uid to a label that several variants share, as standalone
// runs of one agent with different parameters do.
func tellApart(variants []Variant) {
	uses := map[string]int{}
	for _, v := range variants {
		uses[v.Label]++
	}
	for i, v := range variants {
		if uses[v.Label] > 1 {
			variants[i].Label += " " + v.UID
		}
	}
}

// Task returns the newest snapshot of the task that ref names: a uid, or an id.
func (s *Experiments) Task(ctx context.Context, ref string) (Task, error) {
	const newestFirst = ` FROM tasks t JOIN experiments e ON e.uid = t.experiment_uid `
	uids, err := list(ctx, s.db.read(), scalar[string],
		`SELECT t.uid`+newestFirst+`GROUP BY t.uid ORDER BY MAX(e.created_at) DESC, t.uid DESC`)
	if err != nil {
		return Task{}, err
	}
	uid, err := resolve("task", ref, uids)
	if err != nil {
		return Task{}, err
	}
	var task Task
	err = s.db.read().
		row(ctx, `SELECT t.document`+newestFirst+`WHERE t.uid = $1 ORDER BY e.created_at DESC LIMIT 1`, uid).
		Scan(document{&task})
	return task, err
}

// Labels returns the label of every stored variant, by its uid.
func (s *Experiments) Labels(ctx context.Context) (map[string]string, error) {
	variants, err := list(ctx, s.db.read(), decoded[Variant], `SELECT document FROM variants`)
	labels := map[string]string{}
	for _, v := range variants {
		labels[v.UID] = v.Label
	}
	return labels, err
}

// VariantsNamed returns the uids of the variants that have a label or uid, in one experiment or, for "", in any.
func (s *Experiments) VariantsNamed(ctx context.Context, experimentUID, name string) (uids []string, _ error) {
	variants, err := list(ctx, s.db.read(), decoded[Variant],
		`SELECT document FROM variants WHERE $1 IN ('', experiment_uid) ORDER BY experiment_uid, position`, experimentUID)
	if err != nil {
		return nil, err
	}
	var labels []string
	for _, v := range variants {
		if labels = append(labels, v.Label); v.Label == name || v.UID == name {
			uids = append(uids, v.UID)
		}
	}
	if len(uids) == 0 {
		return nil, exitcode.Unknown("variant", name, experiment.Distinct(labels))
	}
	return experiment.Distinct(uids), nil
}

// WithTask returns the uids of the experiments that have a task, newest first.
func (s *Experiments) WithTask(ctx context.Context, taskUID string) ([]string, error) {
	return list(ctx, s.db.read(), scalar[string], `SELECT uid FROM experiments
		WHERE uid IN (SELECT experiment_uid FROM tasks WHERE uid = $1) ORDER BY created_at DESC, uid`, taskUID)
}
