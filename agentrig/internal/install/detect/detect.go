// Package detect works out, from a repository's own files, what it is and how it is built and tested.
package detect

import (
	"github.com/rigkit-dev/rigkit/agentrig/internal/plan"
	"github.com/rigkit-dev/rigkit/shared/toolchain"
)

// Commands are those of the whole repository.
type Commands = toolchain.Commands

// Stacks returns the toolchains that have a manifest at the root.
func Stacks(p *plan.Plan) []toolchain.Stack { return p.Project().Stacks() }

// CommandsOf returns a repository's commands.
func CommandsOf(p *plan.Plan, stacks []toolchain.Stack) Commands { return p.Project().Commands(stacks) }
