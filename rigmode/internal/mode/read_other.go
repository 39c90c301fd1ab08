//go:build !unix

package mode

import "os"

func openFolder(path string) (*os.File, error) { return os.Open(path) }

func readSmall(*os.File, string, []byte) (data []byte, ok bool) { return nil, false }
