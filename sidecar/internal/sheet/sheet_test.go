package sheet

import (
	"io"
	"strings"
	"testing"
)

// emptyLines is a text without an end.
type emptyLines struct{}

func (emptyLines) Read(p []byte) (int, error) {
	for n := range p {
		p[n] = '\n'
	}
	return len(p), nil
}

func TestATableThatIsTooLargeIsRefusedAndNotCutOff(t *testing.T) {
	file := io.MultiReader(strings.NewReader("file,note\na,b\n"), emptyLines{})
	_, err := Read(file, []Column{{"file"}}, []Column{{"note"}})
	if err == nil || !strings.Contains(err.Error(), "larger than 256 MiB") {
		t.Errorf("got %v", err)
	}
}
