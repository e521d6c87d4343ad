package dicomweb

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/suyashkumar/dicom/pkg/tag"
)

// Attributes is a data set in the DICOM JSON model (PS3.18 annex F).
type Attributes map[string]Attribute

// Attribute is a value representation with its values.
type Attribute struct {
	VR    string `json:"vr"`
	Value []json.RawMessage
}

// Key returns the name of an attribute in a query or in [Attributes].
func Key(t tag.Tag) string { return fmt.Sprintf("%04X%04X", t.Group, t.Element) }

// Texts returns the values of a text or number attribute.
func (a Attributes) Texts(t tag.Tag) (texts []string) {
	for _, value := range a[Key(t)].Value {
		texts = append(texts, strings.TrimRight(textOf(value), " \x00"))
	}
	return texts
}

// textOf reads a value that is a string, a number or a person's name. Any other value reads as empty.
func textOf(value json.RawMessage) string {
	var text string
	if err := json.Unmarshal(value, &text); err == nil {
		return text
	}
	var number json.Number
	if err := json.Unmarshal(value, &number); err == nil {
		return number.String()
	}
	var name struct{ Alphabetic string }
	_ = json.Unmarshal(value, &name)
	return name.Alphabetic
}

// Text returns the first of [Attributes.Texts], or "".
func (a Attributes) Text(t tag.Tag) string {
	texts := a.Texts(t)
	if len(texts) == 0 {
		return ""
	}
	return texts[0]
}

// Set adds or replaces an attribute. Its values are strings, numbers, or Attributes as the items of a sequence.
func (a Attributes) Set(t tag.Tag, vr string, values ...any) {
	attribute := Attribute{VR: vr}
	for _, value := range values {
		encoded, _ := json.Marshal(value) // a value that JSON cannot hold becomes null
		attribute.Value = append(attribute.Value, encoded)
	}
	a[Key(t)] = attribute
}

// SetItems adds or replaces a sequence.
func (a Attributes) SetItems(t tag.Tag, items []Attributes) {
	values := make([]any, len(items))
	for i, item := range items {
		values[i] = item
	}
	a.Set(t, "SQ", values...)
}
