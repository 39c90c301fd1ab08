package lint

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rigkit-dev/rigkit/agentrig/internal/audit/loading"
	"github.com/rigkit-dev/rigkit/agentrig/internal/install"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan/state"
	"github.com/rigkit-dev/rigkit/agentrig/internal/source"
	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/mdfile"
	"github.com/rigkit-dev/rigkit/shared/finding"
	"github.com/rigkit-dev/rigkit/shared/redact"
	"github.com/rigkit-dev/rigkit/shared/workspace"
)

// A Report is what the probes found.
type Report struct {
	Findings Findings `json:"findings"`
	Silenced int      `json:"silenced"`
	// Files counts the instruction files, rules and skills that were read.
	Files     int  `json:"files"`
	Installed bool `json:"installed"`

	// Targets holds the ids of the agents that the repository serves, and Overheads what each starts with.
	Targets   []string   `json:"-"`
	Overheads []Overhead `json:"-"`
	// Validation is that of the settings on disk.
	Validation install.Validation `json:"-"`

	// symptoms are findings that follow from others, and so are not listed.
	symptoms Findings
}

// Add lists one more finding, in its place.
func (r *Report) Add(f finding.Finding) { r.Findings = settle(append(r.Findings, f)) }

// WithSymptoms returns the findings, and then those that follow from them.
func (r *Report) WithSymptoms() Findings { return slices.Concat(r.Findings, r.symptoms) }

func (r *Report) setSymptomsAside() {
	causes := slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool {
		return !slices.Contains([]string{InvalidFile, InvalidMCP, InvalidSkill, EmptyFile}, f.Code)
	})
	r.Findings = slices.DeleteFunc(r.Findings, func(f finding.Finding) bool {
		follows := slices.ContainsFunc(causes, func(cause finding.Finding) bool {
			return f.Code == InvalidSkill && cause.Code == EmptyFile && cause.Path == f.Path ||
				cause.Code != EmptyFile && strings.HasPrefix(f.Message, doesNotCompile) &&
					strings.Contains(f.Message, cause.Path)
		})
		if follows {
			r.symptoms = append(r.symptoms, f)
		}
		return follows
	})
}

// A prober gathers the findings of one repository.
type prober struct {
	plan   *plan.Plan
	survey *loading.Survey
	tree   fileTree
	config source.Config
	state  *state.State
	agents []*target.Target
	screen *redact.Screen

	findings Findings
	suspects []suspect
	alwaysOn []document // the rules that are compiled into AGENTS.md
	managers []string   // nil until they are needed
	commands map[runner]*commandSet
	examples map[string]string // by glob
	copied   map[string]bool   // the documents that have an identical twin

	secretLines map[location]bool

	passagesOf map[string][]string // by text
}

// Run probes the repository as the plan has it. Settings and compiled files are checked on disk.
func Run(ctx context.Context, repo *plan.Plan) (*Report, error) {
	validation, stale := make(chan install.Validation, 1), make(chan Findings, 1)
	go func() { stale <- Stale(ctx, repo.Root(), false) }()
	go func() { validation <- validateOnDisk(repo.Root()) }()
	p, err := newProber(ctx, repo)
	if err != nil {
		return nil, err
	}
	docs := p.documents()
	for _, doc := range docs {
		p.inspect(doc)
	}
	p.references(docs)
	p.settings()
	p.confirmSuspects(ctx)
	p.servers()
	report := &Report{
		Files: len(docs), Installed: p.state.IsInstalled(), Targets: target.IDs(p.agents), Overheads: p.loading(docs),
	}
	report.Validation = <-validation
	all := settle(slices.Concat(p.findings, blockers(report.Validation), <-stale))
	report.Findings = slices.DeleteFunc(slices.Clone(all), p.isSilenced)
	report.Silenced = len(all) - len(report.Findings)
	report.setSymptomsAside()
	return report, ctx.Err()
}

func newProber(ctx context.Context, repo *plan.Plan) (*prober, error) {
	p := &prober{
		plan: repo, survey: loading.NewSurvey(repo), screen: redact.New(nil),
		commands: map[runner]*commandSet{}, examples: map[string]string{}, copied: map[string]bool{},
		secretLines: map[location]bool{}, passagesOf: map[string][]string{},
	}
	var err error
	if p.config, err = source.LoadConfig(repo); err != nil {
		return nil, err
	}
	for _, s := range p.config.Silence {
		if !IsRule(s.Rule) {
			return nil, fmt.Errorf("%s: silence: %w", source.ConfigFile, exitcode.Unknown("rule", s.Rule, ruleNames()))
		}
	}
	if p.agents, err = target.Configured(repo, p.config.Targets); err != nil {
		return nil, err
	}
	if p.state, err = state.Load(repo); err != nil {
		return nil, err
	}
	p.tree.Root = repo.Root()
	p.tree.Files, err = workspace.ListFiles(ctx, repo.Root())
	return p, err
}

func (p *prober) add(rule, path string, line int, fix, format string, args ...any) {
	p.findings = append(p.findings, newFinding(rule, path, max(1, line), fmt.Sprintf(format, args...), fix))
}

// inspect runs the probes that need only the document itself.
func (p *prober) inspect(doc document) {
	p.secrets(doc.path, doc.text)
	p.globs(doc)
	if doc.kind == skill {
		p.skill(doc)
	}
	if !doc.hasBlocks && strings.TrimSpace(mdfile.WithoutComments(doc.rule.Body)) == "" && doc.kind != imported &&
		doc.kind != prompt {
		p.add(EmptyFile, doc.path, 1, "write it, or delete it", "the file holds no instructions")
	}
}

func (p *prober) secrets(path, text string) {
	line, counted := 1, 0
	for _, match := range p.screen.Find([]byte(text)) {
		line, counted = line+strings.Count(text[counted:match.Start], "\n"), match.Start
		if match.Certain && !isIllustration(text, match) {
			p.secret(path, line, match.Kind)
		}
	}
}

// isIllustration reports whether a match is code, capitalised words, or a key that was cut short.
func isIllustration(text string, match redact.Match) bool {
	value := text[match.Start:match.End]
	isWords := strings.ContainsAny(value, " :") || value == strings.ToUpper(value) && strings.Count(value, "_") > 1
	return match.Kind == "generic-key" && isWords ||
		strings.HasSuffix(value, "...") || strings.HasPrefix(text[match.End:], "...")
}

// secret reports one secret for a line, which several probes may see.
func (p *prober) secret(path string, line int, kind string) {
	if place := (location{path, line}); !p.secretLines[place] {
		p.secretLines[place] = true
		p.add(Secret, path, line, "revoke it, and refer to an environment variable instead",
			"this looks like a secret (%s)", kind)
	}
}

type location struct {
	path string
	line int
}

// isShared reports whether a file would be committed. A key in a file that git ignores is where it belongs.
func (p *prober) isShared(file string) bool {
	_, listed := slices.BinarySearch(p.tree.Files, file)
	return listed
}

// settle sorts findings by harm, and drops those that two probes both made.
func settle(findings Findings) Findings {
	order := func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(rank(a.Code), rank(b.Code)), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Message, b.Message))
	}
	slices.SortStableFunc(findings, order)
	return slices.CompactFunc(findings, func(a, b finding.Finding) bool { return order(a, b) == 0 })
}

func (p *prober) isSilenced(f finding.Finding) bool {
	return slices.ContainsFunc(p.config.Silence, func(s source.Silence) bool {
		return s.Rule == f.Code && (s.Path == f.Path || doublestar.MatchUnvalidated(s.Path, f.Path))
	})
}
