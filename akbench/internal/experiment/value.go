package experiment

import (
	"encoding/json"
	"fmt"
	"slices"
)

// identity tells values apart by type too, so that 1, 1.0, "1" and true all differ.
func identity(value any) string { return fmt.Sprintf("%T %#v", value, value) }

func contains(values []any, value any) bool {
	return slices.ContainsFunc(values, func(v any) bool { return identity(v) == identity(value) })
}

// Distinct drops repeated items, and keeps the order of the rest.
func Distinct[T any](items []T) (kept []T) {
	seen := map[string]bool{}
	for _, item := range items {
		if id := identity(item); !seen[id] {
			seen[id], kept = true, append(kept, item)
		}
	}
	return kept
}

// Spell writes a value for a message.
func Spell(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	return string(text)
}

// Label writes a value for the label of a variant.
func Label(value any) string {
	switch value {
	case nil:
		return "default"
	case true:
		return "on"
	case false:
		return "off"
	}
	return fmt.Sprint(value)
}

// Same reports whether two values of a factor are one, in type too.
func Same(a, b any) bool { return identity(a) == identity(b) }
