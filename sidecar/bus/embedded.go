package bus

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"example.com/akin/sidecar/config"
)

// embedded is a NATS server in this process.
type embedded struct {
	options *server.Options
	log     *slog.Logger
	server  atomic.Pointer[server.Server]
	// jammed has a value once a write has failed. JetStream then refuses all others until it is restarted.
	jammed   chan struct{}
	closing  chan struct{}
	watching sync.WaitGroup
}

func embed(cfg config.NATS, dir string, log *slog.Logger) (*embedded, error) {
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
	e := &embedded{options: options, log: log, jammed: make(chan struct{}, 1), closing: make(chan struct{})}
	if err := e.start(); err != nil {
		return nil, err
	}
	e.watching.Go(e.watch)
	return e, nil
}

// InProcessConn implements the client's InProcessConnProvider.
func (e *embedded) InProcessConn() (net.Conn, error) {
	if s := e.server.Load(); s.Running() {
		return s.InProcessConn()
	}
	return nil, errors.New("the embedded server is restarting")
}

func (e *embedded) start() error {
	s, err := server.NewServer(e.options.Clone())
	if err != nil {
		return fmt.Errorf("embedded NATS: %w", err)
	}
	logger := &serverLog{embedded: e}
	s.SetLogger(logger, false, false)
	s.Start()
	for !s.ReadyForConnections(50 * time.Millisecond) {
		if fatal := logger.fatal.Load(); fatal != nil {
			s.Shutdown()
			return fmt.Errorf("embedded NATS: %s", *fatal)
		}
	}
	e.server.Store(s)
	return nil
}

func (e *embedded) stop() {
	e.server.Load().Shutdown()
	e.server.Load().WaitForShutdown()
}

func (e *embedded) close() {
	close(e.closing)
	e.watching.Wait()
	e.stop()
}

// watch restarts a jammed server as soon as the disk takes writes again.
func (e *embedded) watch() {
	for retry := (<-chan time.Time)(nil); ; {
		select {
		case <-e.closing:
			return
		case <-e.jammed:
			retry = cmp.Or(retry, time.After(time.Second))
			continue
		case <-retry:
		}
		probe := filepath.Join(e.options.StoreDir, "probe")
		err := errors.Join(os.WriteFile(probe, make([]byte, 1<<20), 0o600), os.Remove(probe))
		if err == nil {
			e.log.Info("restarting the embedded NATS server after a failed write")
			e.stop()
			err = e.start()
		}
		if retry = nil; err != nil {
			retry = time.After(time.Second)
		}
	}
}

// serverLog passes on the server's errors, and keeps the one that stops it.
type serverLog struct {
	*embedded
	fatal atomic.Pointer[string]
}

func (l *serverLog) Fatalf(format string, v ...any) { l.fatal.Store(new(fmt.Sprintf(format, v...))) }

// Errorf is also the only way in which the server tells of a failed write.
func (l *serverLog) Errorf(format string, v ...any) {
	text := fmt.Sprintf(format, v...)
	l.log.Error("embedded NATS", "error", text)
	if strings.Contains(text, "ritical write error") || strings.Contains(text, syscall.ENOSPC.Error()) {
		select {
		case l.jammed <- struct{}{}:
		default:
		}
	}
}

func (l *serverLog) Warnf(format string, v ...any) { l.log.Debug(fmt.Sprintf(format, v...)) }
func (*serverLog) Noticef(string, ...any)          {}
func (*serverLog) Debugf(string, ...any)           {}
func (*serverLog) Tracef(string, ...any)           {}
