package history

import (
	"strings"
	"testing"
)

func FuzzNoURLShowsItsPassword(f *testing.F) {
	f.Add("postgresql+psycopg", "/?#%")
	f.Fuzz(func(t *testing.T, scheme, password string) {
		const secret = "SECRET"
		if strings.Contains(scheme, secret) || strings.ContainsAny(scheme+password, "\n") ||
			strings.Contains(scheme, ":") {
			return
		}
		location, err := ParseURL(scheme+"://u:"+password+secret+"@host/db", "/")
		shown := location.String()
		if err != nil {
			shown = err.Error()
		}
		if strings.Contains(shown, secret) {
			t.Errorf("got %s", shown)
		}
	})
}
