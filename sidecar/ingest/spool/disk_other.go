//go:build !linux && !darwin && !freebsd

package spool

import "context"

func (d disk) View(ctx context.Context, name string, look func([]byte) error) error {
	data, err := d.Get(ctx, name)
	if err != nil {
		return err
	}
	return look(data)
}

func (disk) Room() (free, total int64) { return 0, 0 }
