package bind

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/akbench/internal/cell/plugin"
	"github.com/rigkit-dev/rigkit/akbench/internal/descriptor"
	"github.com/rigkit-dev/rigkit/akbench/internal/experiment"
	"github.com/rigkit-dev/rigkit/akbench/internal/history"
	"github.com/rigkit-dev/rigkit/akbench/internal/project"
	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/redact"
)

// catalog is a project's descriptors, and a record of those that a plan uses.
type catalog struct {
	// Descriptors are snapshots of the pinned ones.
	Descriptors []history.Descriptor
	// Versions are the plugins that factors choose among.
	Versions []history.Version
	// Parts are the pieces of a plugin that factors switch.
	Parts []history.Part

	project   *project.Project
	registry  *descriptor.Registry
	screen    *redact.Screen
	pinned    map[descriptor.Document]bool
	locations map[*descriptor.Plugin]plugin.Location
	pinErr    error // from the first that had no snapshot
}

// dimension finds a factor's descriptor. A plugin or an agent's parameter needs none.
func (c *catalog) dimension(file *experiment.File, id string) (experiment.Dimension, error) {
	declared, err := c.registry.Dimensions.Find(id)
	if err == nil {
		c.pin(descriptor.KindDimension, declared)
		return experiment.Dimension{DimensionSpec: declared.DimensionSpec, File: declared.File}, nil
	}
	var known []string
	for _, d := range c.registry.Dimensions.All() {
		known = append(known, d.ID)
	}
	for _, d := range c.registry.Plugins.All() {
		if d.InRouter() {
			continue
		}
		if known = append(known, d.ID); d.ID == id {
			return experiment.Dimension{DimensionSpec: descriptor.DimensionSpec{
				Type: "boolean", Source: "plugin." + id + ".enabled", Values: []any{false, true}, Controllable: true,
			}}, nil
		}
	}
	if agent, err := c.registry.Agents.Find(file.Agent.String()); err == nil {
		if parameter, ok := agent.Parameters[id]; ok {
			return experiment.Dimension{DimensionSpec: descriptor.DimensionSpec{
				Source: "agent.configuration." + id, Values: parameter.Allowed, Controllable: true,
			}}, nil
		}
		known = slices.AppendSeq(known, maps.Keys(agent.Parameters))
	}
	return experiment.Dimension{}, exitcode.Unknown("factor", id, slices.Compact(slices.Sorted(slices.Values(known))))
}

// pin notes that the experiment's results depend on a descriptor.
func (c *catalog) pin(kind descriptor.Kind, d descriptor.Document) {
	if c.pinned[d] {
		return
	}
	c.pinned[d] = true
	payload, err := json.Marshal(d)
	c.pinErr = cmp.Or(c.pinErr, err)
	c.Descriptors = append(c.Descriptors, history.Descriptor{
		Kind: string(kind), UID: d.Head().UID(), Digest: descriptor.Digest(d), Payload: c.screen.Bytes(payload, nil),
	})
}
