package checkout

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// trustedVariable lists the variables that a setup gets whole, logins included.
const trustedVariable = "AKBENCH_SETUP_ENV"

// TrustedVariables names the variables that the user passes on to each setup.
func TrustedVariables() []string {
	return strings.Fields(strings.ReplaceAll(os.Getenv(trustedVariable), ",", " "))
}

// registryVariables point package managers at a mirror.
var registryVariables = []string{
	"GOPROXY", "GOSUMDB", "GONOSUMDB", "GOPRIVATE",
	"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX",
	"NPM_CONFIG_REGISTRY", "npm_config_registry", "YARN_REGISTRY",
}

// login matches the user and password of a URL. A proxy's may have no scheme.
var login = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|://)[^/\s]*@`) })

// mirrorSettings returns the user's NAME=value pairs that a setup gets, and the names of those that
// lost a login. A setup runs the repository's own scripts with the open network, so they could send it anywhere.
func mirrorSettings() (env, stripped []string) {
	trusted := TrustedVariables()
	for _, pair := range sandbox.Inherit(slices.Concat(registryVariables, sandbox.ProxyVariables)...) {
		name, value, _ := strings.Cut(pair, "=")
		bare := login().ReplaceAllString(value, "$1")
		if env = append(env, name+"="+bare); bare != value && !slices.Contains(trusted, name) {
			stripped = append(stripped, name)
		}
	}
	return append(env, sandbox.Inherit(trusted...)...), stripped
}
