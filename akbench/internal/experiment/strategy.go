package experiment

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
)

// A Row gives each factor a value, and so makes one variant.
type Row map[string]any

func (r Row) with(id string, value any) Row {
	changed := maps.Clone(r)
	changed[id] = value
	return changed
}

var errTooManyVariants = exitcode.New("limit_variants", "the factors make more than %d variants", MaxVariants).
	WithHint("use fewer values, or the strategy pairwise or one_factor_at_a_time")

// Rows applies the file's strategy to the factors.
func (d *Design) Rows() (rows []Row, err error) {
	pinned := Row{}
	for _, f := range d.Factors {
		pinned[f.ID] = f.Pinned
	}
	switch settings := d.File.Factors; settings.Strategy {
	case "selected_factors":
		rows, err = d.selected(pinned, settings.Selected)
	case "one_factor_at_a_time":
		rows = oneAtATime(pinned, d.Factors)
	case "pairwise":
		rows, err = pairwise(pinned, d.Factors)
	case Screening, MirroredScreening:
		rows, err = screen(pinned, d.Varied(), settings.Strategy == MirroredScreening)
	case "custom_matrix":
		rows, err = d.custom(pinned, settings.Combinations)
	default:
		rows, err = cross(pinned, d.Factors)
	}
	if rows = Distinct(rows); len(rows) > MaxVariants {
		return nil, errTooManyVariants
	}
	return rows, err
}

// cross returns every combination of the factors' values, the last factor changing fastest.
func cross(base Row, factors []*Factor) ([]Row, error) {
	rows := []Row{base}
	for _, f := range factors {
		if len(rows)*len(f.Values) > MaxVariants {
			return nil, errTooManyVariants
		}
		var next []Row
		for _, r := range rows {
			for _, value := range f.Values {
				next = append(next, r.with(f.ID, value))
			}
		}
		rows = next
	}
	return rows, nil
}

func (d *Design) selected(pinned Row, ids []string) ([]Row, error) {
	for _, id := range ids {
		if d.factor(id) == nil {
			return nil, strategyFailed("selected", d.errUnknownFactor(id))
		}
	}
	return cross(pinned,
		slices.DeleteFunc(slices.Clone(d.Factors), func(f *Factor) bool { return !slices.Contains(ids, f.ID) }))
}

func oneAtATime(pinned Row, factors []*Factor) []Row {
	rows := []Row{pinned}
	for _, f := range factors {
		for _, value := range f.Values {
			rows = append(rows, pinned.with(f.ID, value))
		}
	}
	return rows
}

func (d *Design) custom(pinned Row, combinations []map[string]any) ([]Row, error) {
	rows := make([]Row, len(combinations))
	for i, given := range combinations {
		for _, id := range slices.Sorted(maps.Keys(given)) {
			if err := d.checkCombination(id, given[id]); err != nil {
				return nil, strategyFailed(fmt.Sprintf("row %d of combinations", i+1), err)
			}
		}
		rows[i] = maps.Clone(pinned)
		maps.Copy(rows[i], given)
	}
	return rows, nil
}

func (d *Design) checkCombination(id string, value any) error {
	f := d.factor(id)
	switch {
	case id == RuntimeEnvKey:
		_, err := runtimeEnv(value)
		return err
	case f == nil:
		return d.errUnknownFactor(id)
	case !contains(f.Values, value):
		return exitcode.New("factor_value", "%s cannot be %s", id, Spell(value)).
			WithHint("choose one of %s", Spell(f.Values))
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

// RuntimeEnv returns the variables that a row of a custom_matrix adds.
func (r Row) RuntimeEnv() map[string]string {
	env, _ := runtimeEnv(r[RuntimeEnvKey]) // checked when the rows were made
	return env
}
