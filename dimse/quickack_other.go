//go:build !linux

package dimse

import "net"

// quickAck returns a function that does nothing, since only Linux has TCP_QUICKACK.
func quickAck(net.Conn) func() { return func() {} }
