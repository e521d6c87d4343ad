package dimse

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
)

// In storage commitment (PS3.4 annex J), a user asks a provider by N-ACTION to answer for some instances. The provider
// gives its result later by N-EVENT-REPORT, on the same association or on one that it opens itself.

const (
	// StorageCommitment is the SOP class of the Storage Commitment Push Model.
	StorageCommitment = "1.2.840.10008.1.20.1"
	// commitmentInstance is the well-known SOP instance that every message names (PS3.4 J.3.5).
	commitmentInstance = "1.2.840.10008.1.20.1.1"
)

// These are the Action Type ID and the Event Type IDs (PS3.4 tables J.3-1 and J.3-2).
const (
	requestCommitment = 1
	allCommitted      = 1
	failuresExist     = 2
)

// Reference names an instance in a [Commitment].
type Reference struct {
	SOPClassUID, SOPInstanceUID string
	// FailureReason says why the provider does not commit to the instance (PS3.3 C.14.1.1).
	FailureReason Status
}

// Commitment is a request for storage commitment, or its result.
type Commitment struct {
	TransactionUID string
	// Referenced are the instances that a request asks about, or that a result commits to.
	Referenced []Reference
	// Failed are the instances that a result does not commit to.
	Failed []Reference
}

// eventReport returns the N-EVENT-REPORT-RQ for a result, without its Message ID (PS3.7 10.3.1).
func (c Commitment) eventReport() command {
	event := uint16(allCommitted)
	if len(c.Failed) > 0 {
		event = failuresExist
	}
	return command{
		commandField:     encodeUint16(nEventReport),
		affectedClass:    padded(StorageCommitment, 0),
		affectedInstance: padded(commitmentInstance, 0),
		eventType:        encodeUint16(event),
	}
}

// encode returns the data set in implicit or explicit VR little endian.
func (c Commitment) encode(syntax string) io.Reader {
	e := elementEncoder{explicit: syntax == dicomio.ExplicitLittleEndian}
	return bytes.NewReader(slices.Concat(
		e.element(tag.TransactionUID, "UI", padded(c.TransactionUID, 0)),
		e.references(tag.FailedSOPSequence, c.Failed),
		e.references(tag.ReferencedSOPSequence, c.Referenced),
	))
}

// elementEncoder writes little-endian elements (PS3.5 7.1).
// Package dicomio cannot serve here, as it writes only files, which must name a SOP instance.
type elementEncoder struct{ explicit bool }

func (e elementEncoder) element(t tag.Tag, vr string, value []byte) []byte {
	if !e.explicit {
		return appendElement(nil, t, value)
	}
	header := slices.Concat(encodeUint16(t.Group), encodeUint16(t.Element), []byte(vr))
	if vr != "SQ" {
		return slices.Concat(header, encodeUint16(uint16(len(value))), value)
	}
	const reserved = 0
	return slices.Concat(header, encodeUint16(reserved), binary.LittleEndian.AppendUint32(nil, uint32(len(value))), value)
}

// references returns a sequence, or nothing if it would be empty.
func (e elementEncoder) references(sequence tag.Tag, references []Reference) []byte {
	if len(references) == 0 {
		return nil
	}
	var items []byte
	for _, r := range references {
		item := e.element(tag.ReferencedSOPClassUID, "UI", padded(r.SOPClassUID, 0))
		item = append(item, e.element(tag.ReferencedSOPInstanceUID, "UI", padded(r.SOPInstanceUID, 0))...)
		if sequence == tag.FailedSOPSequence {
			item = append(item, e.element(tag.FailureReason, "US", encodeUint16(uint16(r.FailureReason)))...)
		}
		items = appendElement(items, tag.Item, item)
	}
	return e.element(sequence, "SQ", items)
}

// parseCommitment reads the data set of a request or a result. Every UID in it satisfies [dicomio.SafeUID].
func parseCommitment(data []byte, syntax string) (Commitment, error) {
	object, err := dicomio.ParseDataset(data, syntax)
	if err != nil {
		return Commitment{}, errors.New("the data set is unreadable")
	}
	c := Commitment{
		TransactionUID: object.Text(tag.TransactionUID),
		Referenced:     parseReferences(object.Items(tag.ReferencedSOPSequence)),
		Failed:         parseReferences(object.Items(tag.FailedSOPSequence)),
	}
	all := slices.Concat(c.Referenced, c.Failed)
	malformed := func(r Reference) bool { return !dicomio.ValidUID(r.SOPClassUID) || !dicomio.SafeUID(r.SOPInstanceUID) }
	switch {
	case !dicomio.ValidUID(c.TransactionUID):
		return Commitment{}, errors.New("the Transaction UID is missing or malformed")
	case len(all) == 0:
		return Commitment{}, errors.New("no instance is named")
	case slices.ContainsFunc(all, malformed):
		return Commitment{}, errors.New("the UID of an instance or its class is malformed")
	}
	return c, nil
}

func parseReferences(items []dicomio.Dataset) (references []Reference) {
	for _, item := range items {
		reason, _ := item.Int(tag.FailureReason)
		references = append(references, Reference{
			SOPClassUID:    item.Text(tag.ReferencedSOPClassUID),
			SOPInstanceUID: item.Text(tag.ReferencedSOPInstanceUID),
			FailureReason:  Status(reason),
		})
	}
	return references
}

// serveCommitment reads an N-ACTION-RQ or an N-EVENT-REPORT-RQ, and answers it as take does.
// It returns an error only if the association is over.
func (l *link) serveCommitment(m *message, take func(Commitment) error) error {
	if m.context.SOPClassUID != StorageCommitment {
		return l.answer(m, UnrecognizedOperation, "")
	}
	data, err := m.data.all(maxIdentifier)
	if err != nil {
		return err
	}
	c, err := parseCommitment(data, m.context.TransferSyntaxes[0])
	if err != nil {
		return l.answer(m, InvalidArgument, err.Error())
	}
	answer := answerFor(take(c))
	return l.answer(m, answer.Status, answer.Comment)
}
