package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"example.com/akin/internal/simd"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/ingest/spool"
	"example.com/akin/sidecar/radiographs/header/vocabulary"
	"example.com/akin/sidecar/radiographs/learning"
	"example.com/akin/sidecar/service"
	"example.com/akin/sidecar/store"
)

// These checks are of the machine that Akin runs on: its disk, its files and its ports.

const (
	megabyte = 1 << 20
	// leastFreeBytes is the free space below which the check of the data folder fails.
	leastFreeBytes = 1024 * megabyte
)

func startCheck(cfg *config.Config) check {
	return check{
		name: "start",
		try: func(context.Context) (string, error) {
			return "this user and environment suit `akin serve`", service.CheckStart(cfg, service.All)
		},
		remedy: "mend that, or run `akin doctor` with the user and the environment that `akin serve` has",
	}
}

func dataFolderCheck(data string) check {
	return check{
		name:   "data folder",
		try:    func(context.Context) (string, error) { return tryDataFolder(data) },
		remedy: "let this user write there, free some space, or set `data`",
	}
}

// tryDataFolder checks that this user can write in the data folder, and that its disk has space.
// If the folder does not exist yet, it checks the place where it will be made.
func tryDataFolder(data string) (string, error) {
	folder := nearestExistingFolder(data)
	probe, err := os.CreateTemp(folder, ".doctor-")
	if err != nil {
		return "", err
	}
	closeErr := probe.Close()
	removeErr := os.Remove(probe.Name())

	free, total := spool.Disk(folder).Room()
	detail := fmt.Sprintf("%s, with %d MB free", data, free/megabyte)
	var spaceErr error
	spaceIsKnown := total > 0
	if spaceIsKnown && free < leastFreeBytes {
		spaceErr = errors.New(detail)
	}
	return detail, errors.Join(spaceErr, closeErr, removeErr)
}

// nearestExistingFolder returns a folder itself if it exists, or else the nearest one above it that does.
func nearestExistingFolder(folder string) string {
	for {
		_, err := os.Stat(folder)
		parent := filepath.Dir(folder)
		if !errors.Is(err, os.ErrNotExist) || parent == folder {
			return folder
		}
		folder = parent
	}
}

func databaseFileCheck(data string) check {
	return check{
		name:   "database",
		try:    func(ctx context.Context) (string, error) { return tryDatabaseFile(ctx, data) },
		remedy: "if this user can read it, stop Akin, move the data folder aside, and run `akin restore` with the last backup",
		slow:   true,
	}
}

// tryDatabaseFile reads the whole SQLite file, and checks its structure.
func tryDatabaseFile(ctx context.Context, data string) (string, error) {
	if err := service.CheckDatabaseNotLost(data); err != nil {
		return "", err
	}
	if !service.Exists(data) {
		return "none yet; the first start makes it", nil
	}
	path := filepath.Join(data, store.FileName)
	if err := store.VerifyFile(ctx, path); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return path + " is sound", nil
}

func hierarchyCheck(path string) check {
	return check{
		name: "hierarchy",
		try: func(context.Context) (string, error) {
			_, err := service.ReadHierarchy(path)
			return cmp.Or(path, "built in"), err
		},
		remedy: "mend or remove `hierarchy`",
	}
}

func vocabularyCheck(path string) check {
	return check{
		name: "vocabulary",
		try: func(context.Context) (string, error) {
			_, err := vocabulary.Load(path)
			return cmp.Or(path, "built in"), err
		},
		remedy: "mend or remove `vocabulary`",
	}
}

func modelCheck(cfg *config.Config) check {
	return check{
		name:   "model",
		try:    func(context.Context) (string, error) { return tryModel(cfg) },
		remedy: "run `akin encoder pull` or `akin train` again, or mend `model` and `encoder`",
	}
}

// tryModel loads the encoder, and the model file if the configuration names one. It checks that the two go together.
func tryModel(cfg *config.Config) (string, error) {
	encoder, err := service.OpenEncoder(cfg.Encoder)
	if err != nil {
		return "", err
	}
	aboutEncoder := "without the encoder"
	if encoder != nil {
		aboutEncoder = "with the encoder " + encoder.Name()
		// "Go" means that Akin has no vector instructions for this processor.
		if simd.InstructionSet() == "Go" {
			aboutEncoder += ", which takes seconds an image on this processor"
		}
	}
	if cfg.Model == "" {
		return "trained on site, " + aboutEncoder, nil
	}
	model, err := learning.ReadFile(cfg.Model)
	if err != nil {
		return "", err
	}
	return model.Name + ", " + aboutEncoder, learning.CheckEncoder(model.Model, encoder)
}

func portCheck(port config.Port, cfg *config.Config) check {
	return check{
		name:   port.Table + " port",
		try:    func(context.Context) (string, error) { return tryPort(port.Address, cfg) },
		remedy: "stop the program that has the port, or change " + port.Table + ".listen",
	}
}

// tryPort listens on an address for a moment. It may be in use only if the data folder's own server is running.
func tryPort(address string, cfg *config.Config) (string, error) {
	listener, listenErr := net.Listen("tcp", address)
	if listenErr == nil {
		return address + " is free", listener.Close()
	}
	if !service.ServerRunning(cfg) {
		return "", listenErr
	}
	return address + " is in use, and this folder's server is running", nil
}
