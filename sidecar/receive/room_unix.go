//go:build linux || darwin || freebsd

package receive

import "syscall"

func (d disk) Room() (free, total int64) {
	var s syscall.Statfs_t
	if syscall.Statfs(d.data, &s) != nil {
		return 0, 0
	}
	return int64(s.Bavail) * int64(s.Bsize), int64(s.Blocks) * int64(s.Bsize) //nolint:unconvert // the types differ between systems
}
