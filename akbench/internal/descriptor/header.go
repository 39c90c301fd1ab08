// Package descriptor reads the YAML files that declare agents, runtimes,
// plugins, models, categories, evaluators, dimensions, metrics and environments.
//
// Each kind embeds a Header and its body, so both are reached directly
// (agent.ID, agent.Adapter) while the file keeps the body under its own key.
package descriptor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Header opens every descriptor, task and experiment.
type Header struct {
	SchemaVersion SchemaVersion `json:"schema_version" default:"1.0" doc:"Version of the file format."`
	ID            string        `json:"id" check:"required,max=128" doc:"Starts with a letter or digit; may also hold . _ : / and -."`
	Version       string        `json:"version" check:"required,max=64" doc:"Raise it whenever the content changes."`
	Title         string        `json:"title,omitempty" check:"max=255" doc:"A short name. For readers only."`
	Description   string        `json:"description,omitempty" doc:"What it is, for readers. A task without description.md takes it as its prompt."`
	CreatedAt     string        `json:"created_at,omitempty" doc:"When it was written. For readers only."`
	Authors       []string      `json:"authors,omitempty" doc:"Who wrote it. For readers only."`

	// File and Line say where the document was read.
	File string `json:"-"`
	Line int    `json:"-"`
}

// UID returns id@version.
func (h *Header) UID() string { return h.ID + "@" + h.Version }

// Head returns the header of whatever embeds it.
func (h *Header) Head() *Header { return h }

// Validate checks the characters of the id and the version.
func (h *Header) Validate() error {
	for i, r := range h.ID {
		alphanumeric := r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if !alphanumeric && (i == 0 || !strings.ContainsRune("._:/-", r)) {
			return fmt.Errorf("id %q must start with a letter or digit, and hold only those and . _ : / -", h.ID)
		}
	}
	if strings.ContainsFunc(h.Version, func(r rune) bool { return r == '@' || unicode.IsControl(r) }) {
		return fmt.Errorf("version %q must not hold @ or a control character", h.Version)
	}
	return nil
}

// SchemaVersion is the version of a file's format.
type SchemaVersion string

// Validate refuses the files of a newer akbench.
func (v SchemaVersion) Validate() error {
	if v != "1.0" {
		return fmt.Errorf(`this akbench reads only version "1.0", not %q; upgrade it if the file is from a newer one`,
			string(v))
	}
	return nil
}

// compareVersions orders versions by their groups of digits, so 1.10 follows 1.9.
func compareVersions(a, b string) int {
	digits := func(s string) []string {
		return strings.FieldsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
	}
	byValue := func(x, y string) int {
		x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	}
	return cmp.Or(slices.CompareFunc(digits(a), digits(b), byValue), cmp.Compare(a, b))
}

// Capability says how well a component does something.
type Capability string

// Choices lists the capability statuses.
func (Capability) Choices() []string {
	return []string{"verified", "partial", "unsupported", "unverified"}
}

// Usable reports whether an experiment may rely on the capability.
func (c Capability) Usable() bool { return c == "verified" || c == "partial" }

// Support says how well something can be observed.
type Support string

// Choices lists the support levels.
func (Support) Choices() []string {
	return []string{"supported", "partial", "unsupported", "unverified"}
}

// Verification says whether a requested setting was confirmed by evidence.
type Verification string

// The verification statuses.
const (
	Verified      Verification = "verified"
	Unverified    Verification = "unverified"
	Mismatch      Verification = "mismatch"
	Unsupported   Verification = "unsupported"
	NotConfigured Verification = "not_configured"
	RuntimeError  Verification = "runtime_error"
)
