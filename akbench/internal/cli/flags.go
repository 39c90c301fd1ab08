package cli

import (
	"math"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/rigkit-dev/rigkit/shared/exitcode"
	"github.com/rigkit-dev/rigkit/shared/file/yamlfile"
)

func paramFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "param", Usage: "set a parameter of the agent, as `NAME=VALUE`; repeatable"}
}

func modelFlag() cli.Flag {
	return &cli.StringFlag{Name: "model", Usage: "short for --param model=`MODEL`"}
}

// parameters reads paramFlag, whose values are YAML, and modelFlag.
func parameters(c *cli.Context) (map[string]any, error) {
	values, err := settings(c, "param")
	if c.IsSet("model") {
		values["model"] = c.String("model")
	}
	return values, err
}

// settings is pairs for values that are YAML.
func settings(c *cli.Context, flag string) (map[string]any, error) {
	texts, err := pairs(c, flag)
	values := map[string]any{}
	for name, text := range texts {
		values[name] = yamlfile.Setting("--"+flag, text).Value()
	}
	return values, err
}

// pairs reads a repeated flag of the form NAME=VALUE.
func pairs(c *cli.Context, flag string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range c.StringSlice(flag) {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, exitcode.Usage("--%s needs a name and a value", flag).WithHint("write --%s NAME=VALUE", flag)
		}
		values[name] = value
	}
	return values, nil
}

// timeLimit reads a flag that gives seconds. It is 0 if the flag is absent and has no default.
func timeLimit(c *cli.Context, flag string) (time.Duration, error) {
	seconds := c.Float64(flag)
	if c.IsSet(flag) && !(seconds > 0 && seconds < math.MaxInt32) {
		return 0, exitcode.Usage("--%s %v is no time limit", flag, seconds).WithHint("give a number of seconds above 0")
	}
	return time.Duration(seconds * float64(time.Second)), nil
}

// contradiction refuses two things that were asked for together.
func contradiction(one, other string) error {
	return exitcode.Usage("%s and %s contradict each other", one, other).WithHint("give one of them")
}

// refuseFlags rejects flags that would have no effect in this use of a command.
func refuseFlags(c *cli.Context, use string, names ...string) error {
	for _, name := range names {
		if c.IsSet(name) {
			return exitcode.Usage("--%s does not go with %s", name, use).WithHint("leave it out")
		}
	}
	return nil
}

func checkRange(c *cli.Context, flag string, most int) error {
	if n := c.Int(flag); c.IsSet(flag) && (n < 1 || n > most) {
		return exitcode.Usage("--%s is %d", flag, n).WithHint("give a number from 1 to %d", most)
	}
	return nil
}

func noSandboxFlag() cli.Flag {
	return &cli.BoolFlag{
		Name: "no-sandbox", Usage: "run without confinement: the code can read the hidden tests and your files",
	}
}
