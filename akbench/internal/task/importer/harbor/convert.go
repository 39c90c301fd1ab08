package harbor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/task"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/output"
)

// The two reasons to refuse a task.
const (
	errInvalid     exitcode.Kind = "invalid_harbor_task"
	errUnsupported exitcode.Kind = "unsupported_harbor_task"
)

const evaluatorID = "reward_evaluator"

// runSetup starts a step's setup.sh in bash whatever its first line says, as Harbor does.
const runSetup = `"$(command -v bash || echo sh)" "$PWD/setup.sh"`

// Options vary how a task is read.
type Options struct {
	// Build prefers a task's Dockerfile to the image that it names.
	Build bool
}

// A conversion is one task on its way.
type conversion struct {
	Options
	config
	folder
	notes []string
	// composeFiles lists those that the task uses.
	composeFiles []string
}

// Convert reads the task in dir. It also returns what the draft does not honour of it. The caller gives the draft
// its version.
func Convert(ctx context.Context, dir string, options Options) (d task.Draft, notes []string, err error) {
	c := &conversion{Options: options, folder: folder{dir: dir, written: map[string][]byte{}}}
	if d, err = c.draft(ctx); err == nil {
		return d, c.notes, nil
	}
	return d, nil, hinted(err)
}

func hinted(err error) error {
	if _, has := errors.AsType[*exitcode.Error](err); has || err == nil {
		return err
	}
	return errInvalid.New("%w", err).WithHint("correct the task, or leave it out")
}

func (c *conversion) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}

func unsupported(format string, args ...any) error {
	return errUnsupported.New(format, args...).WithHint("leave it out: without that, its results would mean nothing")
}

func (c *conversion) draft(ctx context.Context) (d task.Draft, err error) {
	if err := c.readConfig(); err != nil {
		return d, err
	}
	c.describe(&d)
	if d.Container, err = c.container(c.Environment, environmentDir); err != nil {
		return d, err
	}
	d.Container.User, d.TimeoutSeconds = userName(c.Agent.User), seconds(c.Agent.Timeout)
	if c.Agent.Mode != "" {
		if d.Container.Network, d.Container.Hosts, err = c.network(c.Agent.network); err != nil {
			return d, err
		}
	}
	if d.Container.MCPServers, err = c.servers(); err != nil {
		return d, err
	}
	d.Container.Skills = c.skills()
	if len(c.Steps) > 0 {
		err = c.addSteps(&d)
	} else {
		err = c.addOnlyStep(&d)
	}
	if err != nil {
		return d, err
	}
	if len(c.pointers) > 0 {
		return d, errInvalid.New("Git LFS has not fetched %s", output.Some(c.pointers, 3)).
			WithHint(`run "git lfs pull" in the checkout`)
	}
	c.addSeededFiles(&d)
	d.Fill = func(dir string) error { return hinted(cmp.Or(c.copyTo(dir), c.checkCompose(ctx, dir))) }
	return d, c.addEvaluator(&d)
}

func (c *conversion) readConfig() error {
	text, err := c.text(configFile)
	if err != nil && c.has(benchFlowFile) {
		return errUnsupported.New("the task has BenchFlow's %s in place of Harbor's %s", benchFlowFile, configFile).
			WithHint("import a release of the set that is in Harbor's format")
	} else if err != nil {
		return err
	}
	var unknown []string
	if c.config, unknown, err = parseConfig(text); err != nil {
		return err
	}
	for _, key := range unknown {
		c.note("the key %.80s of %s is unknown, and has no effect", key, configFile)
	}
	if c.has("trajectory.json") {
		return unsupported("the task goes on from a recorded conversation, which no agent can be given")
	}
	return nil
}

// describe gives the draft all that is for its readers.
func (c *conversion) describe(d *task.Draft) {
	name := cmp.Or(c.Task.Name, filepath.Base(c.dir))
	d.Header = descriptor.Header{ID: taskID(name), Title: output.Clip(name, 120), Description: c.Task.Description}
	d.Category, d.Difficulty = "general", descriptor.Difficulty(strings.ToLower(c.meta("difficulty")))
	if !slices.Contains(d.Difficulty.Choices(), string(d.Difficulty)) {
		if d.Difficulty != "" {
			c.note("the difficulty %.40q is taken as medium", d.Difficulty)
		}
		d.Difficulty = "medium"
	}
	var authors []string
	for _, author := range c.Task.Authors {
		authors = append(authors, author.Name)
	}
	d.Provenance = &task.Provenance{
		Source: "Harbor task: " + strings.TrimSpace(c.Source+" "+name+" "+c.Task.Version),
		Credit: cmp.Or(strings.Join(authors, ", "), c.meta("author_name")),
	}
}

// taskID spells a name, which may be org/name, in the characters of an id.
func taskID(name string) string {
	id := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '.' || r == '_' {
			return r
		}
		return '-'
	}, strings.ReplaceAll(name, "/", "__"))
	return fmt.Sprintf("%.128s", strings.TrimLeft(id, "._-"))
}

