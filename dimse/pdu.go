package dimse

import (
	"encoding/binary"
	"strings"

	"example.com/akin/dicomio"
)

// Every PDU starts alike, and all its numbers are big-endian (PS3.8 9.3.1):
//
//	type | 00 | length of the rest (4)
const (
	pduAssociateRQ = 0x01 // see negotiation
	pduAssociateAC = 0x02 // see negotiation
	pduAssociateRJ = 0x03 // 03 00 00000004 | 00 | result | source | reason
	pduData        = 0x04 // 04 00 length   | PDV…, each: length (4) | context ID | control | fragment
	pduReleaseRQ   = 0x05 // 05 00 00000004 | 00 00 00 00
	pduReleaseRP   = 0x06 // 06 00 00000004 | 00 00 00 00
	pduAbort       = 0x07 // 07 00 00000004 | 00 00 | source | reason

	headerSize = 6 // of a PDU, and of a PDV too
)

// The bits of a PDV's control byte (PS3.8 E.2).
const (
	commandBit = 1
	lastBit    = 2
)

const (
	// maxPDU is the Maximum Length that is announced, and the most that is sent in one PDU.
	maxPDU = 256 << 10
	// maxNegotiation is room for 128 presentation contexts with 100 transfer syntaxes each.
	maxNegotiation = 512 << 10

	titleSize          = 16
	applicationContext = "1.2.840.10008.3.1.1.1"
)

// pdu puts the header of a PDU before its body.
func pdu(kind byte, body ...byte) []byte {
	header := binary.BigEndian.AppendUint32([]byte{kind, 0}, uint32(len(body)))
	return append(header, body...)
}

// The items of an A-ASSOCIATE PDU, each: type | 00 | length of the value (2) | value.
const (
	itemApplication    = 0x10 // UID
	itemProposed       = 0x20 // ID | 00 00 00      | 30 item | 40 item…
	itemAnswered       = 0x21 // ID | 00 result 00  | 40 item
	itemAbstractSyntax = 0x30 // UID
	itemTransferSyntax = 0x40 // UID
	itemUser           = 0x50 // the items below (PS3.7 D.3.3)
	itemMaxLength      = 0x51 // length (4); 0 is no limit
	itemImplementation = 0x52 // UID
	itemRole           = 0x54 // length of the UID (2) | SOP class UID | SCU | SCP
	itemVersionName    = 0x55 // text
)

// The results of a presentation context (PS3.8 table 9-18).
const (
	accepted            = 0
	classUnsupported    = 3
	syntaxesUnsupported = 4
)

// Proposal is a presentation context to ask for.
type Proposal struct {
	SOPClassUID string
	// TransferSyntaxes are those of which the peer chooses one. Nil is implicit VR little endian.
	TransferSyntaxes []string
	// Receive asks to be the provider of the class, as C-GET and a result of storage commitment need.
	Receive bool
}

// presentation is a presentation context, proposed or answered.
type presentation struct {
	id, result byte
	Proposal
}

// negotiation is an A-ASSOCIATE-RQ or -AC (PS3.8 9.3.2 and 9.3.3):
//
//	01 or 02 | 00 | length (4) | version (2) | 00 00 | called AE (16) | calling AE (16) | 32 × 00 |
//	10 item | 20 or 21 item… | 50 item
type negotiation struct {
	version         uint16
	called, calling string
	application     string
	contexts        []presentation
	maxLength       uint32
	// commitmentRoles is the value of the role selection item for storage commitment, or nil.
	commitmentRoles []byte
}

// These are offsets in the body of an A-ASSOCIATE-RQ or -AC.
const (
	calledOffset     = 4
	callingOffset    = calledOffset + titleSize
	negotiationFixed = 68 // the end of the fixed fields, where the items start
)

// item puts the header of an item before its value.
func item(kind byte, value []byte) []byte {
	header := binary.BigEndian.AppendUint16([]byte{kind, 0}, uint16(len(value)))
	return append(header, value...)
}

// roleItem asks to be the provider (SCP) of a SOP class, and not its user (SCU) (PS3.7 D.3.3.4).
func roleItem(class string) []byte {
	const (
		scuRole = 0
		scpRole = 1
	)
	value := binary.BigEndian.AppendUint16(nil, uint16(len(class)))
	value = append(value, class...)
	value = append(value, scuRole, scpRole)
	return item(itemRole, value)
}

