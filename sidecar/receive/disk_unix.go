//go:build linux || darwin || freebsd

package receive

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"syscall"
)

// View maps the file, so that a look at the header costs nothing for the pixels.
func (d disk) View(_ context.Context, name string, look func([]byte) error) (err error) {
	file, err := os.Open(d.path(name))
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		return look(nil)
	}
	data, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		return err
	}
	defer syscall.Munmap(data) //nolint:errcheck // it fails only for what is not mapped
	// A disk that cannot be read shows as a fault in memory.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("reading the spool's %s: %v", name, fault)
		}
	}()
	return look(data)
}

func (d disk) Room() (free, total int64) {
	var s syscall.Statfs_t
	if syscall.Statfs(d.data, &s) != nil {
		return 0, 0
	}
	return int64(s.Bavail) * int64(s.Bsize), int64(s.Blocks) * int64(s.Bsize) //nolint:unconvert // the types differ between systems
}
