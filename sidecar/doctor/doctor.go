// Package doctor tries a configuration and each connection that it names, and says how to mend what fails.
// It changes nothing, and works whether or not a server is running.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/akin/dicomio"
	"example.com/akin/internal/simd"
	"example.com/akin/plugin/event"
	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/learning"
	"example.com/akin/sidecar/receive"
	"example.com/akin/sidecar/service"
	"example.com/akin/sidecar/store"
)

// Finding is the result of one check.
type Finding struct {
	Check  string `json:"check"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

const timeout = 10 * time.Second

type examination struct {
	cfg      *config.Config
	findings []Finding
}

// try runs a check, which returns what it found or why it failed.
func (e *examination) try(ctx context.Context, name, remedy string, check func(context.Context) (string, error)) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	detail, err := check(ctx)
	if err != nil {
		e.findings = append(e.findings, Finding{name, false, strings.Join(strings.Fields(err.Error()), " "), cmp.Or(remedyFor(err), remedy)})
	} else {
		e.findings = append(e.findings, Finding{Check: name, OK: true, Detail: detail})
	}
}

// Examine runs all the checks.
func Examine(ctx context.Context, cfg *config.Config) []Finding {
	e := &examination{cfg: cfg}
	e.try(ctx, "data folder", "let this user write there, free some space, or set `data`", e.dataFolder)
	e.try(ctx, "hierarchy", "mend or remove `hierarchy`", func(context.Context) (string, error) {
		_, err := service.ReadHierarchy(cfg.Hierarchy)
		return cmp.Or(cfg.Hierarchy, "built in"), err
	})
	e.try(ctx, "model", "run `akin encoder pull` or `akin train` again, or mend `model` and `encoder`", e.model)
	for _, port := range []struct{ name, address string }{{"http", cfg.HTTP.Listen}, {"dicom", cfg.DICOM.Listen}, {"nats", cfg.NATS.Listen}} {
		if port.address != "" {
			e.try(ctx, port.name+" port", "stop the program that has the port, or change "+port.name+".listen",
				func(context.Context) (string, error) { return e.port(port.address) })
		}
	}
	if cfg.Clustered() {
		e.try(ctx, "database", "check database.url, and have a superuser run CREATE EXTENSION vector (pgvector 0.8 or later) in that database",
			func(ctx context.Context) (string, error) { return store.CheckPostgres(ctx, string(cfg.Database.URL)) })
	}
	if cfg.NATS.URL != "" {
		e.try(ctx, "NATS", "check nats.url and nats.credentials, and that the server runs with JetStream (-js)", e.nats)
	}
	if cfg.HTTP.OIDC != nil {
		e.try(ctx, "OIDC provider", "check http.oidc.issuer", func(ctx context.Context) (string, error) {
			return cfg.HTTP.OIDC.Issuer, access.CheckProvider(ctx, cfg.HTTP.OIDC)
		})
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Archives)) {
		if a := cfg.Archives[name]; !a.BuiltIn {
			e.try(ctx, "archive "+name, archiveRemedies[a.Kind], func(ctx context.Context) (string, error) { return checkArchive(ctx, a) })
		}
	}
	return e.findings
}

func (e *examination) dataFolder(context.Context) (string, error) {
	dir := e.cfg.Data
	for _, err := os.Stat(dir); errors.Is(err, os.ErrNotExist) && dir != filepath.Dir(dir); _, err = os.Stat(dir) {
		dir = filepath.Dir(dir) // it will be made there
	}
	probe, err := os.CreateTemp(dir, ".doctor-")
	if err != nil {
		return "", err
	}
	free, total := receive.Disk(dir).Room()
	detail := fmt.Sprintf("%s, with %d MB free", e.cfg.Data, free>>20)
	if total > 0 && free < 1<<30 {
		err = errors.New(detail)
	}
	return detail, errors.Join(err, probe.Close(), os.Remove(probe.Name()))
}

func (e *examination) model(context.Context) (string, error) {
	encoder, err := service.OpenEncoder(e.cfg.Encoder)
	if err != nil {
		return "", err
	}
	with := ", without the encoder"
	if encoder != nil {
		if with = ", with the encoder " + encoder.Name(); simd.InstructionSet() == "Go" {
			with += ", which takes seconds an image on this processor"
		}
	}
	if e.cfg.Model == "" {
		return "trained on site" + with, nil
	}
	model, err := learning.ReadFile(e.cfg.Model)
	if err != nil {
		return "", err
	}
	return model.Name + with, learning.CheckEncoder(model.Model, encoder)
}

func (e *examination) port(address string) (string, error) {
	listener, err := net.Listen("tcp", address)
	if err == nil {
		return address + " is free", listener.Close()
	}
	if _, unknown := service.FindServer(e.cfg.Data); unknown == nil {
		return address + " is in use, and this folder's server is running", nil
	}
	return "", err
}

func (e *examination) nats(ctx context.Context) (string, error) {
	b, err := bus.Open(e.cfg.NATS, "", slog.New(slog.DiscardHandler))
	if err != nil {
		return "", err
	}
	defer b.Close()
	return "connected, with JetStream", b.Ping(ctx)
}

// checkArchive also makes first contact with the feed, in a database that is thrown away.
func checkArchive(ctx context.Context, cfg *config.Archive) (string, error) {
	scratch, err := os.MkdirTemp("", "akin-doctor-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	db, err := store.Open(ctx, filepath.Join(scratch, store.FileName))
	if err != nil {
		return "", err
	}
	defer db.Close()
	a := archive.Open(cfg, db.Notes("doctor"))
	if err := a.Ping(ctx); err != nil {
		return "", err
	}
	// A DIMSE archive echoes to anyone, but answers only the queries of those it knows.
	if _, err := a.Holds(ctx, event.Instance{StudyInstanceUID: dicomio.NewUID(), SeriesInstanceUID: dicomio.NewUID(), SOPInstanceUID: dicomio.NewUID()}); err != nil {
		return "", err
	}
	detail := "answers"
	if feed, ok := a.(archive.Feed); !ok {
		detail += "; it must publish events or push, as Akin does not poll it"
	} else if cfg.Kind == config.Orthanc {
		_, err = feed.Poll(ctx, func(archive.Changes) error { return nil })
	}
	if !cfg.WriteReports {
		detail += "; it gets no reports, as write_reports is off"
	}
	return detail, err
}
