//go:build !linux && !darwin && !freebsd

package receive

func (disk) Room() (free, total int64) { return 0, 0 }
