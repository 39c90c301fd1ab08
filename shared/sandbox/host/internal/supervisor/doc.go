// Package supervisor is the process that stands between a tool and the command
// that it runs: PID 1 under bubblewrap, and otherwise the reaper of the
// command's descendants. It ends them all when the command exits, when they
// pass a limit, or when its lifeline to the tool closes. Outside bubblewrap
// it then takes another job, which is quicker than starting another.
//
// Any program that links this package can be the supervisor: the package takes
// over while it is initialised. It imports not even os or strings, so that its
// turn comes before the program's other packages have spent time starting.
package supervisor
