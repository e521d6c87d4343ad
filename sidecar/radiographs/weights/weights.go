// Package weights fetches the pretrained encoder's weights, and finds them again.
// Only Pull uses the network.
package weights

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/akin/features/encoder"
)

var errNoDir = errors.New("no folder for the encoder's weights: set AKIN_ENCODER")

// DefaultDir returns the folder that AKIN_ENCODER names, or else akin/encoder in the user's
// cache folder. It is empty for a user who has neither.
func DefaultDir() string {
	dir := os.Getenv("AKIN_ENCODER")
	if dir != "" {
		return dir
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "akin", "encoder")
}

// Open loads the encoder from dir. The error matches fs.ErrNotExist if the weights are absent,
// and encoder.ErrWrongWeights if they are damaged.
func Open(dir string) (*encoder.Encoder, error) {
	if dir == "" {
		return nil, fmt.Errorf("%w (%w)", errNoDir, fs.ErrNotExist)
	}
	e, err := encoder.Load(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, encoder.ErrWrongWeights) {
		err = fmt.Errorf(`%w; "akin encoder pull" fetches the weights`, err)
	}
	return e, err
}

// Pull downloads the weights into dir, which it creates, unless they are there and intact.
// They come from huggingface.co or the mirror that HF_ENDPOINT names, through the proxy that
// HTTPS_PROXY names. The file appears whole and with the right checksum, or not at all.
//
// progress, if not nil, is told how many bytes have arrived; it is not called when there is
// nothing to fetch.
func Pull(ctx context.Context, dir string, progress func(done, total int64)) error {
	if dir == "" {
		return errNoDir
	}
	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	weights := download{
		url:    endpoint + "/" + encoder.Repository + "/resolve/main/" + encoder.WeightsFile,
		size:   encoder.WeightsSize,
		sha256: encoder.WeightsSHA256,
		// A proxy that scans for viruses may send nothing until it has the whole file.
		idleTimeout: 5 * time.Minute,
		progress:    progress,
	}
	return weights.saveAs(ctx, filepath.Join(dir, encoder.WeightsFile))
}
