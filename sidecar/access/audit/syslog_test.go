package audit

import (
	"crypto/tls"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/record"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openWithSyslog returns a log whose syslog receiver hands each connection to serve.
func openWithSyslog(t *testing.T, serve func(net.Conn)) *Log {
	identity := testrig.NewIdentity(t)
	listener, err := tls.Listen("tcp", "127.0.0.1:0", identity.TLS)
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			serve(conn)
			conn.Close()
		}
	}()

	cfg := config.Default()
	cfg.Syslog = &config.Syslog{
		Address: listener.Addr().String(),
		TLS:     config.TLS{CA: identity.Certificate, Certificate: identity.Certificate, Key: identity.Key},
	}
	check(t, cfg.Complete(t.TempDir()))
	l, _ := open(t)
	l.syslog = cfg.Syslog
	return l
}

func TestAChangeThatWasSentBeforeItsEndIsSentAgain(t *testing.T) {
	var received testrig.Output
	l := openWithSyslog(t, func(conn net.Conn) { _, _ = io.Copy(&received, conn) })
	send := func() {
		_, err := l.sendBatch(t.Context())
		check(t, err)
	}
	change := entry(1, 0)
	change.Status = 0
	check(t, l.Write(change))
	send()
	send()
	change.Status = 200
	check(t, l.Write(change))
	send()
	send()
	got := received.String()
	if strings.Count(got, "entry 1, begun") != 1 || strings.Count(got, "entry 1, status 200") != 1 {
		t.Errorf("got %s", got)
	}
}

func TestWhatTheReceiverHasNotReadIsNeitherSentNorPruned(t *testing.T) {
	l := openWithSyslog(t, func(conn net.Conn) { _, _ = conn.Read(make([]byte, 1)) })
	for n := range 100 {
		l.Add(entry(n, 1))
	}
	check(t, l.Flush())
	if _, err := l.sendBatch(t.Context()); err == nil {
		t.Error("the entries count as sent")
	}
	check(t, l.prune(t.Context(), time.Now().Add(time.Hour)))
	kept, err := l.Read(t.Context(), record.AuditSelection{}, 1000)
	if len(kept) != 100 || err != nil {
		t.Errorf("%d entries are left: %v", len(kept), err)
	}
}
