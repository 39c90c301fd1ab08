package source

import (
	"math"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/textfile"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

// everyAgent is the key of the budget that holds for the agents without one of their own.
const everyAgent = "all"

// BudgetOf returns the most bytes that an agent may load on every prompt, or nil if there is no limit.
func (c Config) BudgetOf(id string) *int {
	for _, key := range []string{id, everyAgent} {
		if limit, ok := c.budgets[key]; ok {
			return &limit
		}
	}
	return nil
}

// readBudgets reads one size, or a size for each agent.
func readBudgets(node *yamlfile.Node) (map[string]int, error) {
	if node == nil || node.Kind == yamlfile.Null {
		return map[string]int{}, nil
	}
	if node.Kind != yamlfile.Mapping {
		size, err := readSize(node)
		return map[string]int{everyAgent: size}, err
	}
	budgets := map[string]int{}
	for _, key := range node.Keys() {
		id := strings.ToLower(key.Text)
		if id != everyAgent {
			found, err := FindAgent(id)
			if err != nil {
				return nil, key.Errorf("budget: %v", err).WithHint("%s", exitcode.Describe(err).Hint)
			}
			id = found.ID
		}
		var err error
		if budgets[id], err = readSize(node.Get(key.Text)); err != nil {
			return nil, err
		}
	}
	return budgets, nil
}

var sizeUnits = map[string]float64{"": 1, "b": 1, "kb": 1e3, "kib": textfile.KiB, "mb": 1e6, "mib": textfile.MiB}

func readSize(node *yamlfile.Node) (int, error) {
	unit := strings.TrimLeft(node.Text, "0123456789.")
	number, err := strconv.ParseFloat(strings.TrimSuffix(node.Text, unit), 64)
	size := number * sizeUnits[strings.ToLower(strings.TrimSpace(unit))]
	if err != nil || size < 1 || size > math.MaxInt32 {
		return 0, node.Errorf("budget: %q is not a size", node.Text).WithHint("write it as 24 KiB, or in bytes")
	}
	return int(size), nil
}
