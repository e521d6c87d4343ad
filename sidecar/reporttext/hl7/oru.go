package hl7

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
)

// These are the numbers of the fields of an ORU that are read.
const (
	pidIdentifiers = 3
	pidBirthDate   = 7
	orcControl     = 1
	obrFillerOrder = 3
	// obrPlacerField1 is where IHE Radiology puts the accession number.
	obrPlacerField1 = 18
	obrReportTime   = 22
	obrStatus       = 25
	obrInterpreter  = 32
	obxType         = 2
	obxIdentifier   = 3
	obxValue        = 5
	obxUnits        = 6
	obxStatus       = 11
)

// Identifier is one of a patient's, from PID-3.
type Identifier struct {
	ID string
	// Authority is the namespace of the assigning authority, or else its universal ID. It may be "".
	Authority string
	// Type is from table 0203, such as MR for a medical record number. It may be "".
	Type string
}

// Action is what a message does to the report that its receiver has.
type Action int

const (
	// Nothing is the action of a message about an order that has no result yet.
	Nothing Action = iota
	// Replace gives the whole report.
	Replace
	// Append adds to the report.
	Append
	// Finalise makes the report final, and does not repeat its text.
	Finalise
	// Withdraw takes the report back.
	Withdraw
	// Amend is the action of signed lines under the status A. In the standard that marks a partial result, but many
	// senders use it for an addendum. So it adds to a report that is final, and replaces any other.
	Amend
)

// Result is what a message says under one accession number.
type Result struct {
	Patient []Identifier
	// BirthDate is YYYYMMDD, or "".
	BirthDate string
	Accession string
	Action    Action
	// Status is OBR-25, or else the first OBX-11.
	Status string
	Author string
	// WrittenAt is OBR-22, and SentAt is MSH-7. Either may be zero.
	WrittenAt, SentAt time.Time
	Text              string
}

// order is an OBR with the segments that belong to it.
type order struct {
	pid, orc, obr Segment
	observations  []Segment
}

// Results reads an ORU^R01. The accession number is in the field of OBR that has the number accessionField.
// For 0 it is in OBR-18, or else in OBR-3. The error is a [*Fault].
func (m *Message) Results(accessionField int) ([]Result, error) {
	if err := checkHeader(m.Header()); err != nil {
		return nil, err
	}
	orders, err := m.orders()
	if err != nil {
		return nil, err
	}
	var results []Result
	var lacksText bool
	for _, o := range orders {
		result, err := o.result(accessionField)
		// One report on several orders stands under only one of them, and a PDF or a dose may have an order of its own.
		if errors.Is(err, errNoText) {
			lacksText = true
			continue
		}
		if err != nil {
			return nil, err
		}
		result.SentAt = parseTime(m.Header().Get(mshTime, 1))
		results = merge(results, result)
	}
	if lacksText && len(results) == 0 {
		return nil, errNoText
	}
	return results, nil
}

// checkHeader makes the checks of §2.9.2.1.
func checkHeader(header Segment) error {
	event := header.Get(mshType, 2)
	processing := header.Get(mshProcessingID, 1)
	switch {
	case header.Get(mshType, 1) != "ORU":
		return faultf(UnsupportedMessageType, "Akin takes only ORU messages")
	case event != "R01" && event != "":
		return faultf(UnsupportedEventCode, "Akin takes only the event R01")
	case processing != "P" && processing != "":
		return faultf(UnsupportedProcessingID, "Akin takes only production messages, with P in MSH-11")
	case !strings.HasPrefix(header.Get(mshVersion, 1), "2."):
		return faultf(UnsupportedVersionID, "MSH-12 must name a version 2.x")
	case header.Get(mshControlID, 1) == "":
		return faultf(RequiredFieldMissing, "MSH-10 is empty")
	}
	return nil
}

// maxOrders bounds the transaction that one message causes.
const maxOrders = 100

// orders groups the segments. Each OBR belongs to the PID before it, and each OBX to the OBR before it.
func (m *Message) orders() ([]*order, error) {
	var orders []*order
	var pid, orc Segment
	var open *order
	for _, segment := range m.Segments {
		switch segment.Name() {
		case "PID":
			pid = segment
			orc = Segment{}
			open = nil
		case "ORC":
			orc = segment
			open = nil
		case "OBR":
			open = &order{pid: pid, orc: orc, obr: segment}
			orders = append(orders, open)
			orc = Segment{}
		case "OBX":
			// An OBX between PID and OBR is about the patient, and is no part of a report.
			if open != nil {
				open.observations = append(open.observations, segment)
			}
		}
	}
	if len(orders) == 0 {
		return nil, faultf(SegmentSequenceError, "the message has no OBR")
	}
	if len(orders) > maxOrders {
		return nil, faultf(SegmentSequenceError, "the message has more than %d OBR", maxOrders)
	}
	return orders, nil
}

