package tagger

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
)

// A model file is the magic, the version (32 bits, big-endian), a gob stream of the Info and the
// classifier, and the SHA-256 of all that.
const (
	fileMagic = "AKINMODL"
	headerLen = len(fileMagic) + 4

	// ModelVersion changes whenever the file's layout or the features behind a model do.
	ModelVersion = 3
	// oldestVersion is the oldest that can be read. It is the first with the present features, and must rise when those
	// change. A file of version 1 differs only in where it keeps a regressor's vectors, and one of version 2
	// only in that it never has a subjectModel.
	oldestVersion = 1
	// MaxModelBytes is the size of the largest model file.
	MaxModelBytes = 1 << 30
)

// Errors that UnmarshalModel wraps.
var (
	ErrNotModel     = errors.New("not an Akin model file")
	ErrModelDamaged = errors.New("the model file is damaged")
	ErrModelVersion = errors.New("the model file is from another version of Akin")
)

var errInconsistent = errors.New("its parts do not fit together")

// MarshalBinary returns the model's file.
func (m *Model) MarshalBinary() ([]byte, error) {
	header := binary.BigEndian.AppendUint32([]byte(fileMagic), ModelVersion)
	file := bytes.NewBuffer(header)
	encoder := gob.NewEncoder(file)
	for _, value := range []any{m.info, m.classifier} {
		if err := encoder.Encode(value); err != nil {
			return nil, fmt.Errorf("encoding the model: %w", err)
		}
	}
	sum := sha256.Sum256(file.Bytes())
	file.Write(sum[:])
	if file.Len() > MaxModelBytes {
		return nil, fmt.Errorf("the model takes %d bytes, over the limit of %d: use fewer examples or the default method",
			file.Len(), MaxModelBytes)
	}
	return file.Bytes(), nil
}

// UnmarshalModel reads what MarshalBinary wrote.
func UnmarshalModel(file []byte) (*Model, error) {
	switch {
	case !bytes.HasPrefix(file, []byte(fileMagic)):
		return nil, ErrNotModel
	case len(file) > MaxModelBytes:
		return nil, fmt.Errorf("%w: it has more than %d bytes", ErrModelDamaged, MaxModelBytes)
	case len(file) < headerLen+sha256.Size:
		return nil, fmt.Errorf("%w: it is cut short; copy it again", ErrModelDamaged)
	}
	version := binary.BigEndian.Uint32(file[len(fileMagic):])
	if version < oldestVersion || version > ModelVersion {
		return nil, fmt.Errorf("%w: it has format %d and this one reads %d to %d; upgrade Akin, or train it again",
			ErrModelVersion, version, oldestVersion, ModelVersion)
	}
	checksumAt := len(file) - sha256.Size
	content, sum := file[:checksumAt], file[checksumAt:]
	if sha256.Sum256(content) != [sha256.Size]byte(sum) {
		return nil, fmt.Errorf("%w: its checksum is wrong, so it was cut short or altered; copy it again", ErrModelDamaged)
	}
	m, err := decodeModel(gob.NewDecoder(bytes.NewReader(content[headerLen:])))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrModelDamaged, err)
	}
	return m, nil
}

// decodeModel reads the gob stream of a model file, and checks what it has read.
func decodeModel(decoder *gob.Decoder) (*Model, error) {
	m := new(Model)
	if err := decoder.Decode(&m.info); err != nil {
		return nil, err
	}
	learner, err := methodNamed(m.info.Method)
	if err != nil {
		return nil, err
	}
	m.method = learner
	m.classifier = learner.newClassifier()
	if err := decoder.Decode(m.classifier); err != nil {
		return nil, err
	}
	return m, m.classifier.restore()
}
