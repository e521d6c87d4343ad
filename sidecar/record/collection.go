package record

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A collection is a named set of cases that all users share. It has no record of its own: saving a case to it is work
// on that case's picture, and it exists as long as it has a case. So people who save different cases never conflict.

// maxCollectionName is in characters.
const maxCollectionName = 80

// collectionPrefix starts the topic of work on a collection. It is a stored format.
const collectionPrefix = "collection "

// CollectionTopic returns the topic under which a picture is saved to a collection, or is taken out of it.
func CollectionTopic(name string) string { return collectionPrefix + name }

// CollectionOf is the inverse of [CollectionTopic].
func CollectionOf(topic string) (name string, isCollection bool) {
	return strings.CutPrefix(topic, collectionPrefix)
}

// CollectionName checks the name of a collection, and returns it without needless spaces.
func CollectionName(typed string) (string, error) {
	name := strings.Join(strings.Fields(norm.NFC.String(typed)), " ")
	switch {
	case name == "":
		return "", errors.New("the name is empty")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "", errors.New("the name must be UTF-8 text without control characters")
	case utf8.RuneCountInString(name) > maxCollectionName:
		return "", fmt.Errorf("the name is longer than %d characters", maxCollectionName)
	}
	return name, nil
}

// Collected says who last saved an image to a collection, and with what note. It is stored as JSON.
type Collected struct {
	Note string    `json:"note,omitempty"`
	By   string    `json:"by"`
	At   time.Time `json:"at"`
}

// Collections returns the collections that a picture is in, by name, or nil.
func (h History) Collections() (collections map[string]Collected) {
	for _, topic := range h.Topics() {
		name, isCollection := CollectionOf(topic)
		saved := h.InForce(topic)
		if !isCollection || saved == nil {
			continue
		}
		if collections == nil {
			collections = map[string]Collected{}
		}
		collections[name] = Collected{Note: saved.Note, By: saved.By, At: saved.At}
	}
	return collections
}

// IsIn tells whether the image is in a collection.
func (i *Instance) IsIn(collection string) bool {
	_, found := i.Collections[collection]
	return found
}

// CollectionSize is the number of images in a collection.
type CollectionSize struct {
	Name   string
	Images int
}
