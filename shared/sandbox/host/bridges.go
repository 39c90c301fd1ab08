package host

import (
	"context"
	"fmt"
	"net"
	"sync"

	"github.com/rigkit-dev/rigkit/shared/sandbox"
)

// openOnHost serves the bridges on this machine's loopback until ctx ends.
func openOnHost(ctx context.Context, bridges []sandbox.Bridge, serving *sync.WaitGroup) error {
	for _, b := range bridges {
		address := fmt.Sprint("127.0.0.1:", b.Port)
		if b.Address == address {
			continue // The server is already where the run expects it.
		}
		ln, err := net.Listen("tcp", address)
		if err != nil {
			return fmt.Errorf("opening a bridge: %w", err)
		}
		serving.Go(func() { b.Serve(ctx, ln) })
	}
	return nil
}
