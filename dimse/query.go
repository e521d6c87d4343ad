package dimse

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

// Level is a level of the study root information model (PS3.4 C.6.2).
type Level string

// The levels. A query names one entity at each level above its own, by its UID.
const (
	Study  Level = "STUDY"
	Series Level = "SERIES"
	Image  Level = "IMAGE"
)

// Query is the identifier of a C-FIND, C-MOVE or C-GET. It is sent in implicit VR
// little endian, which is what a [Proposal] without transfer syntaxes asks for.
type Query struct {
	Level Level
	// Keys holds text attributes to match (PS3.4 C.2.2.2). An empty one matches all, and is returned.
	Keys map[tag.Tag]string
}

// operation returns the request for the query, with the identifier as its data set.
func (q Query) operation(field uint16, class string) operation {
	keys := map[tag.Tag]string{tag.QueryRetrieveLevel: string(q.Level)}
	for t, value := range q.Keys {
		keys[t] = value
		notASCII := slices.ContainsFunc([]byte(value), func(b byte) bool { return b > '~' })
		if notASCII {
			keys[tag.SpecificCharacterSet] = "ISO_IR 192"
		}
	}
	var data []byte
	for _, t := range slices.SortedFunc(maps.Keys(keys), tag.Tag.Compare) {
		pad := byte(' ')
		info, err := tag.Find(t)
		if err == nil && slices.Contains(info.VRs, "UI") {
			pad = 0
		}
		data = appendElement(data, t, padded(keys[t], pad))
	}
	return operation{
		field:   field,
		class:   class,
		syntax:  dicomio.ImplicitLittleEndian,
		command: command{},
		dataSet: bytes.NewReader(data),
	}
}

// Find makes a C-FIND, which needs a context for [StudyRootFind], and calls match for
// each result. If match returns false, the rest is cancelled and Find returns nil.
// Where the peer itself cuts the results short, it may say so with [Cancelled],
// [OutOfResources] or a warning, or not at all.
func (a *Association) Find(ctx context.Context, q Query, match func(dicomio.Dataset) bool) error {
	op := q.operation(cFind, StudyRootFind)
	cancelled := false
	op.pending = func(m *message) error {
		data, err := m.data.all(maxIdentifier)
		if err != nil || cancelled {
			return err
		}
		identifier, err := dicomio.ParseDataset(data, dicomio.ImplicitLittleEndian)
		if err != nil {
			return violation("a match is unreadable: %v", err)
		}
		cancelled = !match(identifier.Dataset)
		if cancelled {
			cancel := command{commandField: encodeUint16(cCancel), respondedTo: encodeUint16(a.lastID)}
			return a.link.send(m.context, cancel, nil)
		}
		return nil
	}
	last, err := a.perform(ctx, op)
	if err != nil || cancelled {
		return err
	}
	return last.failure()
}

// Move makes a C-MOVE, which needs a context for [StudyRootMove]. The peer sends the
// objects to the AE title destination, whose address it must know. Move returns
// how many the peer says it has sent, and a [*StatusError] unless that is all.
func (a *Association) Move(ctx context.Context, q Query, destination string) (int, error) {
	op := q.operation(cMove, StudyRootMove)
	op.command[moveDestination] = padded(destination, ' ')
	return a.retrieve(ctx, op)
}

// Get makes a C-GET, and hands each object to store. It needs a context for [StudyRootGet],
// and one with [Proposal.Receive] for each class of object. It returns as [Association.Move] does.
func (a *Association) Get(ctx context.Context, q Query, store StoreFunc) (int, error) {
	op := q.operation(cGet, StudyRootGet)
	op.store = store
	return a.retrieve(ctx, op)
}

// retrieve performs a C-MOVE or C-GET, and returns the number of completed sub-operations.
func (a *Association) retrieve(ctx context.Context, op operation) (int, error) {
	last, err := a.perform(ctx, op)
	completed := int(last.number(completedCount))
	if err != nil {
		return completed, err
	}
	return completed, last.failure()
}
