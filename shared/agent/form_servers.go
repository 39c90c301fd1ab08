package agent

// Transport is how an MCP server is reached.
type Transport string

// The transports.
const (
	Stdio     Transport = "stdio"
	HTTP      Transport = "http"
	SSE       Transport = "sse"
	WebSocket Transport = "ws"
)

// Place is a part of an MCP server's definition.
type Place string

// The places where a variable may stand.
const (
	InCommand Place = "command"
	InArgs    Place = "args"
	InEnv     Place = "env"
	InURL     Place = "url"
	InHeaders Place = "headers"
)

var everywhere = []Place{InCommand, InArgs, InEnv, InURL, InHeaders}

// Dialect is how one agent's file spells MCP servers.
type Dialect struct {
	// Files are the names that the file may have. The first is used if none exists.
	Files []string
	// Top is the key that holds the servers.
	Top string

	LocalType    string // the "type" of a local server, if it has one
	RemoteType   string // the "type" of every remote server, if there is only one
	TransportKey string // the key that tells http from sse, if there is one
	Transports   []Transport
	EnvKey       string // "env" if empty
	HeadersKey   string // "headers" if empty
	OneCommand   bool   // the command and its arguments form one array
	Cwd          bool
	// NameMarks holds all that a server's name may have besides ASCII letters and digits. Empty allows anything.
	NameMarks string

	// Variable opens a reference, which a name and "}" complete.
	Variable string
	Expands  []Place
	Defaults bool     // ${NAME:-default} works
	Bare     bool     // $NAME is a reference too
	Builtins []string // starts of the agent's own references, such as "input:"
	Forwards bool     // variables are passed on by name, in keys of their own
}

// MCPJSON is the dialect of .mcp.json, which Claude Code and the Copilot CLI read as it is.
var MCPJSON = &Dialect{
	Files: []string{".mcp.json"}, Top: "mcpServers",
	TransportKey: "type", Transports: []Transport{SSE, WebSocket}, Cwd: true,
	Variable: "${", Expands: everywhere, Defaults: true,
}
