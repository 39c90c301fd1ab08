// The hook ends long before its share of processors could change, so it starts no goroutine to watch that.
//go:debug updatemaxprocs=0

// Command rigmode attaches work modes to the prompts of coding agents.
package main

import (
	"os"

	"github.com/rigkit-dev/rigkit/rigmode/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
