package service

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"example.com/akin/features/cervigram/propose"
	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/sidecar/config"
	"example.com/akin/sidecar/radiographs/weights"
)

// ReadHierarchy reads the official IRMA code file. For the path "" it returns the terms that are built in.
func ReadHierarchy(path string) (*irma.Hierarchy, error) {
	if path == "" {
		return irma.Builtin(), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("hierarchy: %w", err)
	}
	defer file.Close()
	hierarchy, err := irma.ReadHierarchy(file)
	if err != nil {
		return nil, fmt.Errorf("hierarchy %s: %w", path, err)
	}
	return hierarchy, nil
}

// OpenEncoder loads the pretrained encoder from a folder. For "" it takes the one that `akin encoder pull` installed,
// if there is one. For [config.NoEncoder] it returns nil.
func OpenEncoder(dir string) (tagger.Embedder, error) {
	if dir == config.NoEncoder {
		return nil, nil
	}
	encoder, err := weights.Open(cmp.Or(dir, weights.DefaultDir()))
	if dir == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return encoder, nil
}

// ForProposals returns what [OpenEncoder] gave as the encoder of cervigram proposals. It is nil if that was nil.
func ForProposals(opened tagger.Embedder) propose.Encoder {
	encoder, _ := opened.(propose.Encoder)
	return encoder
}
