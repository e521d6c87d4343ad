package bus

import (
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"example.com/akin/sidecar/config"
)

func embed(cfg config.NATS, dir string, log *slog.Logger) (*server.Server, error) {
	options := &server.Options{
		ServerName: "akin", JetStream: true, StoreDir: dir, SyncAlways: true,
		DontListen: cfg.Listen == "", NoSigs: true,
	}
	if cfg.Listen != "" {
		host, port, _ := net.SplitHostPort(cfg.Listen)
		number, err := strconv.Atoi(port)
		if err != nil {
			return nil, fmt.Errorf("nats.listen: the port %q is not a number", port)
		}
		options.Host, options.Port, options.TLSConfig = host, number, cfg.ServerTLS()
		if user, password, ok := strings.Cut(string(cfg.Credentials), ":"); ok {
			options.Username, options.Password = user, password
		} else {
			options.Authorization = string(cfg.Credentials)
		}
	}
	s, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("embedded NATS: %w", err)
	}
	logger := &serverLog{log: log}
	s.SetLogger(logger, false, false)
	s.Start()
	for !s.ReadyForConnections(50 * time.Millisecond) {
		if fatal := logger.fatal.Load(); fatal != nil {
			s.Shutdown()
			return nil, fmt.Errorf("embedded NATS: %s", *fatal)
		}
	}
	return s, nil
}

// serverLog passes on the server's errors, and keeps the one that stops it.
type serverLog struct {
	log   *slog.Logger
	fatal atomic.Pointer[string]
}

func (l *serverLog) Fatalf(format string, v ...any) { l.fatal.Store(new(fmt.Sprintf(format, v...))) }
func (l *serverLog) Errorf(format string, v ...any) {
	l.log.Error("embedded NATS", "error", fmt.Sprintf(format, v...))
}
func (l *serverLog) Warnf(format string, v ...any) { l.log.Debug(fmt.Sprintf(format, v...)) }
func (*serverLog) Noticef(string, ...any)          {}
func (*serverLog) Debugf(string, ...any)           {}
func (*serverLog) Tracef(string, ...any)           {}