// encode returns the whole PDU. Kind is pduAssociateRQ or pduAssociateAC.
func (n *negotiation) encode(kind byte) []byte {
	body := make([]byte, negotiationFixed)
	body[1] = 1 // the protocol version
	copy(body[calledOffset:], strings.Repeat(" ", 2*titleSize))
	copy(body[calledOffset:][:titleSize], n.called)
	copy(body[callingOffset:][:titleSize], n.calling)
	body = append(body, item(itemApplication, []byte(applicationContext))...)

	user := item(itemMaxLength, binary.BigEndian.AppendUint32(nil, maxPDU))
	user = append(user, item(itemImplementation, []byte(dicomio.ImplementationClassUID))...)
	roles := map[string]bool{}
	for _, c := range n.contexts {
		itemKind := byte(itemAnswered)
		value := []byte{c.id, 0, c.result, 0}
		if kind == pduAssociateRQ {
			itemKind = itemProposed
			value = append(value, item(itemAbstractSyntax, []byte(c.SOPClassUID))...)
		}
		for _, syntax := range c.TransferSyntaxes {
			value = append(value, item(itemTransferSyntax, []byte(syntax))...)
		}
		body = append(body, item(itemKind, value)...)
		if c.Receive && !roles[c.SOPClassUID] {
			roles[c.SOPClassUID] = true
			user = append(user, roleItem(c.SOPClassUID)...)
		}
	}
	if n.commitmentRoles != nil {
		user = append(user, item(itemRole, n.commitmentRoles)...)
	}
	user = append(user, item(itemVersionName, []byte(dicomio.ImplementationVersionName))...)
	body = append(body, item(itemUser, user)...)
	return pdu(kind, body...)
}

// parseNegotiation reads what follows the header. It passes over unknown items, as PS3.8 9.3.1 asks.
func parseNegotiation(body []byte) (*negotiation, error) {
	if len(body) < negotiationFixed {
		return nil, violation("an A-ASSOCIATE PDU has only %d bytes", len(body))
	}
	n := &negotiation{
		version: binary.BigEndian.Uint16(body),
		called:  unpad(body[calledOffset:][:titleSize]),
		calling: unpad(body[callingOffset:][:titleSize]),
	}
	return n, eachItem(body[negotiationFixed:], func(kind byte, value []byte) error {
		switch kind {
		case itemApplication:
			n.application = unpad(value)
		case itemProposed, itemAnswered:
			return n.parseContext(value)
		case itemUser:
			return eachItem(value, n.parseUser)
		}
		return nil
	})
}

func (n *negotiation) parseContext(value []byte) error {
	if len(value) < 4 {
		return violation("a presentation context is cut short")
	}
	c := presentation{id: value[0], result: value[2]}
	for _, earlier := range n.contexts {
		if earlier.id == c.id {
			return violation("two presentation contexts have the ID %d", c.id)
		}
	}
	err := eachItem(value[4:], func(kind byte, value []byte) error {
		switch kind {
		case itemAbstractSyntax:
			c.SOPClassUID = unpad(value)
		case itemTransferSyntax:
			c.TransferSyntaxes = append(c.TransferSyntaxes, unpad(value))
		}
		return nil
	})
	n.contexts = append(n.contexts, c)
	return err
}

// parseUser reads an item of the user information.
// Only the Maximum Length and the roles for storage commitment matter here.
func (n *negotiation) parseUser(kind byte, value []byte) error {
	// The class lies between two bytes of length and two bytes of roles.
	if kind == itemRole && len(value) > 4 && unpad(value[2:len(value)-2]) == StorageCommitment {
		n.commitmentRoles = value
	}
	if kind != itemMaxLength {
		return nil
	}
	if len(value) != 4 {
		return violation("the Maximum Length item has %d bytes", len(value))
	}
	n.maxLength = binary.BigEndian.Uint32(value)
	if n.maxLength != 0 && n.maxLength < headerSize+2 {
		return violation("a Maximum Length of %d leaves no room for data", n.maxLength)
	}
	return nil
}

// eachItem calls visit with the type and the value of each item in data, and stops at the first error.
func eachItem(data []byte, visit func(kind byte, value []byte) error) error {
	for len(data) > 0 {
		end := 4
		if len(data) >= end {
			end += int(binary.BigEndian.Uint16(data[2:]))
		}
		if end > len(data) {
			return violation("item %02X runs past its end", data[0])
		}
		if err := visit(data[0], data[4:end]); err != nil {
			return err
		}
		data = data[end:]
	}
	return nil
}

func unpad(text []byte) string { return strings.Trim(string(text), " \x00") }
