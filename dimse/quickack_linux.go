package dimse

import (
	"crypto/tls"
	"net"
	"syscall"
)

// quickAck returns a function that stops the kernel from delaying its next
// acknowledgements. Many peers write a PDU in pieces with Nagle's algorithm on,
// and would otherwise stall for 40 ms in every message.
func quickAck(conn net.Conn) func() {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return func() {}
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return func() {}
	}
	set := func(fd uintptr) {
		_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
	}
	return func() { _ = raw.Control(set) }
}
