//go:build !linux

package backup

import "io"

func writeUnnamed(string, func(io.Writer) error) error { return errNoUnnamedFiles }
