//go:build !linux

package workspace

import "errors"

// Only Linux has overlayfs, so here CheckLayers fails and no layer is made.

func isOpaque(string) (bool, error) { return false, errors.ErrUnsupported }

func makeOpaque(string) error { return errors.ErrUnsupported }

func makeWhiteout(string) error { return errors.ErrUnsupported }

func flush(string) error { return errors.ErrUnsupported }
