package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"example.com/akin/sidecar/blob"
)

// ErrUnknownToken reports a token that opens nothing.
var ErrUnknownToken = errors.New("the token is not known")

// Gate checks bearer tokens.
type Gate struct {
	// Local is the token of the command line on this machine. It lasts as long as the process.
	Local string
	fixed map[[sha256.Size]byte]Caller // by hash, so that the time of a look-up tells nothing
}

// NewGate returns a gate that knows only the local token.
func NewGate() *Gate {
	g := &Gate{Local: rand.Text(), fixed: map[[sha256.Size]byte]Caller{}}
	g.fixed[sha256.Sum256([]byte(g.Local))] = Caller{Name: "command line", Rights: everything}
	return g
}

// AdmitAdministrator accepts the token in AKIN_TOKEN, or else the one in a file,
// which it makes at the first start. It returns the token, and where it is kept.
// Call it before the gate is in use.
func (g *Gate) AdmitAdministrator(path string) (token, where string, err error) {
	token, where = strings.TrimSpace(os.Getenv("AKIN_TOKEN")), "AKIN_TOKEN"
	if token == "" {
		stored, err := os.ReadFile(path)
		if token, where = strings.TrimSpace(string(stored)), path; token == "" && (err == nil || errors.Is(err, fs.ErrNotExist)) {
			token = rand.Text()
			err = blob.WriteFile(path, []byte(token+"\n"), 0o600)
		}
		if err != nil {
			return "", "", fmt.Errorf("the administrator's token: %w", err)
		}
	}
	g.fixed[sha256.Sum256([]byte(token))] = Caller{Name: "administrator", Rights: everything}
	return token, where, nil
}

// Identify returns whose token it is, or [ErrUnknownToken].
func (g *Gate) Identify(_ context.Context, token string) (Caller, error) {
	if caller, ok := g.fixed[sha256.Sum256([]byte(token))]; ok {
		return caller, nil
	}
	return Caller{}, ErrUnknownToken
}
