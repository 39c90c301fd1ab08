package experiment

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// A row gives each factor a value, and so makes one variant.
type row map[string]any

func (r row) with(id string, value any) row {
	changed := maps.Clone(r)
	changed[id] = value
	return changed
}

var errTooManyVariants = exitcode.New("limit_variants", "the factors make more than %d variants", MaxVariants).
	WithHint("use fewer values, or the strategy pairwise or one_factor_at_a_time")

// rows applies the file's strategy to the factors.
func (p *Plan) rows() (rows []row, err error) {
	pinned := row{}
	for _, f := range p.Factors {
		pinned[f.ID] = f.Pinned
	}
	switch settings := p.File.Factors; settings.Strategy {
	case "selected_factors":
		rows, err = p.selected(pinned, settings.Selected)
	case "one_factor_at_a_time":
		rows = oneAtATime(pinned, p.Factors)
	case "pairwise":
		rows, err = pairwise(pinned, p.Factors)
	case "custom_matrix":
		rows, err = p.custom(pinned, settings.Combinations)
	default:
		rows, err = cross(pinned, p.Factors)
	}
	if rows = distinct(rows); len(rows) > MaxVariants {
		return nil, errTooManyVariants
	}
	return rows, err
}

// cross returns every combination of the factors' values, the last factor changing fastest.
func cross(base row, factors []*Factor) ([]row, error) {
	rows := []row{base}
	for _, f := range factors {
		if len(rows)*len(f.Values) > MaxVariants {
			return nil, errTooManyVariants
		}
		var next []row
		for _, r := range rows {
			for _, value := range f.Values {
				next = append(next, r.with(f.ID, value))
			}
		}
		rows = next
	}
	return rows, nil
}

func (p *Plan) selected(pinned row, ids []string) ([]row, error) {
	for _, id := range ids {
		if p.factor(id) == nil {
			return nil, strategyFailed("selected", p.errUnknownFactor(id))
		}
	}
	return cross(pinned,
		slices.DeleteFunc(slices.Clone(p.Factors), func(f *Factor) bool { return !slices.Contains(ids, f.ID) }))
}

func oneAtATime(pinned row, factors []*Factor) []row {
	rows := []row{pinned}
	for _, f := range factors {
		for _, value := range f.Values {
			rows = append(rows, pinned.with(f.ID, value))
		}
	}
	return rows
}

func (p *Plan) custom(pinned row, combinations []map[string]any) ([]row, error) {
	rows := make([]row, len(combinations))
	for i, given := range combinations {
		for _, id := range slices.Sorted(maps.Keys(given)) {
			if err := p.checkCombination(id, given[id]); err != nil {
				return nil, strategyFailed(fmt.Sprintf("row %d of combinations", i+1), err)
			}
		}
		rows[i] = maps.Clone(pinned)
		maps.Copy(rows[i], given)
	}
	return rows, nil
}

func (p *Plan) checkCombination(id string, value any) error {
	f := p.factor(id)
	switch {
	case id == runtimeEnvKey:
		_, err := runtimeEnv(value)
		return err
	case f == nil:
		return p.errUnknownFactor(id)
	case !contains(f.Values, value):
		return exitcode.New("factor_value", "%s cannot be %s", id, spell(value)).
			WithHint("choose one of %s", spell(f.Values))
	}
	return nil
}

// runtimeEnv reads a row's runtime_env. A boolean is refused because YAML has
// already lost how it was spelled.
func runtimeEnv(value any) (map[string]string, error) {
	invalid := exitcode.New("runtime_env", "runtime_env must map variables to texts or numbers").
		WithHint(`put quotes around a value such as "true"`)
	variables, ok := value.(map[string]any)
	if !ok && value != nil {
		return nil, invalid
	}
	env := map[string]string{}
	for name, v := range variables {
		switch v.(type) {
		case string, int64, float64:
			env[name] = fmt.Sprint(v)
		default:
			return nil, invalid
		}
	}
	return env, nil
}

func strategyFailed(where string, err error) error {
	return exitcode.New("strategy_failed", "%s: %v", where, err).WithHint("%s", exitcode.Describe(err).Hint)
}
