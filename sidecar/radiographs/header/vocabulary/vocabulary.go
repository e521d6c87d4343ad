// Package vocabulary understands the words in which radiology departments name body parts, views and sides.
//
// The words are in plain tables, one for each language, in the folder languages. A site can add a table of its own.
// [Vocabulary.Read] takes what it can from the text of a DICOM attribute. [Vocabulary.Code] and [Vocabulary.Patterns]
// read what a person has typed, and refuse what they do not understand.
//
// A compound such as "Kniegelenk" counts if all of its pieces are known. An attribute of 16 or 64 characters may have
// been cut short, so its last word may be incomplete. A site's phrase replaces a built-in one of the same spelling.
package vocabulary

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"os"
	"sync"
)

//go:embed languages/*.txt
var builtinTables embed.FS

const english = "english"

// languages names the built-in tables. English comes first, because the others give their meanings in its words.
var languages = []string{
	english, "german", "french", "spanish", "portuguese", "italian", "dutch", "polish", "russian",
	"chinese", "japanese",
}

// Vocabulary is a set of phrases with their meanings. It never changes once made, so goroutines may share one.
type Vocabulary struct {
	phrases     *node
	fingerprint string
}

var builtin = sync.OnceValue(newBuiltin)

// Builtin returns the vocabulary of the built-in tables.
func Builtin() *Vocabulary { return builtin() }

func newBuiltin() *Vocabulary {
	v := &Vocabulary{phrases: new(node)}
	for _, language := range languages {
		table, err := builtinTables.ReadFile("languages/" + language + ".txt")
		if err == nil {
			err = v.addTable(language, table)
		}
		if err != nil {
			panic(fmt.Sprintf("the built-in vocabulary for %s: %v", language, err))
		}
	}
	return v
}

// Load returns the built-in vocabulary with a site's own table added, whose phrases replace the built-in ones of the
// same spelling. An empty path adds nothing.
func Load(path string) (*Vocabulary, error) {
	if path == "" {
		return Builtin(), nil
	}
	table, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	v := newBuiltin()
	if err := v.addTable(siteLanguage, table); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return v, nil
}

// Fingerprint returns a text that changes whenever a table does, and with it the labels that headers give.
func (v *Vocabulary) Fingerprint() string { return v.fingerprint }

func (v *Vocabulary) addToFingerprint(table []byte) {
	sum := sha256.Sum256(append([]byte(v.fingerprint), table...))
	v.fingerprint = fmt.Sprintf("%x", sum[:8])
}