func (o *order) result(accessionField int) (Result, error) {
	r := Result{
		Patient:   identifiers(o.pid),
		Accession: cmp.Or(o.obr.Get(obrPlacerField1, 1), o.obr.Get(obrFillerOrder, 1)),
		Status:    o.obr.Get(obrStatus, 1),
		Author:    interpreter(o.obr),
		WrittenAt: parseTime(o.obr.Get(obrReportTime, 1)),
	}
	if accessionField != 0 {
		r.Accession = o.obr.Get(accessionField, 1)
	}
	if born := o.pid.Get(pidBirthDate, 1); len(born) >= len(dateLayout) {
		r.BirthDate = born[:len(dateLayout)]
	}
	if len(r.Patient) == 0 {
		return r, faultf(RequiredFieldMissing, "an OBR has no PID before it, or PID-3 has no patient ID")
	}
	if r.Accession == "" {
		return r, faultf(RequiredFieldMissing, "an OBR has no accession number; see hl7.accession_field")
	}

	var prose []Segment
	for _, obx := range o.observations {
		status := obx.Get(obxStatus, 1)
		if isWithdrawn(status) {
			continue
		}
		r.Status = cmp.Or(r.Status, status)
		if hasProse(obx) {
			prose = append(prose, obx)
		}
	}
	var err error
	r.Text, err = proseOf(prose)
	if err != nil {
		return r, err
	}
	return r, o.decideAction(&r, prose)
}

// isWithdrawn tells whether OBX-11 deletes an observation, posts it as wrong, or says that it has no result.
func isWithdrawn(status string) bool { return status == "D" || status == "W" || status == "X" }

// errNoText is the fault of an order that has a result, of which Akin can keep nothing.
var errNoText = faultf(RequiredFieldMissing, "an OBR has no OBX with text of the type TX, FT or ST")

// decideAction goes by ORC-1 (table 0119), OBR-25 (table 0123) and the OBX-11 of the report's lines (table 0085).
func (o *order) decideAction(r *Result, prose []Segment) error {
	var statuses []string
	for _, obx := range o.observations {
		statuses = append(statuses, obx.Get(obxStatus, 1))
	}
	isCancelled := r.Status == "X" || slices.Contains([]string{"CA", "OC", "CR"}, o.orc.Get(orcControl, 1))
	onlyAppends := !slices.ContainsFunc(prose, func(obx Segment) bool { return !isAddendum(obx) })
	isSigned := !slices.ContainsFunc(prose, func(obx Segment) bool {
		return !slices.Contains([]string{"F", "C", "A"}, obx.Get(obxStatus, 1))
	})
	switch {
	case isCancelled:
		r.Action = Withdraw
	case slices.Contains([]string{"O", "I", "S", "N"}, o.obr.Get(obrStatus, 1)):
		r.Action = Nothing
	case r.Text != "" && onlyAppends:
		r.Action = Append
	case r.Text != "" && r.Status == "A" && isSigned:
		r.Action = Amend
	case r.Text != "":
		r.Action = Replace
	case slices.Contains(statuses, "U"):
		r.Action = Finalise
	case slices.ContainsFunc(statuses, isWithdrawn), r.Status == "C":
		// A correction that has no text, such as a PDF, still makes the earlier text untrue.
		r.Action = Withdraw
	default:
		return errNoText
	}
	if r.Action == Withdraw {
		r.Text = ""
	}
	return nil
}

// merge adds a result to those of its message. Several orders under one accession number make one report.
func merge(results []Result, r Result) []Result {
	if r.Action == Nothing {
		return results
	}
	n := slices.IndexFunc(results, func(other Result) bool {
		return other.Accession == r.Accession && slices.Equal(other.Patient, r.Patient)
	})
	switch {
	case n < 0:
		return append(results, r)
	case results[n].Text == "":
		results[n] = r
	case r.Text != "" && r.Text != results[n].Text:
		results[n].Text += "\n\n" + r.Text
	}
	return results
}

func identifiers(pid Segment) []Identifier {
	// These are the components of the type CX.
	const (
		id        = 1
		authority = 4
		typeCode  = 5
	)
	var all []Identifier
	for _, value := range pid.Values(pidIdentifiers) {
		identifier := Identifier{
			ID:        value.Get(id, 1),
			Authority: cmp.Or(value.Get(authority, 1), value.Get(authority, 2)),
			Type:      value.Get(typeCode, 1),
		}
		if identifier.ID != "" {
			all = append(all, identifier)
		}
	}
	return all
}

// interpreter returns the name in OBR-32, whose first component has an ID, the family name and the given name.
func interpreter(obr Segment) string {
	values := obr.Values(obrInterpreter)
	if len(values) == 0 {
		return ""
	}
	return cleanText(values[0].Get(1, 3) + " " + values[0].Get(1, 2))
}

const dateLayout = "20060102"

// timePattern matches the type DTM from the day on. Its groups are the digits, the fraction and the offset.
var timePattern = regexp.MustCompile(`^(\d{8}(?:\d\d){0,3})(\.\d+)?([-+]\d{4})?$`)

// parseTime returns the zero time for anything that is not a time. One without an offset is taken as local.
func parseTime(text string) time.Time {
	found := timePattern.FindStringSubmatch(text)
	if found == nil {
		return time.Time{}
	}
	layout := "20060102150405"[:len(found[1])]
	if found[3] != "" {
		layout += "-0700"
	}
	parsed, _ := time.ParseInLocation(layout, text, time.Local)
	return parsed
}
