package doctor

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/archive"
	"example.com/akin/sidecar/bus"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/store"
)

// These checks are of the other systems that the configuration names.

func databaseCheck(url string) check {
	return check{
		name: "database",
		try:  func(ctx context.Context) (string, error) { return store.CheckPostgres(ctx, url) },
		remedy: "check database.url, " +
			"and have a superuser run CREATE EXTENSION vector (pgvector 0.8 or later) in that database",
	}
}

func natsCheck(settings config.NATS) check {
	return check{
		name: "NATS",
		try: func(ctx context.Context) (string, error) {
			connection, err := bus.Open(settings, "", slog.New(slog.DiscardHandler))
			if err != nil {
				return "", err
			}
			defer connection.Close()
			return "connected, with JetStream", connection.Ping(ctx)
		},
		remedy: "check nats.url and nats.credentials, and that the server runs with JetStream (-js)",
	}
}

func oidcCheck(settings *config.OIDC) check {
	return check{
		name:   "OIDC provider",
		try:    func(ctx context.Context) (string, error) { return settings.Issuer, access.CheckProvider(ctx, settings) },
		remedy: "check http.oidc.issuer",
	}
}

func archiveCheck(name string, cfg *config.Archive) check {
	return check{
		name:        "archive " + name,
		try:         func(ctx context.Context) (string, error) { return tryArchive(ctx, cfg) },
		archiveKind: cfg.Kind,
		// The listing of a large archive takes longer than the usual timeout, so askArchive sets its own.
		slow: true,
	}
}

// tryArchive opens an archive with a database that is thrown away afterwards.
// A poll stores its place in the change feed, and must not move that of the server.
func tryArchive(ctx context.Context, cfg *config.Archive) (string, error) {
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
	return askArchive(ctx, archive.Open(cfg, db.Notes("doctor")), cfg)
}
