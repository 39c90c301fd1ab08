package redact_test

import (
	"strings"
	"testing"

	"github.com/rigkit-dev/rigkit/shared/redact"
)

func TestInheritedValuesAreScreenedUnlessPlain(t *testing.T) {
	for pair, secret := range map[string]bool{
		"MYSQL_PWD=swordfish":     true,
		"PGPASSWORD=swordfish":    true,
		"DB_PW=12345678":          true,
		"BLOB=/k3Jd9+Qx/Zp0aLm":   true,
		"ANYTHING=Tr0ub4dor&3":    true,
		"PHRASE=correcthorsepony": true,
		"SENTRY_DSN=https://0f1e2d3c4b5a69788796a5b4@o1.example/42": true,
		"SLACK_WEBHOOK=https://hooks.example/alerts":                true,
		"NOTIFY=https://hooks.example/T01/B02/q8Zr4LmX0p":           true,
		"SEARCH_URL=https://api.example/v1?k=1":                     true,

		"OPENAI_BASE_URL=http://127.0.0.1:8080/api/v1": false,
		"AIDER_MODEL=claude-sonnet-4-5":                false,
		"AWS_REGION=us-east-1":                         false,
		"LANG=en_US.UTF-8":                             false,
		"STAGE=evaluation":                             false,
		"MAX_BYTES=10000000":                           false,
		"TOKEN_FILE=/run/secrets/none":                 false,
		"WORKING=" + t.TempDir():                       false,
		"EMPTY=":                                       false,
	} {
		_, value, _ := strings.Cut(pair, "=")
		got := redact.New(redact.Inherited([]string{pair})).ValuesOnly().String("<"+value+">", nil)
		if screened := strings.HasPrefix(got, "<"+redact.Marker); screened != secret {
			t.Errorf("%s became %s", pair, got)
		}
	}
}

func TestKeysOfASecretURLAreScreenedAlone(t *testing.T) {
	screen := redact.New(redact.Inherited([]string{
		"SENTRY_DSN=https://0f1e2d3c4b5a69788796a5b4@o1.example/42",
		"HOOK=https://hooks.example/services/q8Zr4LmX0pq8Zr4LmX0p",
		"DATABASE_URL=postgres://postgres:p%40ssw0rd1@db/orders2024",
	}))
	got := screen.String("0f1e2d3c4b5a69788796a5b4 q8Zr4LmX0pq8Zr4LmX0p p@ssw0rd1 postgres orders2024 services", nil)
	if want := "[REDACTED:sentry_dsn-env] [REDACTED:hook-env] [REDACTED:database_url-env] postgres " +
		"orders2024 services"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOutputIsScreenedForSuggestiveNames(t *testing.T) {
	t.Setenv("MYSQL_PWD", "swordfish")
	t.Setenv("OLDPWD", "/a/folder/that/is/gone")
	t.Setenv("PASSED", "Tr0ub4dor&3")
	t.Setenv("KEPT", "my-project-2")
	got := redact.ForOutput("PASSED").String("swordfish /a/folder/that/is/gone Tr0ub4dor&3 my-project-2", nil)
	if want := "[REDACTED:mysql_pwd-env] /a/folder/that/is/gone [REDACTED:passed-env] my-project-2"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
