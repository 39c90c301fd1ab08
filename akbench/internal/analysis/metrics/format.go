package metrics

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/rigkit-dev/rigkit/shared/file/textfile"
)

// NotMeasured is shown in place of an unknown figure.
const NotMeasured = "not measured"

// Format spells a figure in one of the catalog's units.
func Format(unit string, value *float64) string {
	if value == nil {
		return NotMeasured
	}
	v := *value
	switch unit {
	case "ratio":
		return Percent(v)
	case "usd":
		if v != 0 && v < 0.1 {
			return "$" + significant(v, 2)
		}
		return fmt.Sprintf("$%.2f", v)
	case "seconds":
		return seconds(v)
	case "bytes":
		return textfile.Size(int64(v))
	default:
		return quantity(v)
	}
}

// Percent spells a share, and never rounds one to all or nothing.
func Percent(share float64) string {
	percent := 100 * share
	switch {
	case percent > 1e-9 && percent <= 0.5:
		return "<1%"
	case percent >= 99.5 && percent < 100-1e-9:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", math.Round(percent))
	}
}

func seconds(s float64) string {
	switch {
	case s > 0 && s < 0.001:
		return "<1 ms"
	case s < 1:
		return significant(s*1000, 2) + " ms"
	case s < 120:
		return significant(s, 2) + " s"
	case s < 2*60*60:
		return significant(s/60, 2) + " min"
	default:
		return significant(s/60/60, 2) + " h"
	}
}

func quantity(v float64) string {
	switch {
	case v >= 1e6:
		return significant(v/1e6, 3) + "M"
	case v >= 1e4:
		return significant(v/1e3, 3) + "k"
	default:
		return significant(v, 3)
	}
}

// significant drops the decimals beyond that many digits, and uses no exponent.
func significant(v float64, digits int) string {
	if v == 0 {
		return "0"
	}
	decimals := digits - 1 - int(math.Floor(math.Log10(math.Abs(v))))
	if decimals <= 0 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(v, 'f', decimals, 64), "0"), ".")
}

// String is the mean or the labels, or that there are none.
func (a Aggregate) String() string {
	switch n := len(a.Labels); {
	case n == 0:
		return Format(a.Unit, a.Mean)
	case n > 3:
		return a.Labels[0] + " and others"
	default:
		return strings.Join(a.Labels, ", ")
	}
}
