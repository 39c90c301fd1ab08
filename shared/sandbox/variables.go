package sandbox

import "os"

// ProxyVariables are those that a run with the open network inherits.
var ProxyVariables = []string{
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
	"http_proxy", "https_proxy", "all_proxy", "no_proxy",
}

// CertificateVariables name the files of a private certificate authority,
// without which nothing connects on many company networks.
var CertificateVariables = []string{
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE",
	"CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT",
}

// Inherit returns this process's NAME=value pair for each name that is set.
func Inherit(names ...string) []string {
	var pairs []string
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs
}
