package bus

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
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

const (
	// restartDelay is the wait before each attempt to restart the server after a failed write.
	restartDelay = time.Second
	// probeSize is how much the disk must take before the server is restarted.
	probeSize = 1 << 20
)

// embeddedServer is a NATS server in this process.
type embeddedServer struct {
	options *server.Options
	log     *slog.Logger
	server  atomic.Pointer[server.Server]
	// writeFailed is signalled when a write has failed. JetStream then refuses all writes until it is restarted.
	writeFailed chan struct{}
	closing     chan struct{}
	watching    sync.WaitGroup
}

func startEmbedded(cfg config.NATS, dir string, log *slog.Logger) (*embeddedServer, error) {
	options := &server.Options{
		ServerName: "akin",
		JetStream:  true,
		StoreDir:   dir,
		SyncAlways: true,
		DontListen: cfg.Listen == "",
		NoSigs:     true,
		// By default the streams' limits must fit in the disk's free space, and Akin could not start on a small disk.
		JetStreamMaxStore: math.MaxInt64,
	}
	if cfg.Listen != "" {
		host, port, _ := net.SplitHostPort(cfg.Listen)
		number, err := strconv.Atoi(port)
		if err != nil {
			return nil, fmt.Errorf("nats.listen: the port %q is not a number", port)
		}
		options.Host = host
		options.Port = number
		options.TLSConfig = cfg.ServerTLS()
		user, password, hasPassword := strings.Cut(string(cfg.Credentials), ":")
		if hasPassword {
			options.Username = user
			options.Password = password
		} else {
			options.Authorization = string(cfg.Credentials)
		}
	}
	e := &embeddedServer{
		options:     options,
		log:         log,
		writeFailed: make(chan struct{}, 1),
		closing:     make(chan struct{}),
	}
	if err := e.start(); err != nil {
		return nil, err
	}
	e.watching.Go(e.restartAfterFailedWrites)
	return e, nil
}

// InProcessConn implements the client's InProcessConnProvider.
func (e *embeddedServer) InProcessConn() (net.Conn, error) {
	s := e.server.Load()
	if s.Running() {
		return s.InProcessConn()
	}
	return nil, errors.New("the embedded server is restarting")
}

func (e *embeddedServer) start() error {
	s, err := server.NewServer(e.options.Clone())
	if err != nil {
		return fmt.Errorf("embedded NATS: %w", err)
	}
	logger := &serverLog{embeddedServer: e}
	s.SetLogger(logger, false, false)
	s.Start()
	for !s.ReadyForConnections(50 * time.Millisecond) {
		fatal := logger.fatal.Load()
		if fatal != nil {
			s.Shutdown()
			return fmt.Errorf("embedded NATS: %s", *fatal)
		}
	}
	e.server.Store(s)
	return nil
}

func (e *embeddedServer) stop() {
	e.server.Load().Shutdown()
	e.server.Load().WaitForShutdown()
}

func (e *embeddedServer) close() {
	close(e.closing)
	e.watching.Wait()
	e.stop()
}

// restartAfterFailedWrites restarts the server after a failed write, as soon as the disk takes writes again.
// It runs until the server is closed.
func (e *embeddedServer) restartAfterFailedWrites() {
	var restartDue <-chan time.Time // It is nil while the server is healthy.
	for {
		select {
		case <-e.closing:
			return
		case <-e.writeFailed:
			if restartDue == nil {
				restartDue = time.After(restartDelay)
			}
		case <-restartDue:
			restartDue = nil
			if err := e.restartIfDiskWritable(); err != nil {
				restartDue = time.After(restartDelay)
			}
		}
	}
}

func (e *embeddedServer) restartIfDiskWritable() error {
	probe := filepath.Join(e.options.StoreDir, "probe")
	writeErr := os.WriteFile(probe, make([]byte, probeSize), 0o600)
	removeErr := os.Remove(probe)
	if err := errors.Join(writeErr, removeErr); err != nil {
		return err
	}
	e.log.Info("restarting the embedded NATS server after a failed write")
	e.stop()
	return e.start()
}

// serverLog is the server's logger. It passes errors on to Akin's log, and keeps a fatal one for start to return.
type serverLog struct {
	*embeddedServer
	fatal atomic.Pointer[string]
}

func (l *serverLog) Fatalf(format string, v ...any) {
	text := fmt.Sprintf(format, v...)
	l.fatal.Store(&text)
}

// Errorf also detects a failed write, which the server reports in no other way.
func (l *serverLog) Errorf(format string, v ...any) {
	text := fmt.Sprintf(format, v...)
	l.log.Error("embedded NATS", "error", text)
	// The first letter is left out so that either case matches.
	if strings.Contains(text, "ritical write error") || strings.Contains(text, syscall.ENOSPC.Error()) {
		select {
		case l.writeFailed <- struct{}{}:
		default:
		}
	}
}

func (l *serverLog) Warnf(format string, v ...any) { l.log.Debug(fmt.Sprintf(format, v...)) }
func (*serverLog) Noticef(string, ...any)          {}
func (*serverLog) Debugf(string, ...any)           {}
func (*serverLog) Tracef(string, ...any)           {}
