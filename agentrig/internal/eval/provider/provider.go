// Package provider chooses the agent client that agentrig drives, and runs it in a sandbox.
package provider

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rigkit-dev/rigkit/agentrig/internal/target"
	"github.com/rigkit-dev/rigkit/shared/agent"
	"github.com/rigkit-dev/rigkit/shared/agent/driver"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/sandbox"
	"github.com/rigkit-dev/rigkit/shared/sandbox/host"
)

// choiceVariable names the provider to use.
const choiceVariable = "AGENTRIG_PROVIDER"

// preferred lists the providers' programs in order of preference: Copilot, then the catalogue's.
var preferred = func() []string {
	programs := []string{agent.Copilot.Program}
	for _, a := range agent.Clients() {
		if a != agent.Copilot {
			programs = append(programs, a.Program)
		}
	}
	return programs
}()

// A Provider is an agent client.
type Provider struct {
	Name string
	// Notice explains a choice that the user did not make, if there was one.
	Notice string

	client *driver.Client
	models agent.Models
}

// Lookup returns the provider with that name.
func Lookup(name string) (Provider, error) {
	client, err := driver.Lookup(strings.ToLower(strings.TrimSpace(name)))
	if err != nil {
		return Provider{}, exitcode.Unknown("provider", name, preferred).WithStatus(exitcode.WrongUsage)
	}
	return Provider{Name: client.Program, client: client, models: *agent.Find(client.Name).Models}, nil
}

// Choose returns the provider that choiceVariable names. Without it, that is the
// first one installed, preferring one that has a credential.
func Choose() (Provider, error) {
	if name := os.Getenv(choiceVariable); name != "" {
		p, err := Lookup(name)
		if err != nil {
			return p, fmt.Errorf("%s: %w", choiceVariable, err)
		}
		return p, nil
	}
	var installed []Provider
	for _, name := range preferred {
		if p, err := Lookup(name); err == nil && p.client.Installed() {
			installed = append(installed, p)
		}
	}
	if len(installed) == 0 {
		return Provider{Name: preferred[0]}, exitcode.New("no_provider", "no agent is installed: none of %s is on PATH",
			strings.Join(preferred, ", ")).
			WithHint(`install one, for example with "npm install -g @github/copilot"`)
	}
	p := installed[max(0, slices.IndexFunc(installed, Provider.hasCredential))]
	if p.Name != preferred[0] {
		p.Notice = fmt.Sprintf("using %s, since %s is not set up; set %s to choose another", p.Name,
			preferred[0], choiceVariable)
	}
	return p, nil
}

func (p Provider) hasCredential() bool {
	_, err := p.client.Access(os.Getenv, "")
	return err == nil
}

// Family names the family of the model that p runs when asked for id, or "" if that is not known.
func (p Provider) Family(id string) string {
	family := target.ModelFamily(id)
	if own := p.models.Family; own != "" && (family == "" || strings.HasPrefix(family, "unknown:")) {
		return own // no model, or an alias such as "opus"
	}
	return family
}

// Spell returns a role's model as p spells it, or "" if p does not serve it.
func (p Provider) Spell(id string) string { return target.SpellModel(&p.models, id) }

// Sandbox returns the sandbox for work on the repository at root, which stays out of sight.
func Sandbox(ctx context.Context, root string, unconfined bool) (sandbox.Sandbox, error) {
	if unconfined {
		return host.Unconfined(), nil
	}
	return host.New(ctx, root)
}
