package weights

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"os"
	"time"

	"example.com/akin/features/encoder"
	"example.com/akin/sidecar/store/blob"
)

// download is a remote file whose content is known beforehand.
type download struct {
	url         string
	size        int64
	sha256      string
	idleTimeout time.Duration // how long the server may send nothing
	progress    func(done, total int64)
}

// saveAs downloads the file to path, unless it is already there and intact.
func (d download) saveAs(ctx context.Context, path string) error {
	if d.isIntactAt(path) {
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.url, nil)
	if err != nil {
		// The parser's own message would repeat a password in the address.
		return errors.New("HF_ENDPOINT is not a URL")
	}
	if err := d.fetch(request, path); err != nil {
		return fmt.Errorf("pull %s: %w", request.URL.Redacted(), err)
	}
	return nil
}

func (d download) isIntactAt(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	_, err = io.Copy(io.Discard, d.verify(f, func(int64) {}))
	return err == nil
}

func (d download) fetch(request *http.Request, path string) error {
	ctx, cancel := context.WithCancelCause(request.Context())
	defer cancel(nil)
	watchdog := time.AfterFunc(d.idleTimeout, func() {
		cancel(fmt.Errorf("the server sent nothing for %v", d.idleTimeout))
	})
	defer watchdog.Stop()
	response, err := http.DefaultClient.Do(request.WithContext(ctx))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s", response.Status)
	}
	content := d.verify(response.Body, func(done int64) {
		watchdog.Reset(d.idleTimeout)
		if d.progress != nil {
			d.progress(min(done, d.size), d.size)
		}
	})
	// The file is readable by all, since the service often runs as another user than the one who pulled.
	return blob.WriteFrom(path, content, 0o644)
}

// verifyingReader passes content through, and ends with an error in place of io.EOF if its checksum is wrong.
type verifyingReader struct {
	download
	source io.Reader
	hash   hash.Hash
	done   int64
	onRead func(done int64)
}

// verify wraps source in a [verifyingReader], which calls onRead with the number of bytes so far.
// It reads at most one byte more than the expected size, which is enough to spoil the checksum.
func (d download) verify(source io.Reader, onRead func(done int64)) io.Reader {
	limited := io.LimitReader(source, d.size+1)
	return &verifyingReader{download: d, source: limited, hash: sha256.New(), onRead: onRead}
}

func (r *verifyingReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	r.hash.Write(p[:n])
	r.done += int64(n)
	r.onRead(r.done)
	if errors.Is(err, io.EOF) {
		sum := hex.EncodeToString(r.hash.Sum(nil))
		if sum != r.sha256 {
			const format = "%w: got %d bytes with the SHA-256 %s, want %d with %s"
			err = fmt.Errorf(format, encoder.ErrWrongWeights, r.done, sum, r.size, r.sha256)
		}
	}
	return n, err
}