// instruction reads a prompt, without the lines at its top that mark a benchmark for those who train models.
func (c *conversion) instruction(dir string) (string, error) {
	name := path.Join(dir, instructionFile)
	text, err := c.text(name)
	for err == nil {
		line, rest, _ := strings.Cut(text, "\n")
		line = strings.ToLower(strings.TrimSpace(line))
		isComment := strings.HasPrefix(line, "#") || strings.HasPrefix(line, "<!--") && strings.HasSuffix(line, "-->")
		if text == "" {
			return "", fmt.Errorf("%s is empty", name)
		} else if line != "" && (!isComment || !strings.Contains(line, "canary")) {
			break
		}
		text = rest
	}
	return strings.TrimSpace(text), err
}

// solution returns the one in dir, or else the task's, or nil.
func (c *conversion) solution(dir string) (*task.Solution, error) {
	if dir = path.Join(dir, solutionDir); !c.has(dir) {
		dir = solutionDir
	}
	script := path.Join(dir, "solve.sh")
	if !c.has(script) {
		c.note("there is no solution, so nothing proves that the task can be solved")
		return nil, nil
	}
	env := map[string]string{"DEBIAN_FRONTEND": "noninteractive"}
	maps.Copy(env, c.variables("solution", c.Solution.Env))
	return &task.Solution{Script: script, Env: env}, c.keep(dir)
}

func (c *conversion) addOnlyStep(d *task.Draft) (err error) {
	if d.Statement, err = c.instruction("."); err != nil {
		return err
	}
	if d.Solution, err = c.solution("."); err != nil {
		return err
	}
	c.noteNoTimeLimit(c.Agent.Timeout)
	d.Verifier, err = c.verifier(step{})
	return err
}

func (c *conversion) noteNoTimeLimit(timeout float64) {
	if timeout == 0 {
		c.note("the task sets no time limit, so the agent gets that of the run")
	}
}

func (c *conversion) addSteps(d *task.Draft) error {
	var overview []string
	for _, given := range c.Steps {
		if !filepath.IsLocal(given.Name) || strings.ContainsAny(given.Name, `/\`) || given.Name == "." {
			return fmt.Errorf("%.80q cannot name a step's folder", given.Name)
		}
		s, prompt, err := c.step(given)
		if err != nil {
			return fmt.Errorf("step %s: %w", given.Name, err)
		}
		d.Steps, overview = append(d.Steps, s), append(overview, "## "+s.Name, prompt)
	}
	d.Statement = strings.Join(overview, "\n\n")
	return nil
}

func (c *conversion) step(given step) (s task.Step, prompt string, err error) {
	dir := path.Join(stepsDir, given.Name)
	s = task.Step{
		Name: given.Name, Prompt: path.Join(dir, task.PromptFile), Healthcheck: given.Healthcheck.converted(),
		User: userName(given.Agent.User), TimeoutSeconds: seconds(given.Agent.Timeout),
	}
	if prompt, err = c.instruction(dir); err != nil {
		return s, "", err
	}
	c.written[s.Prompt] = []byte(prompt + "\n")
	if files := path.Join(dir, "workdir"); c.hasContent(files) {
		if s.Files = files; c.has(path.Join(files, "setup.sh")) {
			s.Setup = []string{runSetup}
		}
		if err := c.keep(files); err != nil {
			return s, "", err
		}
	}
	if given.Agent.Mode != "" {
		c.note("a step's own network for the agent is not used; the agent has the task's in every step")
	}
	c.noteNoTimeLimit(cmp.Or(given.Agent.Timeout, c.Agent.Timeout))
	var failures [3]error
	s.MinReward, failures[0] = thresholds(given.MinReward)
	s.Solution, failures[1] = c.solution(dir)
	s.Verifier, failures[2] = c.verifier(given)
	return s, prompt, cmp.Or(failures[:]...)
}

// addSeededFiles gives the agent the files of environment/, if they are not there to build anything.
func (c *conversion) addSeededFiles(d *task.Draft) {
	if c.has(path.Join(environmentDir, dockerfile)) || d.Container.Compose != "" || !c.hasContent(environmentDir) {
		return
	}
	if len(d.Steps) == 0 {
		d.Steps = []task.Step{{Name: "main", Prompt: task.PromptFile, Solution: d.Solution}}
		d.Solution = nil
	}
	if d.Steps[0].Files != "" {
		c.note("the files of %s are not copied into the container, since the first step has its own", environmentDir)
		return
	}
	d.Steps[0].Files = environmentDir
}

func (c *conversion) addEvaluator(d *task.Draft) error {
	d.Evaluators = []string{evaluatorID}
	switch c.Strategy {
	case "", "mean":
	case task.FinalStep:
		d.EvaluatorInputs = map[string]task.EvaluatorInput{evaluatorID: {Reward: &task.Reward{Steps: task.FinalStep}}}
	default:
		return fmt.Errorf("multi_step_reward_strategy is %.40q, and must be mean or final", c.Strategy)
	}
	return nil
}

// seconds raises a time limit to the least that a task can have. Zero stays, for the default.
func seconds(limit float64) float64 {
	if limit > 0 {
		return max(limit, 1)
	}
	return limit
}
