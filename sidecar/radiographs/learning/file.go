package learning

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/radiographs"
	"example.com/akin/sidecar/record"
)

// ReadFile reads a model that the operator chose, and so has approved. It is named by its content.
func ReadFile(path string) (*radiographs.Model, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > tagger.MaxModelBytes {
		return nil, fmt.Errorf("model %s: %w", path, tagger.ErrNotModel)
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("model: %w", err)
	}
	model, err := tagger.UnmarshalModel(file)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", path, err)
	}
	// A model file ends in its own checksum.
	checksum := file[len(file)-sha256.Size:]
	return &radiographs.Model{Model: model, Name: fmt.Sprintf("file-%x", checksum[:4]), Approved: true}, nil
}

// CheckEncoder returns an error unless a model can work with the installed encoder, which may be nil.
func CheckEncoder(model *tagger.Model, encoder tagger.Embedder) error {
	return checkEncoderName(model.Info().Encoder, encoder)
}

func checkEncoderName(needed string, encoder tagger.Embedder) error {
	if needed == "" || (encoder != nil && encoder.Name() == needed) {
		return nil
	}
	return record.Conflict(
		"the model was trained with the encoder " + needed + ", which is not installed; run `akin encoder pull`")
}

func blobName(m *record.Model) string { return record.ModelFolder + "/" + m.Name() + ".akin" }

// load reads the file of one of the site's models.
func (l *Learner) load(ctx context.Context, m *record.Model) (_ *radiographs.Model, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("model %d: %w", m.Version, err)
		}
	}()
	file, err := l.blobs.Get(ctx, blobName(m))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errFileMissing
	}
	if err != nil {
		return nil, err
	}
	model, err := tagger.UnmarshalModel(file)
	if err != nil {
		return nil, err
	}
	if err := CheckEncoder(model, l.radiographs.Encoder()); err != nil {
		return nil, err
	}
	return &radiographs.Model{Model: model, Name: m.Name(), Approved: m.Approved}, nil
}
