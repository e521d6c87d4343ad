package service

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/akin/sidecar/config"
)

func oneMachine(t *testing.T) *config.Config {
	cfg := config.Default()
	cfg.Data = filepath.Join(t.TempDir(), "data")
	cfg.Encoder = config.NoEncoder
	if err := cfg.Complete("."); err != nil {
		t.Fatal(err)
	}
	cfg.HTTP.Listen = "127.0.0.1:0"
	cfg.DICOM.Listen = ""
	return cfg
}

func open(t *testing.T, cfg *config.Config) (*Service, error) {
	return Open(t.Context(), cfg, slog.New(slog.DiscardHandler))
}

func status(handler http.Handler, path string) int {
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
	return answer.Code
}

func TestADataFolderServesOneProcessAtATime(t *testing.T) {
	cfg := oneMachine(t)
	if CheckExists(cfg) == nil {
		t.Error("a folder that was never opened is taken for an installation")
	}
	first, err := open(t, cfg)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := open(t, cfg); !errors.Is(err, ErrInUse) {
		t.Errorf("the second got %v", err)
	}
	if err := errors.Join(first.Close(), CheckExists(cfg)); err != nil {
		t.Fatal(err)
	}

	// A start that fails must release the folder too.
	cfg.Model = filepath.Join(t.TempDir(), "missing.akin")
	for range 2 {
		if _, err := open(t, cfg); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("with a missing model: %v", err)
		}
	}
}

func TestAServiceIsReadyAndCanBeFoundOnlyWhileItServes(t *testing.T) {
	cfg := oneMachine(t)
	s, err := open(t, cfg)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if got := status(s.Handler, "/readyz"); got != http.StatusServiceUnavailable {
		t.Errorf("before it serves, /readyz answers %d", got)
	}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	err = s.Serve(ctx, All, func(started Started) {
		defer stop()
		address, err := FindServer(cfg.Data)
		if got := status(s.Handler, "/readyz"); got != http.StatusOK || err != nil || address.URL != started.URL {
			t.Errorf("/readyz answers %d, and the address is %q, %v", got, address.URL, err)
		}
	})
	if err != nil {
		t.Errorf("it stopped with %v", err)
	}
	if _, err := FindServer(cfg.Data); err == nil {
		t.Error("its address is left behind")
	}
}

func TestRoles(t *testing.T) {
	t.Setenv("AKIN_TOKEN", "the administrator's token")
	cluster := &config.Config{Database: config.Database{URL: "postgres://127.0.0.1/akin"}}
	for _, c := range []struct {
		role  Role
		cfg   *config.Config
		valid bool
	}{
		{All, oneMachine(t), true},
		{Worker, oneMachine(t), false},
		{Worker, cluster, true},
		{"boss", cluster, false},
	} {
		if err := c.role.Check(c.cfg); (err == nil) != c.valid {
			t.Errorf("%s: %v", c.role, err)
		}
	}

	worker := Worker.restrict(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	if status(worker, "/metrics") != http.StatusOK || status(worker, "/api/v1/status") != http.StatusNotFound {
		t.Error("a worker must answer for its metrics, and not for the API")
	}
}

func TestAUsedFolderThatHasLostItsDatabaseIsRefused(t *testing.T) {
	cfg := oneMachine(t)
	database := filepath.Join(cfg.Data, "akin.db")
	if err := errors.Join(os.MkdirAll(cfg.Data, 0o700), os.WriteFile(database, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	s, err := open(t, cfg)
	if err != nil {
		t.Fatalf("after a first start that was killed: %v", err)
	}
	if err := errors.Join(s.Close(), os.MkdirAll(filepath.Join(cfg.Data, "images", "00"), 0o700)); err != nil {
		t.Fatal(err)
	}

	expectRefusal := func(state string) {
		_, openErr := open(t, cfg)
		for _, err := range []error{openErr, CheckExists(cfg)} {
			if err == nil || !strings.Contains(err.Error(), "akin.db is "+state) {
				t.Errorf("with a database that is %s: %v", state, err)
			}
		}
	}
	if err := os.Truncate(database, 0); err != nil {
		t.Fatal(err)
	}
	expectRefusal("empty")
	if err := os.Remove(database); err != nil {
		t.Fatal(err)
	}
	expectRefusal("missing")
}
